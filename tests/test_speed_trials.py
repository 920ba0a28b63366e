"""The trials of speed and of driving by hand judge by the truth, and match the peer's speed to ours."""

import pytest

from benchmarks.trials.hand import KINDS, run_by_hand
from benchmarks.trials.speed_run import SPEED_MATCH, run_peer
from rc_async.agents import predictive


def test_the_peer_is_brought_to_the_speed_asked_for():
    run = run_peer("braking", 0.25, 1, False, 0.45, 90.0, 70.0)
    assert run["speed"] == pytest.approx(70, rel=SPEED_MATCH)
    assert 0.5 < run["rms_px"] < 10


@pytest.mark.parametrize("kind", KINDS)
def test_the_hand_commands_breach_when_there_is_no_safety_filter(kind, monkeypatch):
    monkeypatch.setattr(predictive, "allowed_s", lambda state, move, wanted_s, elapsed_s=None: wanted_s)
    assert any(run_by_hand(kind, seed)["clearance_px"] < 0 for seed in range(6))
