"""One named difficulty at a time, where it is most likely to take the vehicle out of the field."""

import asyncio
import math
from dataclasses import replace

import pytest

from benchmarks.trials.faulty_sightings import FaultySightings
from hal.contracts.vehicle import CommandReport, Drive, Stage, Step
from rc_async.config.calibration import Calibration
from rc_async.config.run import Config, FieldConfig
from rc_async.events import Arrived
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS, Chassis
from sims.link import LinkFaults
from sims.pose import Pose
from tests.support.missions import MIDDLE, Heard, final_distance, stays_in_field, world_of

EACH_VEHICLE = pytest.mark.parametrize("vehicle", ["thesis", "tt"])
NEAR_THE_EDGE = (595, 240)
LONG_STEPS = Chassis(100, 10)


def arrives_safely(policy, world, *targets, config=None, **options):
    config = (config or Config()).model_copy(update={"targets": targets})
    outcome = run_mission(world, config, policy, **options)
    assert stays_in_field(outcome)
    assert not outcome.failure
    assert final_distance(outcome, targets[-1]) <= (3 if world.chassis.timed else 20)
    return outcome


def for_a_while(seconds, owner, attribute, value):
    asyncio.get_running_loop().call_later(seconds, setattr, owner, attribute, getattr(owner, attribute))
    setattr(owner, attribute, value)


class AtFirstMove(Heard):
    """Makes something happen as the first move that meets the condition is sent."""

    def __init__(self, condition, happening):
        super().__init__()
        self.has_happened = False
        self._condition, self._happening = condition, happening
        self.listen(self._watch)

    def _watch(self, event):
        is_move = isinstance(event, CommandReport) and isinstance(event.command, Drive | Step)
        if is_move and event.stage is Stage.SENT and not self.has_happened and self._condition(event):
            self.has_happened = True
            self._happening()


def is_turn(report):
    move = report.command
    return move.kind != "F" if isinstance(move, Step) else move.left * move.right < 0


@EACH_VEHICLE
@pytest.mark.parametrize(("delay_s", "stuck_s"), [(0.3, 0.3), (1.0, 0.6), (2.0, 1.5)])
def test_stuck_during_a_turn_and_then_freed_while_it_faces_an_edge(policy, vehicle, delay_s, stuck_s):
    world = world_of(PRESETS[vehicle], start=Pose(400, 240, 0.4), delay_s=delay_s)
    events = AtFirstMove(
        lambda report: is_turn(report) and events.of(Arrived),
        lambda: for_a_while(stuck_s, world.body, "strength", 0.0),
    )
    arrives_safely(policy, world, (560, 240), (300, 240), events=events)
    assert events.has_happened


@EACH_VEHICLE
@pytest.mark.parametrize("fault", ["stuck", "reboot", "drop", "freeze"])
@pytest.mark.parametrize("during", ["probe", "first turn"])
def test_a_fault_during_identification_teaches_nothing_that_causes_a_runaway(policy, vehicle, fault, during):
    world = world_of(PRESETS[vehicle], start=Pose(500, 240, 0), delay_s=1.0)
    source = FaultySightings(world.sightings(), seed=0)
    happenings = {
        "stuck": lambda: for_a_while(0.6, world.body, "strength", 0.0),
        "reboot": lambda: asyncio.get_running_loop().call_later(0.08, world.firmware.reboot, 1.0),
        "drop": lambda: asyncio.get_running_loop().call_later(0.08, world.link.drop, 1.0),
        "freeze": lambda: for_a_while(1.6, source, "is_frozen", True),
    }
    events = AtFirstMove(is_turn if during == "first turn" else bool, happenings[fault])
    arrives_safely(policy, world, (400, 100), events=events, sightings=source)
    assert events.has_happened


