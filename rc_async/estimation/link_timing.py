"""When a command takes effect, judged from how long answers take, and for how long the link will last."""

import math
from collections import deque

_LEAST_SIGMA_S = 0.004
_RECENT = 24
"""So many quick answers make up for a slow one."""
_LEAST_PROOF_S = 10.0


class LinkTiming:
    def __init__(self, round_trip_s: float) -> None:
        # Two made-up neighbours keep the spread wide until real round trips outnumber them.
        self._round_trips = deque([0.7 * round_trip_s, 1.4 * round_trip_s], maxlen=_RECENT)
        self._up_at: float | None = None
        self._lifetime_s = math.inf
        self.add(round_trip_s)

    def add(self, round_trip_s: float) -> None:
        self._round_trips.append(max(round_trip_s, 0.0))
        ordered = sorted(self._round_trips)
        tail = len(ordered) // 8
        middle = ordered[tail : len(ordered) - tail]
        self.one_way_s = sum(middle) / len(middle) / 2
        self.sigma_s = max((middle[-1] - middle[0]) / 3, _LEAST_SIGMA_S)
        """Of the moment at which a command takes effect."""
        self.lateness_s = 0.015 + max(2.5 * self.sigma_s, ordered[-1] - 2 * self.one_way_s)
        """How much later than expected a command may take effect."""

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
