"""Small samples of the long trials."""

import pytest

from benchmarks.trials.fault_run import CutFate
from benchmarks.trials.faults import run_faults
from benchmarks.trials.random_missions import random_mission
from rc_async.experiments.mission import run_mission


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_a_random_mission_keeps_out_of_zones_and_reaches_what_is_reachable(policy, timed, seed):
    mission = random_mission(seed, timed=timed)
    outcome = run_mission(mission.world, mission.config, policy)
    assert mission.least_clearance(outcome) >= 0
    if outcome.failure:
        assert not mission.is_reachable, outcome.failure
    else:
        assert mission.final_distance(outcome) <= (3 if timed else 20)


@pytest.mark.parametrize("seed", range(20))
def test_random_faults_never_double_a_move_hang_or_leave_the_vehicle_running(policy, seed):
    run = run_faults(seed, policy)
    assert not run.has_doubled_a_move, run.faults
    assert not run.has_hung, run.faults
    assert run.has_stopped, run.faults
    if run.mission.world.chassis.timed or run.fate_of_the_cut is not CutFate.LOST:
        assert run.mission.least_clearance(run.outcome) >= 0, run.faults
