import asyncio
import math
import statistics
from dataclasses import replace
from itertools import pairwise, product

import pytest

from hal.contracts.vehicle import Stage
from hal.vehicle.dialects import Numbered
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config, FieldConfig
from rc_async.events import Estimated, Status
from rc_async.experiments.approach import first_approach
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS, Chassis
from sims.pose import Pose
from sims.view import View
from tests.support.missions import MIDDLE, P1, P2, P3, Heard, after, final_distance, stays_in_field, world_of

LAP = ((500, 120), (140, 140), (480, 360), (150, 350))
THESIS = Calibration(delay_ms=1000, step_px=51.9, turn_deg=29.8)


class Uncuttable(Numbered):
    can_cut = False


@pytest.mark.parametrize(("delay_s", "longest_s", "most_miss_px"), [(1.0, 30, 10), (3.0, 60, 22)])
def test_a_first_run_arrives_with_nothing_configured(policy, delay_s, longest_s, most_miss_px):
    misses = []
    for seed, target in product(range(5), (P1, P2, P3)):
        outcome = run_mission(world_of(seed=seed, delay_s=delay_s), Config(targets=(target,)), policy)
        assert not outcome.failure
        assert outcome.duration_s < longest_s
        assert final_distance(outcome, target) <= 20
        assert stays_in_field(outcome)
        assert outcome.calibration.delay_ms == pytest.approx(1000 * delay_s, abs=45)
        misses.append(first_approach([(time, pose[:2]) for time, pose in outcome.path], target, 0).miss_px)
    assert statistics.mean(misses) <= most_miss_px


@pytest.mark.parametrize("with_heading", [False, True])
@pytest.mark.parametrize(
    ("swapped", "mirrored"), [(False, False), (True, False), (False, True), (True, True)]
)
def test_it_measures_a_vehicle_that_it_has_never_met(policy, swapped, mirrored, with_heading):
    chassis = Chassis(
        70, 10, 45, 5, pull_deg=5, tag_offset_px=(10, -5), tag_angle_deg=70, swapped_motors=swapped
    )
    world = world_of(chassis, start=MIDDLE, delay_s=0.8, view=View(mirrored=mirrored))
    sightings = world.sightings(with_heading=with_heading)
    found = run_mission(world, Config(targets=LAP), policy, sightings=sightings).calibration
    side = -1 if mirrored else 1
    assert found.delay_ms == pytest.approx(800, abs=45)
    assert found.step_px == pytest.approx(70, rel=0.15)
    assert found.turn_deg == pytest.approx(45, rel=0.2)
    assert found.turns_reversed == (swapped != mirrored)
    assert found.pull_deg == pytest.approx(5 * side, abs=1.5)
    assert found.tag_offset_px == pytest.approx((10, -5 * side), abs=2)
    assert found.tag_angle_deg == (pytest.approx(70 * side, abs=2) if with_heading else None)


def test_the_delay_line_is_not_counted_in_the_calibration(policy):
    heard = Heard()
    outcome = run_mission(world_of(), Config(targets=(P1,), add_delay_ms=4000), policy, events=heard)
    assert not outcome.failure
    assert outcome.calibration.delay_ms == pytest.approx(260, abs=45)
    assert heard.of(Estimated)[-1].delay_s == pytest.approx(4.26, abs=0.045)


@pytest.mark.parametrize(
    "told", [{"delay_ms": 100}, {"calibration": THESIS.model_copy(update={"step_px": 200})}]
)
def test_wrong_figures_from_the_user_are_measured_again(policy, told):
    outcome = run_mission(world_of(delay_s=2.0), Config(targets=(P1,), **told), policy)
    assert not outcome.failure
    assert stays_in_field(outcome)
    assert outcome.calibration.delay_ms == pytest.approx(2000, abs=45)


@pytest.mark.parametrize("seed", range(4))
def test_motors_swapped_since_the_calibration_are_noticed(policy, seed):
    world = world_of(Chassis(swapped_motors=True), start=Pose(120, 340, 0), seed=seed, delay_s=1.0)
    outcome = run_mission(world, Config(targets=(P1,), calibration=THESIS), policy)
    assert not outcome.failure
    assert stays_in_field(outcome)
    assert outcome.calibration.turns_reversed


def test_a_calibrated_vehicle_whose_heading_is_given_needs_no_probe(policy):
    heard, config = Heard(), Config(targets=(P3,), calibration=THESIS, start_heading_deg=0)
    assert not run_mission(world_of(delay_s=1.0), config, policy, events=heard).failure
    assert [status.doing for status in heard.of(Status) if status.at <= heard.moves()[0].at][-1] == "Driving"


@pytest.mark.parametrize(("before_s", "after_s"), [(0.3, 2.0), (2.5, 0.4), (1.0, 1.25)])
def test_it_follows_a_change_of_delay(policy, before_s, after_s):
    world = world_of(start=MIDDLE, delay_s=before_s)
    outcome = run_mission(world, Config(targets=LAP), policy, job=after(9, world.set_delay, after_s))
    assert not outcome.failure
    assert outcome.calibration.delay_ms == pytest.approx(1000 * after_s, abs=45)


def test_it_follows_a_sagging_battery(policy):
    world = world_of(start=MIDDLE, delay_s=1.0)
    job = after(15, setattr, world.body, "strength", 0.7)
    outcome = run_mission(world, Config(targets=LAP * 2), policy, job=job, limit_s=300)
    assert not outcome.failure
    assert outcome.calibration.step_px == pytest.approx(0.7 * 51.9, rel=0.1)


