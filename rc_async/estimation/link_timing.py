"""When a command takes effect, judged from how long answers take."""

import math
from collections import deque

_LEAST_SPREAD_S = 0.004
_SLOW_S, _HELD_UP_S = 0.16, 0.13
_ENOUGH_ROUND_TRIPS = 9
_TO_PROVE_STEADY = 24


class LinkTiming:
    def __init__(self, round_trip_s: float) -> None:
        # Two made-up neighbours keep the spread wide until real round trips outnumber them.
        self._round_trips = deque([0.7 * round_trip_s, 1.4 * round_trip_s], maxlen=32)
        self._usually_within_s, self._accepted_s = math.inf, 0.0
        self._worst_test_s, self._good_ones_owed = 0.0, 0
        self.add(round_trip_s)

    def add(self, round_trip_s: float, *, is_test: bool = False) -> None:
        is_held_up = round_trip_s > max(1.5 * self._usually_within_s, 1.2 * self._accepted_s, _HELD_UP_S)
        self._good_ones_owed = _TO_PROVE_STEADY if is_held_up else max(self._good_ones_owed - 1, 0)
        if is_held_up and is_test and not (self._accepted_s or self.needs_measuring):
            self._worst_test_s = max(self._worst_test_s, round_trip_s)
            return  # Moves wait for it to pass, so it says nothing of how they will fare.
        self._round_trips.append(max(round_trip_s, 0.0))
        ordered = sorted(self._round_trips)
        tail = len(ordered) // 8
        middle = ordered[tail : len(ordered) - tail]
        self.one_way_s = sum(middle) / len(middle) / 2
        self.spread_s = max((middle[-1] - middle[0]) / 3, _LEAST_SPREAD_S)
        """The standard deviation of the moment at which a command takes effect."""
        self.slow_round_trip_s = ordered[-1 - len(ordered) // 12]
        is_new = len(ordered) <= _ENOUGH_ROUND_TRIPS
        self._usually_within_s = min(self.slow_round_trip_s, math.inf if is_new else self._usually_within_s)

    def accept_as_usual(self) -> None:
        """The link has become like this for good."""
        self._accepted_s, self._good_ones_owed = max(self._worst_test_s, *self._round_trips), 0

    def note_wait(self, waited_s: float) -> None:
        """A command had to wait this long for the write before it to end."""
        if waited_s > max(self._usually_within_s, self._accepted_s, _HELD_UP_S / 2):
            self._good_ones_owed = _TO_PROVE_STEADY

    @property
    def is_unsteady(self) -> bool:
        """An answer has lately taken far longer than this link's do, so a cut may too."""
        return self._good_ones_owed > 0

    @property
    def needs_measuring(self) -> bool:
        """A slow link may also be very uneven, which a few round trips do not show."""
        return self.slow_round_trip_s > _SLOW_S and len(self._round_trips) < _ENOUGH_ROUND_TRIPS

    @property
    def lateness_s(self) -> float:
        """How much later than expected a command may take effect."""
        return 0.015 + max(2.5 * self.spread_s, self.slow_round_trip_s - 2 * self.one_way_s)
