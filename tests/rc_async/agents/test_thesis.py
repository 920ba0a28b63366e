import math
from itertools import pairwise

import pytest

from hal.contracts.vehicle import Stage
from rc_async.config.run import Config
from rc_async.events import Estimated
from rc_async.experiments.mission import run_mission
from tests.support.missions import P1, P2, P3, Heard, after, world_of


@pytest.mark.parametrize("agent", ["wait", "naive", "kalman"])
@pytest.mark.parametrize("target", [P1, P2, P3])
def test_each_agent_passes_each_target_in_whole_steps(policy, agent, target):
    heard = Heard()
    outcome = run_mission(world_of(seed=1), Config(agent=agent, targets=(target,)), policy, events=heard)
    assert not outcome.failure
    assert min(math.dist(pose[:2], target) for _, pose in outcome.path) <= 30
    assert not heard.moves(Stage.CUT)


@pytest.mark.parametrize(("agent", "pause_s"), [("wait", 1.0), ("naive", 0.0), ("kalman", 0.0)])
def test_only_the_wait_agent_waits_out_the_delay(policy, agent, pause_s):
    heard, config = Heard(), Config(agent=agent, targets=(P3,), delay_ms=1000)
    run_mission(world_of(delay_s=1.0), config, policy, events=heard)
    for earlier, later in pairwise(heard.moves()[:4]):
        assert later.at - earlier.at - earlier.command.duration_s == pytest.approx(pause_s + 0.08, abs=0.09)


@pytest.mark.parametrize("delay_s", [0.0, 0.7, 3.0])
def test_a_delay_that_is_not_given_is_measured(policy, delay_s):
    heard = Heard()
    run_mission(
        world_of(delay_s=delay_s), Config(agent="wait", targets=(P3,)), policy, events=heard, limit_s=10
    )
    assert heard.of(Estimated)[-1].delay_s == pytest.approx(delay_s, abs=0.06)


@pytest.mark.parametrize("stuck_at_s", [0, 4])
def test_a_stuck_vehicle_is_reported(policy, stuck_at_s):
    world = world_of()
    job = after(stuck_at_s, setattr, world.body, "strength", 0)
    outcome = run_mission(world, Config(agent="kalman", targets=(P3,)), policy, job=job)
    assert "stuck" in outcome.failure
    assert outcome.duration_s < 25
