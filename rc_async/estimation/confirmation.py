"""Which of the vehicle's motion the sightings have confirmed. Without headings, only travel shows a turn."""

import math

_MOST_HEADINGS = 5
_LEAST_TURN_RAD = 0.03
_CONTRADICTING = 5.0


class Confirmation:
    def __init__(self) -> None:
        self.is_contradicted = False
        """The vehicle has been seen to travel another way than it is believed to face."""
        self._travel = 0j
        self._headings: list[float] = []
        self._before_travel = 0

    @property
    def unconfirmed_headings(self) -> list[float]:
        """A few of the headings that it was to pass through since the one that was last shown, in order."""
        return self._headings[:: max(math.ceil(len(self._headings) / _MOST_HEADINGS), 1)]

    def note_measured(self) -> None:
        self._headings.clear()

    def note(self, heading_rad: float, travel: complex, telling_travel: float) -> None:
        """`travel` is what was seen since the last call, along and across the way that was expected."""
        if not self._travel:
            self._before_travel = len(self._headings)
        if not self._headings or abs(heading_rad - self._headings[-1]) > _LEAST_TURN_RAD:
            self._headings.append(heading_rad)
        self._travel += travel
        if self._travel.real - abs(self._travel.imag) > telling_travel:
            self._travel, self._headings = 0j, self._headings[self._before_travel :]
        self.is_contradicted |= abs(self._travel) > _CONTRADICTING * telling_travel