@pytest.mark.parametrize("vehicle", ["thesis", "tt"])
def test_it_finds_a_vehicle_that_was_put_elsewhere(policy, vehicle):
    world = world_of(PRESETS[vehicle], delay_s=0.6)
    job = after(6, lambda: world.body.put_down(Pose(250, 150, 2.0), asyncio.get_running_loop().time()))
    outcome = run_mission(world, Config(targets=(P3,)), policy, job=job)
    assert not outcome.failure
    assert final_distance(outcome, P3) <= 20


def test_a_vehicle_turned_by_hand_between_trips_does_not_set_off_the_old_way(policy):
    world = world_of(delay_s=3.0)

    async def job(controller):
        await controller.go_to(100, 240)
        now = asyncio.get_running_loop().time()
        world.body.put_down(world.body.pose_at(now)._replace(heading_rad=math.pi), now)
        await asyncio.sleep(4)
        await controller.go_to(*P3)

    sightings = world.sightings(with_heading=True)
    outcome = run_mission(world, Config(), policy, job=job, sightings=sightings)
    assert not outcome.failure
    assert stays_in_field(outcome)


@pytest.mark.parametrize("vehicle", ["thesis", "tt"])
@pytest.mark.parametrize("stuck_at_s", [0, 5])
def test_a_stuck_vehicle_is_reported(policy, vehicle, stuck_at_s):
    world = world_of(PRESETS[vehicle])
    outcome = run_mission(
        world, Config(targets=(P3,)), policy, job=after(stuck_at_s, setattr, world.body, "strength", 0)
    )
    assert "stuck" in outcome.failure
    assert outcome.duration_s < 45


@pytest.mark.parametrize("vehicle", ["thesis", "tt"])
def test_a_walled_off_target_is_reported(policy, vehicle):
    wall = ((300, -10), (320, -10), (320, 490), (300, 490))
    outcome = run_mission(
        world_of(PRESETS[vehicle]), Config(targets=(P3,), field=FieldConfig(keep_out=(wall,))), policy
    )
    assert "No way to the target" in outcome.failure
    assert outcome.duration_s < 10


def test_a_vehicle_that_starts_in_a_zone_is_not_moved(policy):
    heard, field = Heard(), FieldConfig(keep_out=(((40, 380), (100, 380), (70, 430)),))
    outcome = run_mission(world_of(), Config(targets=(P1,), field=field), policy, events=heard)
    assert "keep-out zone" in outcome.failure
    assert not heard.moves()


@pytest.mark.parametrize("vehicle", ["timed", "tt"])
@pytest.mark.parametrize(("delay_s", "target"), [(0.0, P3), (1.0, P2), (3.0, P1)])
@pytest.mark.parametrize("link_s", [(0.03, 0.03), (0.03, 0.3), (0.3, 0.3)])
def test_a_timed_vehicle_parks_within_3_px(policy, vehicle, delay_s, target, link_s):
    world = world_of(PRESETS[vehicle], seed=target[0], delay_s=delay_s, link_latency_s=link_s)
    outcome = run_mission(world, Config(targets=(target,)), policy)
    assert not outcome.failure
    assert final_distance(outcome, target) <= 3
    assert stays_in_field(outcome)


def test_a_timed_vehicle_replaces_each_command_before_it_ends(policy):
    heard, world = Heard(), world_of(PRESETS["tt"], start=Pose(100, 240, 0))
    sightings = world.sightings(with_heading=True)
    run_mission(world, Config(targets=((540, 240),)), policy, events=heard, sightings=sightings)
    assert heard.moves()[0].command.duration_ms <= 300
    seen = [estimate for estimate in heard.of(Estimated) if 200 < estimate.x < 480]
    assert len([cut for cut in heard.moves(Stage.CUT) if seen[0].at < cut.at < seen[-1].at]) > 10
    assert not [end for end in heard.moves(Stage.ENDED) if seen[0].at < end.at < seen[-1].at]
    assert all(later.x > earlier.x for earlier, later in pairwise(seen))


@pytest.mark.parametrize("seed", range(6))
def test_firmware_that_cannot_be_cut_gets_whole_steps_only(policy, seed):
    heard, world = Heard(), world_of(replace(Chassis(), step_px=35, step_sd_px=4), start=MIDDLE, seed=seed)
    outcome = run_mission(world, Config(targets=((180, 180),)), policy, events=heard, dialect=Uncuttable())
    assert not outcome.failure
    assert not heard.moves(Stage.CUT)
    assert final_distance(outcome, (180, 180)) <= 20
    assert stays_in_field(outcome)


def test_it_refuses_a_whole_step_that_might_leave_the_field(policy):
    heard = Heard()
    outcome = run_mission(world_of(), Config(targets=(P1,)), policy, events=heard, dialect=Uncuttable())
    assert "cannot be stopped mid-move" in outcome.failure
    assert not heard.moves()


def test_it_refuses_a_trip_that_whole_steps_cannot_make(policy):
    world = world_of(
        replace(Chassis(), step_px=60, step_sd_px=5, turn_deg=15, turn_sd_deg=1), start=Pose(220, 240, 0)
    )
    outcome = run_mission(world, Config(targets=((60, 240),)), policy, dialect=Uncuttable())
    assert "No safe way" in outcome.failure
    assert stays_in_field(outcome)
    assert math.dist(outcome.path[-1][1][:2], (220, 240)) < 200
