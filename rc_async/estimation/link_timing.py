"""A link's round trips, and for how long it will last."""

import math
from collections import deque

from hal.vehicle.round_trip import RoundTrip

_LEAST_PROOF_S = 10.0
_DOUBT_S = 0.3
"""Reconnecting takes a varying time, which comes off the link's life."""


class LinkTiming(RoundTrip):
    def __init__(self, round_trip_s: float) -> None:
        super().__init__(round_trip_s)
        self._up_at: float | None = None
        self._lifetimes_s = deque([math.inf], maxlen=2)

    def note_connection(self, at: float, *, is_up: bool) -> None:
        if is_up:
            self._up_at = at
        elif self._up_at is not None:
            self._lifetimes_s.append(at - self._up_at)
            self._up_at = None

    def dependable_for_s(self, now: float) -> float:
        """A link that dropped is expected to drop again at a like age, until it has long outlived that."""
        age_s = 0.0 if self._up_at is None else now - self._up_at
        if age_s > max(2 * self._lifetimes_s[-1], _LEAST_PROOF_S):
            return math.inf
        return max(0.9 * min(self._lifetimes_s) - _DOUBT_S - age_s, 0.0)
