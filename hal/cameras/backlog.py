"""Which of the frames that wait a reader should take next."""

from collections import deque
from typing import Generic, TypeVar

_Item = TypeVar("_Item")

LONGEST_WAIT_S = 0.25
"""Unless it is the newest, a frame that has waited longer is skipped."""
_RATE_WINDOW = 64
"""Frames. It spans several bursts."""


class Backlog(Generic[_Item]):
    """A reader that is faster than the camera gets a burst in order. A slower one gets the newest frame."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[_Item, float]] = deque(maxlen=_RATE_WINDOW)
        self._arrivals: deque[float] = deque(maxlen=_RATE_WINDOW)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, item: _Item, now: float) -> None:
        self._waiting.append((item, now))
        self._arrivals.append(now)
        while now - self._waiting[0][1] > LONGEST_WAIT_S:
            self._waiting.popleft()

    def take(self, now: float, work_s: float) -> tuple[_Item, float]:
        """A frame and its arrival time, for a reader that spends `work_s` on each."""
        while len(self._waiting) > 1 and not self._can_clear(now, work_s):
            self._waiting.popleft()
        return self._waiting.popleft()

    def _can_clear(self, now: float, work_s: float) -> bool:
        period_s = (self._arrivals[-1] - self._arrivals[0]) / (len(self._arrivals) - 1)
        waits_s = (now + place * work_s - at for place, (_, at) in enumerate(self._waiting))
        return work_s < period_s and max(waits_s) <= LONGEST_WAIT_S
