"""The estimators and the agents, on the real loop in virtual time."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from filterpy.kalman import KalmanFilter as FilterpyFilter

from benchmarks.timing import Row, median_ms
from benchmarks.trials.random_missions import random_mission
from hal.contracts.vehicle import CommandReport, Halt
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config
from rc_async.estimation import kalman
from rc_async.experiments.mission import Outcome, run_mission
from rc_async.loop.controller import Controller
from rc_async.loop.pilot import Pilot
from rc_async.policy.contract import Policy

_FRAMES, _LONG_PATH_POINTS = 500, 10_000


def measure() -> Iterator[Row]:
    yield _kalman()
    for name, timed in ("step", False), ("timed", True):
        yield from _reactions(f"{name} vehicles", partial(_trip, timed=timed), 30)
        yield from _reactions(f"{name} vehicles on a path", partial(_path, timed=timed), 6)
    yield _long_path()


def _kalman() -> Row:
    points = np.cumsum(np.random.default_rng(0).normal(0, 3, (_FRAMES, 2)), axis=0)
    ours, peer = kalman.KalmanFilter(0, 0), FilterpyFilter(dim_x=6, dim_z=2)
    peer.F, peer.H, peer.x = kalman.TRANSITION, kalman.OBSERVATION, np.zeros(6)
    peer.Q, peer.R = kalman.PROCESS_NOISE, kalman.MEASUREMENT_NOISE

    def run_ours() -> None:
        for x, y in points.tolist():
            ours.predict()
            ours.update(x, y)

    def run_peer() -> None:
        for point in points:
            peer.predict()
            peer.update(point)

    ours_us, peer_us = (1000 * ms / _FRAMES for ms in median_ms(run_ours, run_peer))
    return Row("The thesis's filter, predict and update", ours_us, "µs", "filterpy", peer_us)


def _trip(seed: int, timed: bool, policy: Policy) -> Outcome:
    mission = random_mission(seed, timed=timed)
    return run_mission(mission.world, mission.config, policy)


def _path(seed: int, timed: bool, policy: Policy) -> Outcome:
    world = random_mission(seed, timed=timed, most_zones=0).world
    return run_mission(world, Config(), policy, job=lambda controller: controller.follow_path(_eight(400)))


def _eight(count: int) -> list[tuple[float, float]]:
    angles = np.linspace(0, 2 * np.pi, count)
    return list(zip(320 + 240 * np.sin(angles), 240 + 140 * np.sin(2 * angles), strict=True))


def _reactions(name: str, run: Callable[..., Outcome], count: int) -> Iterator[Row]:
    """CPU time of the whole loop, and of each decision that gives a command."""
    policy, decide, decisions_ms = make_policy(Config()), Pilot.decide, []

    def timed_decide(*arguments: object) -> object:
        began = time.thread_time()
        result = decide(*arguments)
        if result[0].command:
            decisions_ms.append(1000 * (time.thread_time() - began))
        return result

    started = time.process_time()
    with patch.object(Pilot, "decide", timed_decide):
        simulated_s = sum(run(seed, policy=policy).duration_s for seed in range(50_000, 50_000 + count))
    yield Row(f"A simulated minute, {name}", 60 * (time.process_time() - started) / simulated_s, "s")
    percentiles = statistics.quantiles(decisions_ms, n=100)
    yield Row(f"Deciding a command, {name}, median of {len(decisions_ms)}", percentiles[49], "ms")
    yield Row(f"Deciding a command, {name}, 99th percentile", percentiles[98], "ms", goal="≤ 2 ms")


def _long_path() -> Row:
    """CPU time from the call until the first command, for a vehicle that is parked at the start."""
    points, taken_s = _eight(_LONG_PATH_POINTS), []

    async def job(controller: Controller) -> None:
        await controller.go_to(*points[0])
        began, trip = time.process_time(), controller.follow_path(points)
        async for event in controller.stream:
            if isinstance(event, CommandReport) and not isinstance(event.command, Halt):
                break
        taken_s.append(time.process_time() - began)
        trip.cancel()

    for seed in range(50_000, 50_005):
        run_mission(random_mission(seed, timed=True).world, Config(), make_policy(Config()), job=job)
    what = f"Starting a path of {_LONG_PATH_POINTS:,} points"
    return Row(what, 1000 * statistics.median(taken_s), "ms", goal="≤ 1 s")
