"""A link's round trips, and for how long it will last."""

import math

from hal.vehicle.round_trip import RoundTrip

_LEAST_PROOF_S = 10.0


class LinkTiming(RoundTrip):
    def __init__(self, round_trip_s: float) -> None:
        super().__init__(round_trip_s)
        self._up_at: float | None = None
        self._lifetime_s = math.inf

    def note_connection(self, at: float, *, is_up: bool) -> None:
        if is_up:
            self._up_at = at
        elif self._up_at is not None:
            self._lifetime_s, self._up_at = at - self._up_at, None

    def dependable_for_s(self, now: float) -> float:
        """A link that dropped is expected to drop again at a like age, until it has long outlived that."""
        age_s = 0.0 if self._up_at is None else now - self._up_at
        if age_s > max(2 * self._lifetime_s, _LEAST_PROOF_S):
            return math.inf
        return max(0.8 * self._lifetime_s - age_s, 0.0)
