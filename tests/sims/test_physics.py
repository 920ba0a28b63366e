import asyncio
import math
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from sims.physics.body import PX_PER_M, PhysicalBody
from sims.physics.chassis import PHYSICAL_PRESETS, PhysicalChassis, random_physical_chassis
from sims.physics.mjcf import CAR_WHEELBASE_M, WHEEL_RADIUS_M
from sims.pose import Pose
from sims.world import World
from tests.support.virtual import in_virtual_time

ORIGIN = Pose(0, 0, 0)


def moved(before, after):
    return math.dist(before[:2], after[:2]), math.degrees(after.heading_rad - before.heading_rad)


def drive(chassis, left, right, **settings):
    """What it covers in a second at its steady speed, and then in stopping, each in pixels and degrees."""
    body = PhysicalBody(PHYSICAL_PRESETS.get(chassis, chassis), ORIGIN, **settings)
    body.drive(left, right, 0)
    body.halt(4)
    return moved(body.pose_at(3), body.pose_at(4)), moved(body.pose_at(4), body.pose_at(8))


@pytest.mark.parametrize(
    ("vehicle", "percent", "speed", "stop"),
    [
        ("caster", 100, 205, 21),
        ("caster", 60, 101, 6.5),
        ("caster-coast", 100, 205, 65),
        ("caster-coast", 60, 169, 44),
        ("caster-coast", 30, 78, 9),
    ],
)
def test_a_braking_bridge_is_linear_and_a_coasting_one_is_curved(vehicle, percent, speed, stop):
    (driven, _), (stopped_in, _) = drive(vehicle, percent, percent)
    assert driven == pytest.approx(speed, rel=0.02)
    assert stopped_in == pytest.approx(stop, abs=1.5)


def test_a_coasting_vehicle_spins_on():
    assert drive("caster-coast", 100, -100)[1][1] == pytest.approx(136, rel=0.06)


@pytest.mark.parametrize(
    ("left", "right", "spin"), [(100, -100, 200), (60, -60, 57), (40, -40, 0), (80, 50, 0)]
)
def test_four_wheels_are_reluctant_to_turn(left, right, spin):
    assert drive("skid", left, right)[0][1] == pytest.approx(spin, abs=4)


def test_a_wheel_needs_more_power_to_start_than_to_keep_turning():
    assert drive("caster", 26, 26)[0][0] < 0.05
    body = PhysicalBody(PhysicalChassis(), ORIGIN)
    body.drive(40, 40, 0)
    body.drive(26, 26, 0.5)
    assert moved(body.pose_at(3), body.pose_at(4))[0] == pytest.approx(13, abs=1)


@pytest.mark.parametrize("seed", range(10))
def test_stiff_motors_start_between_30_and_38_percent(seed):
    chassis = replace(random_physical_chassis(random.Random(seed), stiff=True), gains=(1.0, 1.0))
    assert drive(chassis, 29, 29)[0][0] < 0.1
    assert drive(chassis, 39, 39)[0][0] > 10


@pytest.mark.parametrize("layout", ["caster", "skid", "car"])
@pytest.mark.parametrize("seed", range(6))
def test_random_chassis_stay_within_their_motors_speed_and_come_to_rest(layout, seed):
    rng = random.Random(seed)
    chassis = replace(random_physical_chassis(rng, layout, coasts=seed % 2 == 1), tag_offset_px=(0, 0))
    body = PhysicalBody(chassis, ORIGIN, memory_s=math.inf)
    time = 0.0
    while time < 20:
        command = body.steer if layout == "car" else body.drive
        command(rng.randint(-100, 100), rng.randint(-100, 100), time)
        time += rng.choice([1e-9, 0.003, 0.05, 0.2, 1.0])
    body.halt(time)
    free_px_s = chassis.free_rad_s * WHEEL_RADIUS_M * PX_PER_M
    assert (
        max(moved(body.pose_at(at / 10), body.pose_at((at + 1) / 10))[0] for at in range(200))
        < free_px_s / 10
    )
    resting = len(body.track(time + 3))
    assert len(body.track(time + 1000)) == resting + 1


