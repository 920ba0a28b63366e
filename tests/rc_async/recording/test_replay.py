import asyncio
import csv
import itertools
import statistics

import cv2
import pytest

from rc_async import (
    Abilities,
    Config,
    Estimated,
    Seen,
    Sighting,
    TrackingStarted,
    read_events,
    replay_events,
    with_floor_points,
)
from rc_async.cli.app import run
from rc_async.recording.tally import Errors, Tally
from tests.support.recorded import ROUTE, record


def estimates(events):
    return [event for event in events if isinstance(event, Estimated)]


def replayed(*paths):
    moments = replay_events(itertools.chain(*map(read_events, paths)))
    return [moment.estimate for moment in moments if moment.estimate]


@pytest.mark.parametrize(
    "options",
    [
        {"agent": "wait"},
        {"agent": "naive"},
        {"agent": "kalman", "add_delay_ms": 240},
        {"sim": {"render": True}},
        {"sim": {"vehicle": "tt", "lost_fraction": 0.3}, "add_delay_ms": 500},
        {"sim": {"vehicle": "timed", "mirrored": True}},
        {"sim": {"vehicle": "caster-coast", "timing": "bursts"}},
        {"sim": {"vehicle": "tt", "timing": "steps", "drops_frames": True, "delay_ms": 500}},
        {"sim": {"timing": "wander", "stamped": True, "noise_px": 3, "noise_correlation": 0.9}},
    ],
    ids=str,
)
def test_the_same_estimator_gives_exactly_the_same_estimates(tmp_path, options):
    heard = estimates(record(recording={"file": tmp_path / "run.mcap"}, **options))
    assert len(heard) > 50 and replayed(tmp_path / "run.mcap") == heard


def test_it_is_exact_across_a_stop_a_new_floor_another_agent_and_several_parts(tmp_path):
    async def eventful(controller):
        trip = controller.go_to(*ROUTE[0])
        await asyncio.sleep(3)
        controller.stop()
        await asyncio.sleep(1)
        controller.release()
        await trip
        corners = [(100, 100), (540, 100), (550, 400), (90, 400)]
        places = [(0, 0), (1.2, 0), (1.2, 0.8), (0, 0.8)]
        controller.reconfigure(with_floor_points(controller.config, (640, 480), corners, places))
        await controller.go_to(*ROUTE[1])
        controller.reconfigure(controller.config.model_copy(update={"agent": "kalman"}))
        await asyncio.sleep(5)

    heard = record(eventful, recording={"folder": tmp_path, "budget_mb": 1})
    parts = sorted(tmp_path.iterdir())
    assert len(parts) > 1 and sum(isinstance(event, TrackingStarted) for event in heard) == 3
    assert replayed(*parts) == estimates(heard)


def test_a_steady_vehicle_scores_its_speed_times_the_delay():
    start = TrackingStarted(0.0, Config(agent="naive"), (640, 480), Abilities(timed=False), 0.05)
    times = [index / 15 for index in range(90) if not 40 < index < 50]
    events = [start, *(Seen(at, Sighting(100 + 50 * at, 200)) for at in times)]
    moments = list(replay_events(events, delay_s=0.51))
    errors = [moment.error_px for moment in moments if moment.later]
    assert errors == pytest.approx([25.5] * len(errors)) and len(moments) == len(times)
    assert 55 < len(errors) < len(times) - 8, "neither the end nor the gap can be scored"
    assert not any(moment.later for moment in replay_events(events))


def test_the_tally_keeps_its_figures_in_bounded_memory():
    errors = Errors()
    for error_px in range(1, 101):
        errors.add(error_px)
    assert (errors.quantile_px(0.5), errors.quantile_px(0.95), round(errors.rms_px, 2)) == (50, 95, 58.17)
    start = TrackingStarted(0.0, Config(agent="naive", delay_ms=0), (640, 480), Abilities(timed=False), 0.05)
    moments = replay_events([start, *(Seen(at, Sighting(1, 2)) for at in range(9000))])
    tally = Tally(next(moments))
    for moment in moments:
        tally.add(moment)
    assert 2000 <= len(tally.samples) <= 4000 and tally.samples[-1].at > 8990


def test_the_command_reports_on_any_estimator_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name = "<b>run é"
    record(add_delay_ms=740, recording={"file": f"{name}.mcap"})
    medians = []
    for more in [], ["--agent", "naive"]:
        earlier = set(tmp_path.glob("runs/*"))
        assert run(["replay", f"{name}.mcap", *more]) == 0
        (folder,) = map(str, set(tmp_path.glob("runs/*")) - earlier)
        assert ("recorded ones at all" in capsys.readouterr().out) == (not more)
        with (tmp_path / folder / "estimates.csv").open() as table:
            rows = [row for row in csv.DictReader(table) if row["error_px"] and row["moving"] == "1"]
        medians.append(statistics.median(float(row["error_px"]) for row in rows))
        assert cv2.imread(f"{folder}/plots.png").std() > 10
        assert "Replay of &lt;b&gt;run é" in (tmp_path / folder / "report.html").read_text()
    assert 3 * medians[0] < medians[1] < 60
    assert run(["replay", f"{name}.mcap", "--out", folder]) == 2 and "it exists" in capsys.readouterr().err


def test_the_command_replays_what_a_power_cut_left_and_says_so(tmp_path, capsys):
    path = tmp_path / "run.mcap"
    record(lambda _: asyncio.sleep(5), recording={"file": path})
    path.write_bytes(path.read_bytes()[:20_000])
    assert run(["replay", str(path), "--out", str(tmp_path)]) == 0
    said = capsys.readouterr().out
    assert "cut short at byte 20,000" in said and "Nothing was scored" in said
