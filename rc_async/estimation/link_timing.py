"""When a command takes effect, judged from how long answers take."""

from collections import deque

from rc_async.estimation.steadiness import Steadiness

_LEAST_SPREAD_S = 0.004
_SLOW_S = 0.16
_ENOUGH_ROUND_TRIPS = 9


class LinkTiming:
    def __init__(self, round_trip_s: float) -> None:
        # Two made-up neighbours keep the spread wide until real round trips outnumber them.
        self._round_trips = deque([0.7 * round_trip_s, 1.4 * round_trip_s], maxlen=32)
        self.steadiness = Steadiness()
        self.add(round_trip_s)

    def add(self, round_trip_s: float, *, is_test: bool = False) -> None:
        """A test is a halt sent at rest."""
        steadiness = self.steadiness
        if steadiness.note_round_trip(round_trip_s, may_set_aside=is_test and not self.needs_measuring):
            return
        self._round_trips.append(max(round_trip_s, 0.0))
        ordered = sorted(self._round_trips)
        tail = len(ordered) // 8
        middle = ordered[tail : len(ordered) - tail]
        self.one_way_s = sum(middle) / len(middle) / 2
        self.spread_s = max((middle[-1] - middle[0]) / 3, _LEAST_SPREAD_S)
        """The standard deviation of the moment at which a command takes effect."""
        self.slow_round_trip_s = ordered[-1 - len(ordered) // 12]
        best_s = steadiness.usually_within_s if len(ordered) > _ENOUGH_ROUND_TRIPS else self.slow_round_trip_s
        steadiness.usually_within_s = min(self.slow_round_trip_s, best_s)

    def accept_as_usual(self) -> None:
        self.steadiness.accept(max(self._round_trips))

    @property
    def needs_measuring(self) -> bool:
        """A slow link may also be very uneven, which a few round trips do not show."""
        return self.slow_round_trip_s > _SLOW_S and len(self._round_trips) < _ENOUGH_ROUND_TRIPS

    @property
    def lateness_s(self) -> float:
        """How much later than expected a command may take effect."""
        return 0.015 + max(2.5 * self.spread_s, self.slow_round_trip_s - 2 * self.one_way_s)
