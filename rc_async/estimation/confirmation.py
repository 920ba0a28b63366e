"""Which of the vehicle's motion the sightings have confirmed. Without headings, only travel shows a turn."""

import math
from collections import deque

_MOST_HEADINGS = 5


class Confirmation:
    def __init__(self) -> None:
        self._odometer = 0.0
        self._headings: deque[tuple[float, float]] = deque()

    @property
    def unconfirmed_headings(self) -> list[float]:
        """A few of the headings that it was to pass through since the one that was last shown, in order."""
        headings = [heading for _, heading in self._headings]
        return headings[:-1][:: math.ceil(len(headings) / _MOST_HEADINGS)]

    def note(self, heading_rad: float, travelled: float, telling_travel: float, *, is_measured: bool) -> None:
        """`telling_travel` is how far it must go for the sightings to show which way."""
        self._odometer += travelled
        headings = self._headings
        if not headings or abs(heading_rad - headings[-1][1]) > 0.01:
            headings.append((self._odometer, heading_rad))
        while len(headings) > 1 and (is_measured or headings[1][0] < self._odometer - telling_travel):
            headings.popleft()
