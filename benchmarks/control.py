"""The estimators and the agents, on the real loop in virtual time."""

import statistics
import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
from filterpy.kalman import KalmanFilter as FilterpyFilter

from benchmarks.timing import Row, median_ms
from benchmarks.trials.random_missions import random_mission
from rc_async.assembly.run import make_policy
from rc_async.config.run import Config
from rc_async.estimation import kalman
from rc_async.experiments.mission import run_mission
from rc_async.loop.pilot import Pilot

_FRAMES = 500


def measure() -> Iterator[Row]:
    yield _kalman()
    for name, timed in ("step", False), ("timed", True):
        yield from _reactions(name, timed)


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


def _reactions(name: str, timed: bool) -> Iterator[Row]:
    """CPU time of the whole loop, and of each decision that gives a command."""
    policy, decide, decisions_ms = make_policy(Config()), Pilot.decide, []

    def timed_decide(*arguments: object) -> object:
        began = time.thread_time()
        result = decide(*arguments)
        if result[0].command:
            decisions_ms.append(1000 * (time.thread_time() - began))
        return result

    simulated_s, started = 0.0, time.process_time()
    with patch.object(Pilot, "decide", timed_decide):
        for seed in range(50_000, 50_030):
            mission = random_mission(seed, timed=timed)
            simulated_s += run_mission(mission.world, mission.config, policy).duration_s
    yield Row(f"A simulated minute, {name} vehicles", 60 * (time.process_time() - started) / simulated_s, "s")
    percentiles = statistics.quantiles(decisions_ms, n=100)
    yield Row(f"Deciding a command, {name} vehicles, median of {len(decisions_ms)}", percentiles[49], "ms")
    yield Row(f"Deciding a command, {name} vehicles, 99th percentile", percentiles[98], "ms")