@pytest.mark.parametrize(("vehicle", "left", "right"), [("caster", 70, 40), ("skid-coast", 100, -100)])
def test_a_sixth_of_the_time_step_changes_little(vehicle, left, right):
    coarse, fine = (drive(vehicle, left, right, **settings) for settings in ({}, {"step_s": 0.002}))
    assert [*coarse[0], *coarse[1]] == pytest.approx([*fine[0], *fine[1]], rel=0.05, abs=1)


def test_the_caster_swings_round_after_a_spin_and_deflects_the_next_move():
    body = PhysicalBody(PhysicalChassis(), ORIGIN)
    body.drive(50, -50, 0)
    body.halt(1)
    body.drive(40, 40, 2)
    assert 0.3 < abs(moved(body.pose_at(2), body.pose_at(3))[1]) < 20
    assert abs(drive("caster", 40, 40)[0][1]) < 0.01


@pytest.mark.parametrize(("swapped", "turn"), [(False, 30), (True, -30)])
def test_a_right_step_turns_clockwise_and_then_drives(swapped, turn):
    body = PhysicalBody(PhysicalChassis(timed=False, swapped_motors=swapped), ORIGIN)
    body.step("R", 0)
    body.halt(1.1)
    assert moved(ORIGIN, body.pose_at(3)) == pytest.approx((70, turn), abs=10)
    assert body.pose_at(3).y * turn > 0


def test_the_tag_is_where_it_was_put_and_circles_the_axle():
    body = PhysicalBody(PhysicalChassis("skid", tag_offset_px=(10, 0), tag_angle_deg=90), ORIGIN)
    body.put_down(Pose(300, 200, math.pi / 2), 1)
    assert body.pose_at(2) == pytest.approx((300, 200, math.pi))
    body.drive(100, -100, 2)
    for at in 2.5, 3, 3.5:
        assert math.dist(body.pose_at(at)[:2], (300, 190)) == pytest.approx(10, abs=0.5)


def test_a_stuck_vehicle_comes_free_in_the_middle_of_a_move():
    body = PhysicalBody(PhysicalChassis(), ORIGIN)
    body.strength = 0
    body.drive(60, 60, 0)
    assert body.powered and abs(body.pose_at(1).x) < 0.01
    body.strength = 1
    assert body.pose_at(2).x > 50


async def say(world, line):
    answers = []
    world.firmware.transmit = answers.append
    world.firmware.receive(line)
    await asyncio.sleep(2.001)
    return b"".join(answers)


@pytest.mark.parametrize(("throttle", "steer"), [(50, 100), (50, -50), (-50, 100)])
@in_virtual_time
async def test_a_car_drives_the_circle_that_its_front_wheels_set(throttle, steer):
    world = World(PhysicalChassis("car"), ORIGIN)
    assert await say(world, b"E 0\nD 1 %d %d 2000\n" % (throttle, steer)) == b"OK 0\nGO 1\nOK 1\n"
    distance, turn_deg = moved(world.body.pose_at(1.5), world.body.pose_at(1.6))
    radius = PX_PER_M * CAR_WHEELBASE_M / math.tan(math.radians(30 * steer / 100))
    assert math.copysign(distance, throttle) / math.radians(turn_deg) == pytest.approx(radius, rel=0.05)


@pytest.mark.parametrize(
    ("chassis", "known"),
    [(PhysicalChassis("car"), b"D"), (PhysicalChassis(), b"FLRM"), (PhysicalChassis(timed=False), b"FLR")],
)
@in_virtual_time
async def test_each_kind_of_vehicle_knows_only_its_own_moves(chassis, known):
    world = World(chassis, ORIGIN)
    for line in b"F 1\n", b"L 1\n", b"R 1\n", b"M 1 0 0 0\n", b"D 1 0 0 0\n", b"D 1 101 0 0\n":
        answer = await say(world, b"E 0\n" + line)
        assert answer.endswith(b"OK 1\n" if line[:1] in known and b"101" not in line else b"ERR 1\n"), line
    assert not world.body.powered


def test_without_mujoco_the_extra_is_named(tmp_path):
    program = "import sys; sys.modules['mujoco'] = None; import rc_async.__main__"
    command = [sys.executable, "-c", program, "--fast", "--sim-vehicle", "skid"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("-m pip install 'rc-async[physics]'\n")
