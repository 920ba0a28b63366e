"""A path to follow without stopping, and how far along it the vehicle has come."""

import math

import numpy as np

from rc_async.geometry.arena import Arena
from rc_async.geometry.plane import Point
from rc_async.geometry.route import Route
from rc_async.references.contract import Goal, Reference
from rc_async.references.curves import Curve, Places

_SEARCH_TAGS = 1.5
"""Progress is sought only this far ahead, so a path may cross itself."""
_JOINED_TAGS, _STRAYED_TAGS = 0.4, 1.6
_CHORD_ERROR_TAGS = 0.12
_CHECKED_AT_ONCE = 1000
_MOST_SHOWN = 600


class Path(Reference):
    def __init__(
        self, curves: list[Curve], arena: Arena, tolerance: float, top_speed: float = math.inf
    ) -> None:
        super().__init__(arena, top_speed)
        self._curves, self._tolerance = curves, tolerance
        self._later_lengths = np.cumsum([0.0, *(curve.length for curve in curves[:0:-1])])[::-1]
        self._leg, self._index, self._is_finishing = 0, 0, False
        self.goal = self._goal_at(curves[0].places[0])

    @property
    def ends_at_goal(self) -> bool:
        return self._is_finishing

    @property
    def curve(self) -> Curve:
        return self._curves[self._leg]

    @property
    def progress(self) -> float:
        """Along the present curve."""
        return self._index * self.curve.spacing

    @property
    def is_last_curve(self) -> bool:
        return self._leg == len(self._curves) - 1

    def update(self, time: float, place: complex) -> None:
        if self._is_finishing:
            return
        tag_side, curve = self.arena.tag_side, self.curve
        if self.goal:
            if abs(place - self.goal.place) > max(_JOINED_TAGS * tag_side, self._tolerance):
                return
            self.goal = None
        window = curve.places[self._index : curve.index_at(self.progress + _SEARCH_TAGS * tag_side) + 1]
        self._index += int(np.abs(window - place).argmin())
        if abs(curve.places[self._index] - place) > _STRAYED_TAGS * tag_side:
            self.goal = self._goal_at(curve.places[self._index])
        elif self.is_last_curve and curve.length - self.progress < _JOINED_TAGS * tag_side:
            self.goal, self._is_finishing = self._goal_at(curve.places[-1]), True

    def turn_corner(self) -> None:
        """The controller has finished this curve, which is not the last."""
        self._leg, self._index = self._leg + 1, 0

    def chord_end(self, place: complex, longest: float) -> complex:
        """The furthest point ahead to which a straight line keeps close to the curve."""
        tag_side = self.arena.tag_side
        ahead = self.curve.places[self._index : self.curve.index_at(self.progress + longest) + 1]
        offsets = ahead - ahead[0] + 1e-9
        errors = np.tril(np.abs((offsets / (offsets / np.abs(offsets))[:, None]).imag)).max(axis=1)
        is_too_near = np.abs(offsets) < max(_JOINED_TAGS * tag_side, 2 * abs(place - ahead[0]))
        return complex(ahead[np.nonzero((errors < _CHORD_ERROR_TAGS * tag_side) | is_too_near)[0][-1]])

    def to_go(self, place: complex) -> float | None:
        rest = (
            0.0 if self._is_finishing else self.curve.length - self.progress + self._later_lengths[self._leg]
        )
        return rest + (self.goal.route.to_go((place.real, place.imag)) if self.goal else 0.0)

    def way(self, place: complex) -> list[Point]:
        rest = np.concatenate(
            [self.curve.places[self._index :], *(c.places for c in self._curves[self._leg + 1 :])]
        )
        shown = [*rest[:: max(len(rest) // _MOST_SHOWN, 2)].tolist(), complex(rest[-1])]
        return super().way(place) + (
            [] if self._is_finishing else [(point.real, point.imag) for point in shown]
        )

    def _goal_at(self, place: complex) -> Goal:
        return Goal(Route(self.arena, (float(place.real), float(place.imag))), self._tolerance)


def tightest_place(places: Places, arena: Arena) -> tuple[Point, float]:
    """Where these come nearest to being forbidden, and the clearance there."""
    parts = np.array_split(places, math.ceil(len(places) / _CHECKED_AT_ONCE))
    clearances = np.concatenate([arena.clearance(part.real, part.imag) for part in parts])
    worst = complex(places[clearances.argmin()])
    return (worst.real, worst.imag), float(clearances.min())
