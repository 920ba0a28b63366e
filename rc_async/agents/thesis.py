"""The thesis's wait, naive and Kalman agents. They take whole steps, and have no safety filter."""

import math
from collections import deque

from hal.contracts.vehicle import Step
from rc_async.agents.contract import CHECKING, DRIVING, STUCK, WAITING, Arrival, Decision
from rc_async.agents.probing import check_probes
from rc_async.agents.ranking import ranked_steps
from rc_async.errors import TripFailed
from rc_async.estimation.thesis import NewestSighting
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.route import Route
from rc_async.policy.contract import Policy, Situation
from rc_async.references.contract import Reference

THESIS_STEP_PX = 51.9
THESIS_TURN_DEG = 29.8
MOST_STEPS = 200
_FRAME_ALLOWANCE_S = 0.08
_LEAST_BASELINE_PX = 5.0
STUCK_STEPS = 7
_OUTSET_PX = 12.0
"""The thesis's field is the whole picture. Ours, grown by this much, still keeps the tag in view."""


class ThesisAgent:
    """Its estimator makes it the naive or the Kalman agent, and `waits` makes it the wait agent."""

    tolerance_px = 30.0

    def __init__(
        self, estimator: NewestSighting, policy: Policy, step_px: float, turn_deg: float, *, waits: bool
    ) -> None:
        """A negative turn is for swapped motors."""
        self._estimator = estimator
        self._policy = policy
        self._step_px, self._turn_deg = step_px, turn_deg
        self._waits = waits
        self._previous: Estimate | None = None
        self._heading_rad: float | None = None
        self._route: Route | None = None
        self._steps = 0
        self._stood: deque[Estimate] = deque(maxlen=STUCK_STEPS)
        self._has_passed = False

    def decide(self, now: float, reference: Reference) -> Decision:
        goal = reference.goal
        assert goal
        estimator, commands, (route, tolerance) = self._estimator, self._estimator.commands, goal[:2]
        if route is not self._route:
            self._route, self._steps, self._has_passed = route, 0, False
        # Two in a row, so that one false sighting is no arrival.
        self._has_passed |= (
            sum(math.dist((f.x, f.y), route.target) <= tolerance for f in estimator.recent) == 2
        )
        if commands.last.awaited:
            return Decision(DRIVING)
        seen_at = commands.still_since + (estimator.delay_s or 0.0) + _FRAME_ALLOWANCE_S
        if self._has_passed:
            if now < seen_at:
                return Decision(CHECKING, review_at=seen_at)
            return Decision(
                "Arrived", arrival=Arrival((estimator.recent[-1].x, estimator.recent[-1].y), tolerance)
            )
        if estimator.delay_s is None:
            check_probes(estimator.initialiser)
            if not estimator.initialiser.resting:
                return Decision("Measuring the delay")
        present = estimator.estimate(now)
        assert present
        may_be_there = math.dist(present[:2], route.target) <= tolerance
        if (self._waits or may_be_there) and now < seen_at:
            return Decision(WAITING, review_at=seen_at)
        if self._steps == MOST_STEPS:
            raise TripFailed(f"The target was not reached in {MOST_STEPS} steps.")
        self._steps += 1
        self._stood.append(present)
        if len(self._stood) == STUCK_STEPS and all(
            math.dist(place[:2], present[:2]) < _LEAST_BASELINE_PX for place in self._stood
        ):
            self._stood.clear()
            raise TripFailed(STUCK)
        return Decision(DRIVING, self._choose(present, route))

    def _choose(self, present: Estimate, route: Route) -> Step:
        previous, self._previous = self._previous or present, present
        if math.dist(present[:2], previous[:2]) > _LEAST_BASELINE_PX:
            self._heading_rad = math.atan2(present.y - previous.y, present.x - previous.x)
        if self._heading_rad is None:
            return Step("F")
        left, top, right, bottom = route.arena.bounds
        situation = Situation(
            x=present.x,
            y=present.y,
            heading_rad=self._heading_rad,
            previous_x=previous.x,
            previous_y=previous.y,
            target=route.target,
            field=(left - _OUTSET_PX, top - _OUTSET_PX, right + _OUTSET_PX, bottom + _OUTSET_PX),
            step_px=self._step_px,
            turn_rad=math.radians(abs(self._turn_deg)),
        )
        return ranked_steps(self._policy, situation, reversed_turns=self._turn_deg < 0)[0]
