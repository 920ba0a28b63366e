"""A second tag, or anything else that the detector keeps taking for the vehicle."""

from collections import deque

from rc_async.estimation.contract import Fix

_MEMORY_S = 1.5


class ClutterFilter:
    """A place counts as clutter while it keeps showing between sightings of the vehicle elsewhere."""

    def __init__(self) -> None:
        self._suspects: deque[Fix] = deque(maxlen=8)
        self._clutter: deque[Fix] = deque(maxlen=24)

    def rejects(self, fix: Fix, radius: float) -> bool:
        near = sum(
            fix.at - old.at < _MEMORY_S and abs(fix.place - old.place) < radius for old in self._clutter
        )
        if near > 1:
            self.suspect(fix)
        return near > 1

    def suspect(self, fix: Fix) -> None:
        self._suspects.append(fix)

    def note_vehicle(self) -> None:
        """The vehicle has been seen where it was expected, so the suspects were something else."""
        self._clutter += self._suspects
        self._suspects.clear()

    def acquit(self) -> None:
        """The suspects have turned out to be the vehicle."""
        self._suspects.clear()
