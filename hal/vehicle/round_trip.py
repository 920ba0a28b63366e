"""How long answers take, and so when a command takes effect and how long to wait for its answer."""

import statistics
from collections import deque

_ASSUMED_S = 0.06
_RECENT = 24
"""So many quick answers make up for a slow one."""
_LEAST_SIGMA_S = 0.004
_LEAST_TIMEOUT_S = 0.3
_UNMEASURED_TIMEOUT_S = 1.0
_REPEAT_RANGE_S = (0.03, 0.25)


class RoundTrip:
    """Robust statistics of the recent round trips."""

    def __init__(self, first_sample_s: float | None = None) -> None:
        self.measured = False
        self.add(_ASSUMED_S if first_sample_s is None else first_sample_s)
        self.measured = first_sample_s is not None

    def add(self, sample_s: float) -> None:
        if not self.measured:
            # Two made-up neighbours keep the spread wide until real round trips outnumber them.
            self._samples_s = deque([0.7 * sample_s, 1.4 * sample_s], maxlen=_RECENT)
            self.measured = True
        self._samples_s.append(max(sample_s, 0.0))
        ordered = sorted(self._samples_s)
        tail = len(ordered) // 8
        middle = ordered[tail : len(ordered) - tail]
        self.typical_s = statistics.median(ordered)
        """One late answer must not make the next lost halt wait long for its repeat."""
        self.one_way_s = sum(middle) / len(middle) / 2
        self.sigma_s = max((middle[-1] - middle[0]) / 3, _LEAST_SIGMA_S)
        """Of the moment at which a command takes effect."""
        self.lateness_s = 0.015 + max(2.5 * self.sigma_s, ordered[-1] - 2 * self.one_way_s)
        """How much later than expected a command may take effect."""

    @property
    def timeout_s(self) -> float:
        """An answer later than this is taken as lost."""
        if not self.measured:
            return _UNMEASURED_TIMEOUT_S
        return _LEAST_TIMEOUT_S + self.typical_s + 4 * self.sigma_s

    def repeat_after_s(self, writes: int) -> float:
        """How long to wait for a halt's answer after its nth write. The first few repeats are quick."""
        shortest_s, longest_s = _REPEAT_RANGE_S
        if not self.measured:
            return longest_s
        return min(max(1.5 * self.typical_s, shortest_s) * max(1, writes - 2), longest_s)
