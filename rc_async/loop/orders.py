"""What users ask for, in pixels of the image, and the references on the floor that come of it."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from hal.errors import InputError
from rc_async.geometry.arena import Arena
from rc_async.geometry.floor import Floor
from rc_async.geometry.plane import Point
from rc_async.geometry.route import Route
from rc_async.loop.field import check_in_picture, check_place, check_target
from rc_async.references.contract import Goal, Parking, Reference, Velocity
from rc_async.references.curves import smooth_curves
from rc_async.references.path import Path, tightest_place
from rc_async.references.pursuit import Pursuit

MOST_PATH_POINTS = 100_000
VELOCITY_LAPSE_S = 0.5
_LONGEST_PATH_TAGS = 50_000


@dataclass(frozen=True)
class GoTo:
    target: Point
    heading_rad: float | None = None


@dataclass(frozen=True)
class FollowPath:
    points: tuple[Point, ...]
    speed_px_s: float | None = None

    @property
    def target(self) -> Point:
        return self.points[-1]


@dataclass
class Pursue:
    target: Point
    news: deque[tuple[float, Point]] = field(default_factory=lambda: deque(maxlen=256))
    """The times and places that the reference has not yet been told of."""


@dataclass
class DriveAt:
    speed_px_s: float = 0.0
    turn_rate: float = 0.0
    until: float = -math.inf
    target: None = None


Order = GoTo | FollowPath | Pursue | DriveAt


def require_finite(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not math.isfinite(number):
            raise InputError(f"{name} must be a finite number, and is {number}.")


def checked_points(points: Iterable[Sequence[float]]) -> tuple[Point, ...]:
    try:
        array = np.array(list(islice(points, MOST_PATH_POINTS + 1)), float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.shape[1:] != (2,) or not np.isfinite(array).all():
        raise InputError("A path is a list of one or more points, each of two finite numbers.")
    if len(array) > MOST_PATH_POINTS:
        raise InputError(f"A path may have {MOST_PATH_POINTS:,} points at most.")
    return tuple((x, y) for x, y in array.tolist())


def checked_speed(speed_px_s: float | None) -> float | None:
    if speed_px_s is not None and not speed_px_s > 0:
        raise InputError(f"The speed must be more than 0, and is {speed_px_s}.")
    return speed_px_s


@dataclass(frozen=True)
class OrderTranslator:
    floor: Floor
    arena: Arena
    frame_size: tuple[int, int]
    tolerance_px: float
    speed_px_s: float | None

    def reference_for(self, order: Order) -> Reference:
        """Raises `InputError` if it would leave the field."""
        if isinstance(order, DriveAt):
            return Velocity(self.arena, self._top_speed(self._middle))
        if isinstance(order, FollowPath):
            return self._path(order)
        check_target(order.target, self.arena, self.floor, self.frame_size)
        if isinstance(order, Pursue):
            return Pursuit(self.arena, self._tolerance(order.target), self._top_speed(order.target))
        return self._parking(order)

    def update(self, reference: Reference, order: Order) -> None:
        """Pass on what has come since the reference was made."""
        if isinstance(reference, Velocity) and isinstance(order, DriveAt):
            reference.speed = self.floor.shortest_length(self._middle, order.speed_px_s)
            reference.turn_rate = order.turn_rate
        elif isinstance(reference, Pursuit) and isinstance(order, Pursue):
            while order.news:
                time, point = order.news.popleft()
                reference.note(time, complex(*self.floor.from_image(point)))

    @property
    def _middle(self) -> Point:
        return self.frame_size[0] / 2, self.frame_size[1] / 2

    def _tolerance(self, target: Point) -> float:
        return self.floor.shortest_length(target, self.tolerance_px)

    def _top_speed(self, near: Point, asked_px_s: float | None = None) -> float:
        return self.floor.shortest_length(near, min(self.speed_px_s or math.inf, asked_px_s or math.inf))

    def _parking(self, order: GoTo) -> Parking:
        floor, target, heading = self.floor, order.target, order.heading_rad
        heading = None if heading is None else floor.heading_from_image(target, heading)
        goal = Goal(Route(self.arena, floor.from_image(target)), self._tolerance(target), heading)
        return Parking(goal, self._top_speed(target))

    def _path(self, order: FollowPath) -> Reference:
        for corner in np.min(order.points, axis=0), np.max(order.points, axis=0):
            check_in_picture(corner.tolist(), self.frame_size, "path's corner")
        points = np.array([complex(*self.floor.from_image(point)) for point in order.points])
        if np.abs(np.diff(points)).sum() > _LONGEST_PATH_TAGS * self.arena.tag_side:
            raise InputError(f"The path is too long: over {_LONGEST_PATH_TAGS:,} times the tag's width.")
        curves = smooth_curves(points, self.arena.tag_side)
        place, _ = tightest_place(np.concatenate([points, *(curve.places for curve in curves)]), self.arena)
        name = "({:.0f}, {:.0f})".format(*self.floor.to_image(place))
        check_place(place, self.arena, name, self.floor.to_image, 0, "path's point")
        if not curves:
            return self._parking(GoTo(order.target))
        return Path(
            curves, self.arena, self._tolerance(order.target), self._top_speed(self._middle, order.speed_px_s)
        )
