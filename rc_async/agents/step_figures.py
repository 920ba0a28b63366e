"""A step vehicle's step and turns, as the mean member has them."""

import math

from hal.contracts.vehicle import FORWARD_S, TURN_S, Step
from rc_async.agents.planning import PlanningState
from rc_async.agents.ranking import ranked_steps
from rc_async.policy.contract import Policy, Situation

FORWARD = Step("F")


class StepFigures:
    def __init__(self, state: PlanningState) -> None:
        _, _, self.speed, self._turn_rate, self._bias, self.pull, *_ = state.coefficients.tolist()
        self.step = self.speed * FORWARD_S
        self._state, self._is_reversed = state, self._turn_rate < 0

    def turn_rate(self, clockwise: bool) -> float:
        return float(math.copysign(self._turn_rate, 1 if clockwise else -1) + self._bias)

    def turning_step(self, clockwise: bool) -> Step:
        return Step("R" if clockwise != self._is_reversed else "L")

    def turn_of(self, step: Step) -> float:
        return 0.0 if step == FORWARD else TURN_S * self.turn_rate((step.kind == "R") != self._is_reversed)

    def ranked(self, policy: Policy, aim: complex) -> list[Step]:
        """By the policy, on open floor, because the route and the safety filter see to the edges."""
        heading, x, y = self._state.heading, self._state.place.real, self._state.place.imag
        situation = Situation(
            x=x,
            y=y,
            heading_rad=heading + self.pull * FORWARD_S / 2,
            previous_x=x - self.step * math.cos(heading),
            previous_y=y - self.step * math.sin(heading),
            target=(aim.real, aim.imag),
            field=None,
            step_px=self.step,
            turn_rad=min(max(abs(self._turn_rate) * TURN_S, 0.1), 1.5),
        )
        return ranked_steps(policy, situation, reversed_turns=self._is_reversed)
