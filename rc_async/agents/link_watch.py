"""A step that must be cut is only as safe as the link is prompt, so the link is tested before one."""

import math

from hal.contracts.vehicle import FORWARD_S, Halt
from rc_async.agents.contract import Decision
from rc_async.agents.outlook import Plan
from rc_async.errors import TripFailed
from rc_async.estimation.timeline import Timeline

_TEST_EVERY_S = 0.1
_HELD_UP_S = 0.6
"""A slow write of the move, and then another of its cut."""
_LIKELY_ENOUGH_S = 0.35
"""What is safe this long at the guard's worst speed is safe for a held-up cut at the usual one."""
_WORTH_DRIVING_S = 0.15
_MOST_PATIENCE_S = 12.0
_LONGEST_WRITE_S = 1.0
"""A command that has waited longer was dropped."""


class LinkWatch:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._commanded_at = -math.inf
        self._waiting_since = math.inf

    def note_wait(self) -> None:
        """A move that is cut is never answered, so its slow write shows only in holding the cut back."""
        if (waited_s := self._timeline.last.sent_at - self._commanded_at) < _LONGEST_WRITE_S:
            self._timeline.link.steadiness.note_wait(waited_s)

    def note_decision(self, now: float, decision: Decision) -> None:
        self._commanded_at = now if decision.command else -math.inf
        if self._timeline.link.steadiness.is_steady:
            self._waiting_since = math.inf

    def stoppable(self, now: float, plan: Plan, safe_s: float) -> Plan | None:
        """As much of the step as is safe even if its cut is held up. None to wait for a steadier link."""
        if safe_s == math.inf:
            return plan
        latest_s, turn_s = safe_s - _HELD_UP_S, plan.move.duration_s - FORWARD_S
        if latest_s > min(plan.replace_after_s, turn_s + _WORTH_DRIVING_S):
            return plan._replace(replace_after_s=min(plan.replace_after_s, latest_s), is_open=False)
        self._waiting_since = min(self._waiting_since, now)
        if now < self._waiting_since + _MOST_PATIENCE_S:
            return None
        link = self._timeline.link
        if not link.steadiness.holds_commands:
            link.accept_as_usual()
        elif safe_s < _LIKELY_ENOUGH_S and self._timeline.last_move:
            self._waiting_since = math.inf
            raise TripFailed("The link is too slow to stop the vehicle in time, this near an edge or a zone.")
        return plan

    def test(self, now: float, doing: str) -> Decision:
        """A halt changes nothing at rest, and its answer shows how the link is."""
        last = self._timeline.last
        if now < last.sent_at + _TEST_EVERY_S and not last.awaited:
            return Decision(doing, review_at=last.sent_at + _TEST_EVERY_S)
        return Decision(doing, Halt(), now + _TEST_EVERY_S)
