"""A vehicle that stands though it was told to travel. The filter would wrongly learn that it is slow."""

import math
from collections import deque

from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import Fix

_MOVED_TAGS, _STALLED_TAGS = 0.09, 0.45
_BRAKING_S = 0.15
"""A forecast for just after it was seen to move may only have been late to slow down."""
_FIRM_PERCENT, _FIRM_S = 68, 0.4
"""Twice the probe, which moved it."""
_DELAY_SLACK_S = 0.7


class StallDetector:
    def __init__(self, commands: CommandHistory, tag_side: float) -> None:
        self._commands, self._tag_side = commands, tag_side
        self._forecasts: deque[tuple[float, float]] = deque(maxlen=4096)
        self._forecast_at: float | None = None
        self._place: complex | None = None
        self._owed, self._moved_at, self._delay_s = 0.0, math.inf, 0.0

    def note_forecast(self, now: float, speed: float) -> None:
        """As it was believed at the time, before the sightings of that time could change the model."""
        elapsed_s, self._forecast_at = now - (self._forecast_at or now), now
        if elapsed_s > 0 and speed:
            self._forecasts.append((now, speed * min(elapsed_s, 0.5)))

    def is_stalled(self, fix: Fix, captured_at: float, noise_sigma: float) -> bool:
        """By the model. A longer delay would explain it too."""
        while self._forecasts and self._forecasts[0][0] < captured_at:
            time, distance = self._forecasts.popleft()
            self._owed += distance * (time > self._moved_at + _BRAKING_S)
        least = max(_MOVED_TAGS * self._tag_side, 3 * noise_sigma)
        if self._place is None or abs(fix.place - self._place) > least:
            self._place, self._moved_at, self._owed = fix.place, captured_at, 0.0
            self._delay_s = fix.stamp - captured_at
        return abs(self._owed) > least * _STALLED_TAGS / _MOVED_TAGS

    def has_ignored_commands(self, fix: Fix) -> bool:
        """By the commands alone, and the delay at which it was last seen to move."""
        since, due = self._moved_at + _DELAY_SLACK_S / 2, fix.stamp - self._delay_s - _DELAY_SLACK_S
        return due > since and self._commands.driving_s(since, due, _FIRM_PERCENT) > _FIRM_S

    def forgive(self) -> None:
        self._owed = 0.0
