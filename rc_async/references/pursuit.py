"""A target that moves, of which only the past places are known."""

import math
from collections import deque

import numpy as np

from rc_async.geometry.arena import Arena
from rc_async.geometry.route import Route
from rc_async.references.contract import Goal, Reference, Setpoint

LAPSE_S = 1.0
"""With no news for this long, the vehicle parks where the target was last."""
_FIT_S = 1.2
_LEAST_FITTED = 5
_SLOWEST_TAGS_S = 0.15
_REPLAN_TAGS = 0.5


class Pursuit(Reference):
    def __init__(self, arena: Arena, tolerance: float, top_speed: float = math.inf) -> None:
        super().__init__(arena, top_speed)
        self.setpoint: Setpoint | None = None
        """While the target moves, and the way to it is open. Otherwise there is a goal."""
        self._tolerance = tolerance
        self._news: deque[tuple[float, complex]] = deque(maxlen=256)
        self._has_lapsed = False
        self._route: Route | None = None

    @property
    def ends_at_goal(self) -> bool:
        return self._has_lapsed

    def note(self, time: float, place: complex) -> None:
        self._news.append((time, place))
        self._has_lapsed = False
        self.goal = self.goal or self._goal_near(place, 0.0)

    def update(self, time: float, place: complex) -> None:
        newest_at, newest = self._news[-1]
        self._has_lapsed = time - newest_at > LAPSE_S
        setpoint = None if self._has_lapsed else self._extrapolated(time)
        if setpoint and abs(setpoint.velocity) > _SLOWEST_TAGS_S * self.arena.tag_side:
            if Route(self.arena, (setpoint.place.real, setpoint.place.imag)).is_open(
                (place.real, place.imag)
            ):
                self.setpoint, self.goal = setpoint, None
                return
            # A way round takes a search, so it is not planned afresh for every move of the target.
            self.setpoint, self.goal = None, self._goal_near(newest, _REPLAN_TAGS * self.arena.tag_side)
        else:
            self.setpoint, self.goal = None, self._goal_near(newest, 0.0)

    def set_arena(self, arena: Arena) -> None:
        super().set_arena(arena)
        self._route = None

    def _extrapolated(self, time: float) -> Setpoint | None:
        """A parabola through the recent places, or a line through a few. None if the news has paused."""
        newest_at = self._news[-1][0]
        recent = [news for news in self._news if news[0] > newest_at - _FIT_S]
        times, places = np.array([at - time for at, _ in recent]), np.array([place for _, place in recent])
        span_s = times[-1] - times[0]
        if span_s < 1e-3 or time - newest_at > 2 * span_s / (len(recent) - 1) + 0.2:
            return None
        powers = np.vander(times, 3 if len(recent) >= _LEAST_FITTED else 2, increasing=True)
        place, velocity, *rest = np.linalg.lstsq(powers, places)[0].tolist()
        return Setpoint(place, velocity, (2 * rest[0] / velocity).imag if rest and velocity else 0.0)

    def _goal_near(self, place: complex, within: float) -> Goal:
        if not self._route or abs(complex(*self._route.target) - place) > within:
            self._route = Route(self.arena, (place.real, place.imag))
        return Goal(self._route, self._tolerance)
