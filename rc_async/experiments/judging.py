"""One trip's figures, from its events and the path that the vehicle took."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from rc_async.events import Estimated, Seen, TrackingStarted
from rc_async.experiments.approach import Approach, first_approach
from rc_async.experiments.grid import Condition
from rc_async.experiments.run_log import RunLog, Trip
from rc_async.geometry.arena import Floats
from rc_async.geometry.homography import project
from rc_async.geometry.plane import Point
from rc_async.loop.field import make_arena
from rc_async.loop.tracker import Tracker
from rc_async.recording.path_figures import PathFigures

_WARM_UP_S = 5.0
_TRAIL_SPACING_PX = 6.0

_Timed = TypeVar("_Timed", Seen, Estimated)


class Truth(NamedTuple):
    times: Floats
    points: Floats
    """In the picture."""
    delay_s: float
    to_report: Floats | None = None
    """The homography to the plane in which lengths are reported, if that is not the picture."""


@dataclass(frozen=True)
class Run:
    condition: Condition
    target_name: str
    target: Point
    source: str
    """The seed, or the recording."""
    approach: Approach
    final_px: float
    duration_s: float
    failure: str
    left_field: bool
    estimates: int
    own_squared_px: float
    """The sum over its estimates of the present position's squared error, as is the next."""
    thesis_squared_px: float
    delay_error_ms: float | None
    trail: Floats
    interventions: int | None = None
    """The safety filter's. Recordings do not hold them, and the thesis's agents have no filter."""
    along_path: PathFigures | None = None


def judge(log: RunLog, trip: Trip, truth: Truth, condition: Condition, target_name: str, source: str) -> Run:
    def reported(points: Floats) -> Floats:
        return points if truth.to_report is None else project(truth.to_report, points)

    assert trip.tracking
    points, (target,) = reported(truth.points), reported(np.array([trip.target])).tolist()
    path = list(zip(truth.times.tolist(), map(tuple, points.tolist()), strict=True))
    seen = between(log.seen, trip.started_at - _WARM_UP_S, trip.ended_at)
    shadow = _thesis_tracker(trip.tracking, truth.delay_s)
    own = between(log.estimates, trip.started_at, min(trip.ended_at, truth.times[-1]))
    true = np.column_stack([np.interp([e.at for e in own], truth.times, column) for column in points.T])
    own_squared, thesis_squared = (
        float(((reported(np.array([(e.x, e.y) for e in estimates]).reshape(-1, 2)) - true) ** 2).sum())
        for estimates in (own, _shadow_estimates(shadow, seen, own))
    )
    return Run(
        condition,
        target_name,
        (round(target[0], 6), round(target[1], 6)),
        source,
        first_approach(path, target, trip.started_at, pauses=condition.agent == "wait"),
        final_px=math.dist(path[-1][1], target),
        duration_s=trip.ended_at - trip.started_at,
        failure=trip.failure,
        left_field=_left_field(log.seen[0], trip.tracking, shadow, truth.points),
        estimates=len(own),
        own_squared_px=own_squared,
        thesis_squared_px=thesis_squared,
        delay_error_ms=None,
        trail=_thinned(points),
    )


def between(events: list[_Timed], start: float, end: float) -> list[_Timed]:
    at = attrgetter("at")
    return events[bisect.bisect_left(events, start, key=at) : bisect.bisect_right(events, end, key=at)]


def measured_delay_s(log: RunLog, trip: Trip) -> float | None:
    estimates = between(log.estimates, trip.started_at, trip.ended_at)
    return next((e.delay_s for e in reversed(estimates) if e.delay_s is not None), None)


def _thesis_tracker(tracking: TrackingStarted, delay_s: float) -> Tracker:
    told = {"agent": "kalman", "delay_ms": 1000 * delay_s, "add_delay_ms": 0.0}
    return Tracker(replace(tracking, config=tracking.config.model_copy(update=told)))


def _shadow_estimates(shadow: Tracker, seen: Sequence[Seen], own: Sequence[Estimated]) -> list[Estimated]:
    """What it makes of the same sightings, at the same moments."""
    estimates, fed = [], 0
    for moment in own:
        while fed < len(seen) and seen[fed].at <= moment.at:
            shadow.observe(seen[fed])
            fed += 1
        estimates.append(shadow.estimate(moment.at) or moment)
    return estimates


def _left_field(first: Seen, tracking: TrackingStarted, tracker: Tracker, points: Floats) -> bool:
    tag = first.sighting
    arena = make_arena(tracking.config.field, tracker.floor, tracking.frame_size, tag.size_px, (tag.x, tag.y))
    x, y = np.array([tracker.floor.from_image(point) for point in points.tolist()]).T
    return bool(arena.clearance(x, y).min() < 0)


def _thinned(points: Floats) -> Floats:
    travelled = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    kept = np.unique(travelled // _TRAIL_SPACING_PX, return_index=True)[1]
    return points[[*kept, -1]]
