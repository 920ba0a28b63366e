"""The trips of a recording, judged like simulated runs. Their truth is the sightings, less the delay."""

import math
from pathlib import Path

import numpy as np
import structlog
from numpy.lib.stride_tricks import sliding_window_view

from hal.errors import InputError
from rc_async.experiments.grid import FROM_ELSEWHERE, FROM_SP1, SP1, TARGETS, WITH_ESTIMATOR, Condition
from rc_async.experiments.judging import Run, Truth, between, judge, measured_delay_s
from rc_async.experiments.run_log import RunLog, Trip
from rc_async.recording.reader import DamagedRecording, read_events

_DELAY_CLASS_MS = 250
_NEAR_START_PX = 30.0
_MEDIAN_OF, _MEAN_OF = 5, 3
_PIECES_PER_FRAME = 3


def recorded_runs(path: Path) -> list[Run]:
    log = RunLog()
    try:
        for event in read_events(path):
            log(event)
    except DamagedRecording as damage:
        structlog.get_logger().warning("Only the part before the damage is used", cause=str(damage))
    runs = [run for trip in log.trips if (run := _judged(log, trip, path.name))]
    if not runs:
        raise InputError(f"{path}: it holds no trip in which the vehicle was seen and the delay was known")
    if left_out := len(log.trips) - len(runs):
        cause = "the vehicle was hardly seen, or the delay never measured"
        structlog.get_logger().warning("Trips were left out", file=str(path), trips=left_out, cause=cause)
    return runs


def _judged(log: RunLog, trip: Trip, source: str) -> Run | None:
    if not trip.tracking or (delay_s := measured_delay_s(log, trip)) is None:
        return None
    seen = between(log.seen, trip.started_at + delay_s, trip.ended_at + delay_s)
    if len(seen) < _MEDIAN_OF:
        return None
    truth = _smoothed(np.array([(s.at - delay_s, s.sighting.x, s.sighting.y) for s in seen]), delay_s)
    config = trip.tracking.config
    is_first = config.agent == "predictive" and not (config.calibration or config.estimator)
    agent = WITH_ESTIMATOR.join(filter(None, (config.agent, config.estimator)))
    is_from_sp1 = trip.tracking.frame_size == (640, 480) and math.dist(truth.points[0], SP1) < _NEAR_START_PX
    condition = Condition(
        FROM_SP1 if is_from_sp1 else FROM_ELSEWHERE,
        "predictive-first" if is_first and trip is log.trips[0] else agent,
        _DELAY_CLASS_MS * round(1000 * delay_s / _DELAY_CLASS_MS),
    )
    names = {place: name for name, place in TARGETS.items()}
    return judge(
        log, trip, truth, condition, names.get(trip.target, "({:g}, {:g})".format(*trip.target)), source
    )


def _smoothed(rows: np.ndarray, delay_s: float) -> Truth:
    """The median drops false sightings, and the mean keeps noise from adding to the path's length."""
    for average, count in (np.median, _MEDIAN_OF), (np.mean, _MEAN_OF):
        padded = np.pad(rows, ((count // 2, count // 2), (0, 0)), mode="edge")
        rows = average(sliding_window_view(padded, count, axis=0), axis=2)
    frames = np.arange(len(rows))
    finely = np.linspace(0, frames[-1], _PIECES_PER_FRAME * frames[-1] + 1)
    times, x, y = (np.interp(finely, frames, column) for column in rows.T)
    return Truth(times, np.column_stack([x, y]), delay_s)
