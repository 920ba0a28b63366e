"""A trip that fails names what is wrong: the picture, the link, the vehicle or the room."""

import asyncio
import random
import re

import pytest

from rc_async.config.run import Config, FieldConfig
from rc_async.errors import TripFailed
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS
from sims.link import LinkFaults
from sims.pose import Pose
from sims.sightings import SimulatedSightings
from tests.support.missions import MIDDLE, P3, after, stays_in_field, world_of

EACH_VEHICLE = pytest.mark.parametrize("vehicle", ["thesis", "tt"])
TO_P3 = Config(targets=(P3,))
WHEELS = "Check its wheels"


@EACH_VEHICLE
@pytest.mark.parametrize("delay_s", [6.0, 9.0])
def test_a_picture_that_is_too_late(policy, vehicle, delay_s):
    outcome = run_mission(
        world_of(PRESETS[vehicle], start=MIDDLE, delay_s=delay_s), TO_P3, policy, limit_s=400
    )
    assert "picture" in outcome.failure and WHEELS not in outcome.failure
    assert stays_in_field(outcome)


@EACH_VEHICLE
def test_a_picture_of_something_else(policy, vehicle):
    world, rng = world_of(PRESETS[vehicle]), random.Random(0)

    def shown_at(time):
        return world.body.pose_at(time) if time < 4 else Pose(rng.uniform(50, 590), rng.uniform(50, 430), 0)

    outcome = run_mission(world, TO_P3, policy, sightings=SimulatedSightings(shown_at, seed=0))
    assert "picture" in outcome.failure and WHEELS not in outcome.failure
    assert stays_in_field(outcome)


@pytest.mark.parametrize(("down_s", "every_s"), [(0.1, 0.2), (0.9, 1.1)])
def test_a_link_that_drops_too_often_to_cut_a_step(policy, down_s, every_s):
    world = world_of(start=Pose(400, 240, 0))

    def drop():
        world.link.drop(down_s)
        asyncio.get_running_loop().call_later(every_s, drop)

    outcome = run_mission(world, Config(targets=((605, 440),)), policy, job=after(4, drop), limit_s=400)
    assert re.search("link|out of reach", outcome.failure) and WHEELS not in outcome.failure


@EACH_VEHICLE
def test_a_link_that_loses_every_command(policy, vehicle):
    world = world_of(PRESETS[vehicle])
    job = after(3, setattr, world.link, "faults", LinkFaults(lost_command=1.0))
    outcome = run_mission(world, TO_P3, policy, job=job)
    assert re.search("link|out of reach", outcome.failure) and WHEELS not in outcome.failure


@EACH_VEHICLE
def test_a_vehicle_with_no_power(policy, vehicle):
    world = world_of(PRESETS[vehicle], start=MIDDLE)
    world.body.strength = 0.0
    assert "motors are unpowered" in run_mission(world, TO_P3, policy).failure


@pytest.mark.parametrize("agent", ["predictive", "kalman"])
def test_once_the_motors_are_on_the_next_trip_works(policy, agent):
    world = world_of(start=MIDDLE)
    world.body.strength = 0.0

    async def job(controller):
        with pytest.raises(TripFailed, match="unpowered"):
            await controller.go_to(450, 240)
        world.body.strength = 1.0
        await controller.go_to(450, 240)

    assert not run_mission(world, Config(agent=agent), policy, job=job).failure


def test_a_corridor_too_narrow_for_a_step_vehicle_to_turn_in(policy):
    field = FieldConfig(boundary=((100, 232), (400, 232), (400, 248), (100, 248)))
    world = world_of(start=Pose(380, 240, 0))
    outcome = run_mission(world, Config(targets=((150, 240),), field=field), policy)
    assert re.search("room|No way|too near", outcome.failure) and WHEELS not in outcome.failure
