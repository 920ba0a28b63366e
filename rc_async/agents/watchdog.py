"""Ends a trip that gets no nearer, and names what held it up."""

import enum
import math
from collections import defaultdict

from rc_async.errors import NoProgress

_PATIENCE_S, _PATIENCE_LOOKS = 70.0, 20
_LONGEST_TURN_S = 2.0
"""Between decisions. A longer gap is a pause that the user or a device made."""


class Hindrance(enum.Enum):
    LINK = "The link to the vehicle is too slow, or drops too often."
    PICTURE = "The picture keeps disagreeing with the commands. It is too uneven, or shows something else."
    ROOM = "The vehicle has too little room between the edges and the keep-out zones."
    VEHICLE = "The vehicle does not move as it is told. Check its wheels and its battery."


class ProgressWatchdog:
    def __init__(self, now: float) -> None:
        self.hindrance = Hindrance.VEHICLE
        """What the present time is put down to."""
        self._nearest, self._at = math.inf, now
        self._lost_s: defaultdict[Hindrance, float] = defaultdict(float)

    def note_distance(self, to_go: float | None, least_gain: float) -> None:
        if to_go is None or to_go < self._nearest - min(least_gain, to_go / 2):
            self._nearest = math.inf if to_go is None else to_go
            self._lost_s.clear()

    def check(self, now: float, look_s: float) -> None:
        """`look_s` is how long it takes to make one correction and see it."""
        self._lost_s[self.hindrance] += min(now - self._at, _LONGEST_TURN_S)
        self._at, lost_s = now, sum(self._lost_s.values())
        if lost_s > _PATIENCE_S + _PATIENCE_LOOKS * look_s:
            cause = max(self._lost_s, key=self._lost_s.__getitem__)
            raise NoProgress(f"The vehicle has come no nearer for {lost_s:.0f} s. {cause.value}")