@pytest.mark.parametrize("chassis", [LONG_STEPS, PRESETS["tt"]], ids=["step", "timed"])
@pytest.mark.parametrize("share", [0.3, 1.0])
def test_slow_writes_near_an_edge(policy, chassis, share):
    world = world_of(chassis, start=Pose(200, 240, 0), delay_s=1.0)
    events = AtFirstMove(
        lambda report: world.body.pose_at(report.at).x > 350,
        lambda: for_a_while(10, world.link, "faults", LinkFaults(slow_write=share)),
    )
    arrives_safely(policy, world, NEAR_THE_EDGE, events=events)
    assert events.has_happened


@EACH_VEHICLE
@pytest.mark.parametrize("place", [(590, 260), (450, 240), (200, 100)], ids=["by target", "on way", "far"])
def test_a_second_tag_from_the_start(policy, vehicle, place):
    world = world_of(PRESETS[vehicle], start=MIDDLE, delay_s=0.5)
    source = FaultySightings(world.sightings(), seed=0)
    source.second_tag = place
    arrives_safely(policy, world, (560, 240), sightings=source)


@pytest.mark.parametrize("after_s", [0.005, 0.3, 0.9], ids=["in flight", "early", "late"])
def test_a_link_that_drops_in_the_middle_of_a_step(policy, after_s):
    world = world_of(LONG_STEPS, start=Pose(100, 240, 0), delay_s=1.0)
    events = AtFirstMove(
        lambda report: world.body.pose_at(report.at).x > 300,
        lambda: asyncio.get_running_loop().call_later(after_s, world.link.drop, 1.0),
    )
    arrives_safely(policy, world, NEAR_THE_EDGE, events=events)
    assert events.has_happened


@pytest.mark.parametrize("chassis", [LONG_STEPS, PRESETS["tt"]], ids=["step", "timed"])
def test_a_saved_calibration_from_a_slower_vehicle_makes_no_move_bolder(policy, chassis):
    slower = Calibration(delay_ms=1000, step_px=30, turn_deg=30, power_percent=60 if chassis.timed else None)
    furthest = []
    for config in Config(), Config(calibration=slower):
        world = world_of(chassis, start=Pose(530, 240, 0), delay_s=1.0)
        arrives_safely(policy, world, (400, 240), config=config, events=(heard := Heard()))
        furthest.append(world.body.pose_at(heard.moves()[0].at + 1.0).x)
    assert furthest[1] <= furthest[0] + 0.1


@EACH_VEHICLE
@pytest.mark.parametrize("corner_px", [50, 40])
def test_a_start_in_a_corner_facing_it(policy, vehicle, corner_px):
    world = world_of(PRESETS[vehicle], start=Pose(corner_px, corner_px, math.radians(-135)))
    outcome = run_mission(world, Config(targets=((200, 200),)), policy)
    assert not outcome.failure
    # One that cannot reverse may have to cross the field's edge, but its tag stays in the picture.
    assert min(min(pose[:2]) for _, pose in outcome.path) >= (26.9 if world.chassis.timed else 19)


@EACH_VEHICLE
def test_a_vehicle_that_starts_on_its_target_does_not_leave_it(policy, vehicle):
    arrives_safely(policy, world_of(PRESETS[vehicle], start=MIDDLE), MIDDLE[:2], events=(heard := Heard()))
    assert not heard.moves()


@pytest.mark.parametrize("target", [(350, 265), (335, 210)])
def test_a_step_vehicle_that_turns_onto_its_target_stops_there(policy, target):
    chassis = replace(LONG_STEPS, turn_deg=55, tag_offset_px=(12, 0))
    assert arrives_safely(policy, world_of(chassis, start=MIDDLE), target).duration_s < 30


@EACH_VEHICLE
def test_a_boundary_larger_than_the_picture_is_clipped(policy, vehicle):
    field = FieldConfig(boundary=((-300, -300), (940, -300), (940, 780), (-300, 780)))
    world = world_of(PRESETS[vehicle], start=Pose(570, 240, 0), delay_s=1.0)
    arrives_safely(policy, world, (400, 240), config=Config(field=field))


@EACH_VEHICLE
def test_a_delay_of_4_s(policy, vehicle):
    arrives_safely(policy, world_of(PRESETS[vehicle], start=MIDDLE, delay_s=4.0), (560, 140))
