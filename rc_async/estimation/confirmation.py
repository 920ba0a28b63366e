"""Which of the vehicle's motion the sightings have confirmed. Without headings, only travel shows a turn."""

from collections import deque


class Confirmation:
    def __init__(self) -> None:
        self._odometer = 0.0
        self._headings: deque[tuple[float, float]] = deque()

    @property
    def unconfirmed_headings(self) -> tuple[float, float]:
        """The least and the greatest heading since the one that was last shown."""
        headings = [heading for _, heading in self._headings]
        return min(headings), max(headings)

    def note(self, heading_rad: float, travelled: float, telling_travel: float, *, is_measured: bool) -> None:
        """`telling_travel` is how far it must go for the sightings to show which way."""
        self._odometer += travelled
        headings = self._headings
        if not headings or abs(heading_rad - headings[-1][1]) > 0.01:
            headings.append((self._odometer, heading_rad))
        while len(headings) > 1 and (is_measured or headings[1][0] < self._odometer - telling_travel):
            headings.popleft()
