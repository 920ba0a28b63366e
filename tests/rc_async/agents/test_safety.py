"""Seeded samples of the long trials, and the seeds that once went wrong."""

import pytest

from benchmarks.trials.fault_run import CutFate
from benchmarks.trials.faults import run_faults
from benchmarks.trials.random_missions import random_mission
from rc_async.experiments.mission import run_mission


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("first_seed", [0, 40])
def test_random_missions_keep_out_of_zones_and_reach_what_is_reachable(policy, timed, first_seed):
    for seed in range(first_seed, first_seed + 40):
        mission = random_mission(seed, timed=timed)
        outcome = run_mission(mission.world, mission.config, policy)
        assert mission.least_clearance(outcome) >= 0, seed
        if outcome.failure:
            assert not mission.is_reachable, (seed, outcome.failure)
        else:
            assert mission.final_distance(outcome) <= (3 if timed else 20), seed


@pytest.mark.parametrize("first_seed", range(0, 300, 50))
def test_random_faults_never_double_a_move_hang_or_leave_the_vehicle_running(policy, first_seed):
    for seed in range(first_seed, first_seed + 50):
        run = run_faults(seed, policy)
        assert not run.has_doubled_a_move, (seed, run.faults)
        assert not run.has_hung, (seed, run.faults)
        assert run.has_stopped, (seed, run.faults)
        if run.mission.world.chassis.wheels or run.fate_of_the_cut is not CutFate.LOST:
            assert run.mission.least_clearance(run.outcome) >= 0, (seed, run.faults)


@pytest.mark.parametrize("seed", [263, 390, 1383, 2723, 3074, 3145, 105466, 106792])
def test_a_fault_during_calibration_does_not_teach_figures_that_cause_a_runaway(policy, seed):
    run = run_faults(seed, policy)
    assert run.mission.least_clearance(run.outcome) >= 0


@pytest.mark.parametrize("seed", [2815, 101788, 102049, 102726, 102820, 300021, 704529])
def test_a_timed_vehicle_that_sticks_or_is_lost_near_an_edge_stays_in_the_field(policy, seed):
    run = run_faults(seed, policy)
    assert run.mission.world.chassis.wheels
    assert run.mission.least_clearance(run.outcome) >= 0


@pytest.mark.parametrize("seed", [1764, 3032, 101216, 101718, 102769, 106899, 107405, 300361])
def test_a_step_vehicle_stays_in_the_field_despite_stalls_slow_writes_and_a_second_tag(policy, seed):
    run = run_faults(seed, policy)
    assert not run.mission.world.chassis.wheels
    assert run.mission.least_clearance(run.outcome) >= 0


def test_the_trial_tells_a_breach_in_which_the_link_lost_the_cut(policy):
    run = run_faults(101528, policy)
    assert run.mission.least_clearance(run.outcome) < 0
    assert run.fate_of_the_cut is CutFate.LOST


@pytest.mark.parametrize("seed", [200411, 208071, 208160, 209875])
def test_a_vehicle_that_turns_onto_its_target_stops_there(policy, seed):
    mission = random_mission(seed)
    assert not run_mission(mission.world, mission.config, policy).failure
