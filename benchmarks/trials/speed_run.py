"""Trips, a figure of eight and a pursuit on one random MuJoCo chassis, judged by the simulator's truth.

Nothing is configured. Odd seeds have headings in their sightings. A figure that a failure cost is left out.
"""

import asyncio
import cmath
import math
import random
import statistics
from collections.abc import Awaitable, Callable
from functools import cache, partial

import numpy as np

from benchmarks.trials.run_log import Summary, crash_of
from examples.plugins.regulated_pure_pursuit import Pursuit
from rc_async.assembly.run import make_policy
from rc_async.assembly.simulated import true_pose
from rc_async.config.run import Config
from rc_async.experiments.mission import run_mission
from rc_async.loop.controller import Controller
from sims.physics.chassis import Layout, random_physical_chassis
from sims.pose import Pose
from sims.world import World

CHASSIS: dict[str, tuple[Layout, bool]] = {
    "braking": ("caster", False),
    "coasting": ("caster", True),
    "skid": ("skid", False),
    "skid-coasting": ("skid", True),
}
SPEED_MATCH = 0.03
_TRIP_PX, _MARGIN_PX, _LIMIT_S = 400.0, 70.0, 240.0
_ANGLES = np.linspace(0, math.tau, 4001)
_EIGHT = 320 + 240 * np.sin(_ANGLES) + 1j * (240 + 140 * np.sin(2 * _ANGLES))
_ALONG = np.append(0, np.abs(np.diff(_EIGHT)).cumsum())
_ENDS_PX, _SEARCH_PX, _SAMPLE_S, _LAP_LIMIT_S = 10.0, 150.0, 0.05, 90.0
_CIRCLE_PX, _CIRCLING_PX_S, _CATCHING_S, _PURSUIT_S = 120.0, 40.0, 7.0, 25.0
_MOST_TRIES = 4
_SHORTEST_SHARE, _SPIN_OVERSHOOT_DEG = 0.8, 35.0
"""The peer oscillates if its lookahead shrinks when it slows, or if it spins on far past what it sees."""
_policy = cache(lambda: make_policy(Config()))

_Task = Callable[[Controller, World, random.Random, Summary], Awaitable[None]]


def run_ours(task: str, chassis: str, delay_s: float, seed: int) -> Summary:
    return _run({"trips": _trips, "eight": _eight, "pursuit": _pursuit}[task], chassis, delay_s, seed)


def run_peer(
    chassis: str, delay_s: float, seed: int, is_late: bool, lookahead_s: float, radius_px: float, speed: float
) -> Summary:
    """Its desired speed is scaled from try to try until its mean speed is `speed`. Gives the nearest try."""
    tries, desired = [], 1.1 * speed
    spin_deg_s = _SPIN_OVERSHOOT_DEG / (delay_s * is_late + 0.25)
    for _ in range(_MOST_TRIES):
        peer = Pursuit(
            desired, lookahead_s, _SHORTEST_SHARE * lookahead_s * speed, spin_deg_s, radius_px, is_late
        )
        tries.append(_run(partial(_eight, peer=peer), chassis, delay_s, seed))
        got = tries[-1].get("speed", 0.0)
        has_stalled = (
            len(tries) > 1 and tries[-2]["speed"] * 1.01 > got < speed and tries[-2]["speed"] < speed
        )
        if not got or has_stalled or abs(got / speed - 1) <= SPEED_MATCH:
            break
        desired *= min(speed / got, 1.5)
    return min(tries, key=lambda run: abs(run.get("speed", -math.inf) - speed))


