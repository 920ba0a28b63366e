"""A vehicle that stands though it was foretold to travel. The filter would learn from that that it is slow."""

from collections import deque

_MOVED_TAGS, _STALLED_TAGS = 0.1, 0.45
_BRAKING_S = 0.15
"""A forecast for just after it was seen to move may only have been late to slow down."""


class StallDetector:
    def __init__(self, tag_side: float) -> None:
        self._tag_side = tag_side
        self._forecasts: deque[tuple[float, float]] = deque(maxlen=4096)
        self._forecast_at: float | None = None
        self._place: complex | None = None
        self._owed = self._moved_at = 0.0

    def note_forecast(self, now: float, speed: float) -> None:
        """As it was believed at the time, before the sightings of that time could change the model."""
        elapsed_s, self._forecast_at = now - (self._forecast_at or now), now
        if elapsed_s > 0 and speed:
            self._forecasts.append((now, speed * min(elapsed_s, 0.5)))

    def is_stalled(self, place: complex, captured_at: float, noise_sigma: float) -> bool:
        while self._forecasts and self._forecasts[0][0] < captured_at:
            time, distance = self._forecasts.popleft()
            self._owed += distance * (time > self._moved_at + _BRAKING_S)
        least = max(_MOVED_TAGS * self._tag_side, 3 * noise_sigma)
        if self._place is None or abs(place - self._place) > least:
            self._place, self._moved_at, self._owed = place, captured_at, 0.0
        return abs(self._owed) > least * _STALLED_TAGS / _MOVED_TAGS

    def forget(self) -> None:
        self._place = None
