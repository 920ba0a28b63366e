"""Paths, headings, moving targets and velocities, on wheel physics and judged by the simulator's truth."""

import asyncio
import cmath
import math

import numpy as np
import pytest

from hal.errors import InputError
from rc_async.config.run import Config, FieldConfig
from rc_async.events import Arrived
from rc_async.experiments.mission import run_mission
from sims.chassis import PRESETS
from sims.physics.chassis import PhysicalChassis
from sims.pose import Pose
from tests.support.missions import Heard, final_distance, stays_in_field, world_of

CASTER = PhysicalChassis(tag_offset_px=(6, -3), swapped_motors=True)
TURNS = np.linspace(0, math.tau, 300)
EIGHT = 320 + 240 * np.sin(TURNS) + 1j * (240 + 140 * np.sin(2 * TURNS))
SQUARE = np.array([200 + 120j, 440 + 120j, 440 + 360j, 200 + 360j, 200 + 120j])


def pairs(places):
    return [(place.real, place.imag) for place in places]


def drive(policy, job, chassis=CASTER, delay_s=0.25, config=None, events=None):
    """After a first trip to the middle. Gives the outcome, and the true places from then on at 20 Hz."""
    world, began = world_of(chassis, start=Pose(150, 330, 1), delay_s=delay_s), []

    async def after_first_trip(controller):
        await controller.go_to(320, 240)
        began.append(asyncio.get_running_loop().time())
        controller.truth = lambda: world.body.pose_at(asyncio.get_running_loop().time())
        await job(controller)

    sightings = world.sightings(with_heading=True)
    outcome = run_mission(
        world,
        config or Config(),
        policy,
        job=after_first_trip,
        sightings=sightings,
        events=events,
        limit_s=200,
    )
    assert not outcome.failure
    assert stays_in_field(outcome)
    times = np.arange(began[0], outcome.duration_s, 0.05)
    return outcome, np.array([complex(*world.body.pose_at(time)[:2]) for time in times])


def distances(places, points):
    line = np.interp(np.linspace(0, len(points) - 1, 3000), np.arange(len(points)), points)
    return np.abs(places[:, None] - line).min(axis=1)


@pytest.mark.parametrize(("delay_s", "most_rms_px", "longest_s"), [(0.25, 4, 17), (1.0, 7, 25)])
def test_a_path_that_crosses_itself_is_driven_whole(policy, delay_s, most_rms_px, longest_s):
    outcome, places = drive(policy, lambda vehicle: vehicle.follow_path(pairs(EIGHT)), delay_s=delay_s)
    assert np.sqrt((distances(places, EIGHT) ** 2).mean()) < most_rms_px
    assert distances(EIGHT, places).max() < 20
    assert len(places) * 0.05 < longest_s
    assert final_distance(outcome, (320, 240)) <= 3


@pytest.mark.parametrize("chassis", [CASTER, PRESETS["thesis"]], ids=["timed", "step"])
def test_it_goes_to_the_first_point_and_into_every_corner(policy, chassis):
    _, places = drive(policy, lambda vehicle: vehicle.follow_path(pairs(SQUARE)), chassis)
    on_path = places[np.argmax(np.abs(places - SQUARE[0]) < 25) :]
    assert distances(SQUARE, places).max() < 15
    assert np.median(distances(on_path, SQUARE)) < 5


@pytest.mark.parametrize("where", ["call", "config"])
def test_the_speed_limit_holds(policy, where):
    speed, config = (60, Config()) if where == "call" else (None, Config(speed_px_s=60))
    _, places = drive(policy, lambda vehicle: vehicle.follow_path(pairs(EIGHT[:80]), speed), config=config)
    assert 50 < (np.abs(places[10:] - places[:-10]) / 0.5).max() < 69


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(320, 240), (630, 240), (320, 300)], "outside the field"),
        ([(320, 240), (700, 240)], "outside the field"),
        ([(320, 100), (600, 100)], "keep-out zone"),
        ([], "one or more points"),
        ([(320, 240), (math.nan, 1)], "finite"),
    ],
)
def test_a_bad_path_is_refused_before_any_motion(policy, points, cause):
    heard, field = Heard(), FieldConfig(keep_out=(((450, 90), (460, 90), (460, 110)),))
    with pytest.raises(InputError, match=cause):
        run_mission(
            world_of(PRESETS["tt"]),
            Config(field=field),
            policy,
            job=lambda v: v.follow_path(points),
            events=heard,
        )
    assert not heard.moves()


@pytest.mark.parametrize("heading_deg", [0, 100, -135])
def test_it_parks_facing_the_way_asked(policy, heading_deg):
    outcome, _ = drive(policy, lambda vehicle: vehicle.go_to(450, 330, heading_deg))
    assert final_distance(outcome, (450, 330)) <= 3
    assert abs(math.remainder(math.degrees(outcome.path[-1][1].heading_rad) - heading_deg, 360)) <= 3


@pytest.mark.parametrize(("delay_s", "most_px"), [(0.25, 5), (1.0, 10)])
def test_it_keeps_up_with_a_moving_target_and_parks_when_the_news_ends(policy, delay_s, most_px):
    heard, gaps, last = Heard(), [], []

    async def job(vehicle):
        for tick in range(150):
            target = 320 + 240j + cmath.rect(120, tick / 30)
            vehicle.pursue(target.real, target.imag)
            gaps.append(abs(complex(*vehicle.truth()[:2]) - target))
            await asyncio.sleep(0.1)
        last.append((target.real, target.imag))
        await asyncio.sleep(12)

    outcome, _ = drive(policy, job, delay_s=delay_s, events=heard)
    assert np.mean(gaps[70:]) < most_px
    assert heard.of(Arrived)[-1].target == last[0]
    assert final_distance(outcome, last[0]) <= 3


def test_a_velocity_is_followed_and_lapses(policy):
    poses = []

    async def job(vehicle):
        for _ in range(30):
            vehicle.drive(70, 60)
            poses.append(vehicle.truth())
            await asyncio.sleep(0.1)
        await asyncio.sleep(2)

    _, places = drive(policy, job)
    assert math.degrees(poses[29][2] - poses[9][2]) / 2 == pytest.approx(60, rel=0.15)
    assert np.abs(np.diff(places[20:60])).sum() / 2 == pytest.approx(70, rel=0.15)
    assert abs(places[-1] - places[80]) < 0.5  # 1.1 s after the last call.


@pytest.mark.parametrize(
    "chassis", [CASTER, PhysicalChassis(coasts=True), PRESETS["thesis"]], ids=["brakes", "coasts", "step"]
)
@pytest.mark.parametrize("delay_s", [0.25, 3.0])
def test_holding_forward_stops_short_of_the_edge(policy, chassis, delay_s):
    async def job(vehicle):
        for _ in range(300):
            vehicle.drive(1000, 0)
            await asyncio.sleep(0.1)

    _, places = drive(policy, job, chassis, delay_s)
    assert abs(places[-1] - places[0]) > 150


def test_the_thesis_agents_refuse_what_they_cannot_do(policy):
    with pytest.raises(InputError, match="only drive to a place"):
        run_mission(world_of(), Config(agent="naive"), policy, job=lambda v: v.follow_path(pairs(SQUARE)))
