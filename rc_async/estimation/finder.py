"""From nothing known to a first measurement: see the vehicle at rest, then see it leave."""

import math
from collections import deque

from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.probe import Departure, Probe
from rc_async.estimation.rest import RestingPlace, resting_places
from rc_async.estimation.timeline import AHEAD, Run, Timeline

_SETTLING_S = 0.3
_RECENT_FIXES = 16


class Finder:
    def __init__(
        self, timeline: Timeline, wait_s: float = LONGEST_DELAY_S, not_before: float = -math.inf
    ) -> None:
        """Fixes count once they are `wait_s` younger than the last move, since they may be that late."""
        self.places: list[RestingPlace] = []
        """Where the vehicle may stand. Empty until it is seen at rest, and during a probe."""
        self.probe: Probe | None = None
        self.before_probe = timeline.last
        self.failed_probes: list[Probe] = []
        self._timeline = timeline
        self._wait_s = wait_s
        self._not_before = not_before
        self._recent: deque[Fix] = deque(maxlen=_RECENT_FIXES)
        self._last_move: Run | None = timeline.last_move

    @property
    def is_ready(self) -> bool:
        """A forward move sent now would be a probe."""
        return bool(self.places) and self._last_move is self._timeline.last_move

    def observe(self, fix: Fix) -> Departure | None:
        if self._last_move is not self._timeline.last_move:
            self._note_move()
        if self.probe:
            if departure := self.probe.observe(fix):
                return departure
            if self.probe.has_failed:
                self.failed_probes.append(self.probe)
                self._recent.extend(self.probe.fixes[-3:])
                self._wait_s, self.probe, self.before_probe = 0.0, None, self._timeline.last
        elif (
            fix.stamp > self._timeline.still_since + self._wait_s + _SETTLING_S and fix.at > self._not_before
        ):
            self._recent.append(fix)
            self.places = resting_places(self._recent)
            if self.places and self.failed_probes and self.failed_probes[-1].was_missed(self.places):
                self.failed_probes.clear()
        return None

    def _note_move(self) -> None:
        if not self.probe:
            while (move := self.before_probe.next) and not move.is_move:
                self.before_probe = move
            if move and self.places and move.phases[0].gait == AHEAD:
                self.probe = Probe(move, self.places)
            else:
                self.before_probe = self._timeline.last
            self._wait_s = LONGEST_DELAY_S
        self.places = []
        self._recent.clear()
        self._last_move = self._timeline.last_move