def _run(task: _Task, chassis: str, delay_s: float, seed: int) -> Summary:
    (layout, coasts), rng, figures = CHASSIS[chassis], random.Random(f"speed {seed}"), {}
    body, (start, end) = random_physical_chassis(rng, layout, coasts=coasts), _trip(rng)
    pose = Pose(start.real, start.imag, rng.uniform(-math.pi, math.pi))
    world = World(body, pose, seed, delay_s=delay_s, memory_s=math.inf)

    async def job(controller: Controller) -> None:
        figures["first_s"] = (await controller.go_to(end.real, end.imag)).at
        await task(controller, world, rng, figures)

    source = world.sightings(with_heading=seed % 2 == 1)
    try:
        failure = run_mission(world, Config(), _policy(), sightings=source, job=job, limit_s=_LIMIT_S).failure
    except Exception as error:  # One crash must not cost the other rows.
        failure = crash_of(error)
    return figures | {"failure": failure}


def _trip(rng: random.Random) -> tuple[complex, complex]:
    while True:
        start = complex(rng.uniform(_MARGIN_PX, 639 - _MARGIN_PX), rng.uniform(_MARGIN_PX, 479 - _MARGIN_PX))
        end = start + cmath.rect(_TRIP_PX, rng.uniform(0, math.tau))
        if min(end.real, end.imag, 639 - end.real, 479 - end.imag) >= _MARGIN_PX:
            return start, end


def _now() -> float:
    return asyncio.get_running_loop().time()


def _place(world: World) -> complex:
    return complex(*world.body.pose_at(_now())[:2])


async def _trips(controller: Controller, world: World, rng: random.Random, figures: Summary) -> None:
    """It parks with a random heading, and the timed trip starts from there."""
    (start, end), heading_deg = _trip(rng), rng.uniform(-180, 180)
    began = (await controller.go_to(start.real, start.imag, heading_deg)).at
    true_deg = math.degrees(true_pose(world, began).heading_rad)
    figures["heading_deg"] = abs(math.remainder(true_deg - heading_deg, 360))
    figures["trip_s"] = (await controller.go_to(end.real, end.imag)).at - began
    figures["parked_px"] = abs(_place(world) - end)


async def _eight(
    controller: Controller, world: World, _: random.Random, figures: Summary, peer: Pursuit | None = None
) -> None:
    """Our controller parks at its start, facing along it. The first and last 10 px do not count."""
    await controller.go_to(_EIGHT[0].real, _EIGHT[0].imag, math.degrees(cmath.phase(_EIGHT[1] - _EIGHT[0])))
    if peer and controller.pilot:
        controller.pilot.steer_with(peer, "Regulated Pure Pursuit")
    trip = controller.follow_path([(point.real, point.imag) for point in _EIGHT[::10]])
    index, errors, give_up_at = 0, [], _now() + _LAP_LIMIT_S
    while _ALONG[index] < _ALONG[-1] - _ENDS_PX:
        if trip.done() or _now() > give_up_at:
            await (trip if trip.done() else asyncio.sleep(0))
            return
        await asyncio.sleep(_SAMPLE_S)
        distances = np.abs(_EIGHT - _place(world))
        index += int(distances[index : np.searchsorted(_ALONG, _ALONG[index] + _SEARCH_PX)].argmin())
        if _ALONG[index] > _ENDS_PX:
            errors.append(distances.min())
    figures["rms_px"] = float(np.sqrt(np.mean(np.square(errors))))
    figures["speed"] = float(_ALONG[-1] - 2 * _ENDS_PX) / (len(errors) * _SAMPLE_S)


async def _pursuit(controller: Controller, world: World, rng: random.Random, figures: Summary) -> None:
    """It is told ten times a second where the target is. The first 7 s are for catching up."""
    began, phase, distances = _now(), rng.uniform(0, math.tau), []
    while (elapsed_s := _now() - began) < _PURSUIT_S:
        target = 320 + 240j + cmath.rect(_CIRCLE_PX, phase + elapsed_s * _CIRCLING_PX_S / _CIRCLE_PX)
        if elapsed_s > _CATCHING_S:
            distances.append(abs(_place(world) - target))
        controller.pursue(target.real, target.imag)
        await asyncio.sleep(0.1)
    figures["pursuit_px"] = statistics.fmean(distances)
