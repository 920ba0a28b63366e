"""Steering a step vehicle whose moves can be cut short."""

import math

from hal.contracts.vehicle import FORWARD_S, TURN_S, Move, Step
from rc_async.agents.contract import TURNING, Goal
from rc_async.agents.planning import Plan, PlanningState
from rc_async.agents.ranking import ranked_steps
from rc_async.policy.contract import Policy, Situation

FORWARD = Step("F")
_AIMING_STEPS = 1.7
"""Nearer than this, a whole step can no longer be made up for."""
_LEAST_PROGRESS = 0.6
_SHORTEST_S = 0.03


class StepFigures:
    """The mean member's step and turns."""

    def __init__(self, state: PlanningState) -> None:
        _, _, self.speed, self._turn_rate, self._bias, self.pull, lag_s, coast_s = state.coefficients.tolist()
        self.overrun_s, self.coast_s = coast_s - lag_s, coast_s
        self.is_reversed = self._turn_rate < 0

    def turn_rate(self, *, clockwise: bool) -> float:
        return math.copysign(self._turn_rate, 1 if clockwise else -1) + self._bias

    def turning_step(self, *, clockwise: bool) -> Step:
        return Step("R" if clockwise != self.is_reversed else "L")

    def turn_of(self, step: Step) -> float:
        return (
            0.0
            if step == FORWARD
            else TURN_S * self.turn_rate(clockwise=(step.kind == "R") != self.is_reversed)
        )


def ranked_by_policy(policy: Policy, state: PlanningState, aim: complex) -> list[Step]:
    """On open floor, because the route and the safety filter see to the edges."""
    figures, (x, y) = StepFigures(state), (state.place.real, state.place.imag)
    situation = Situation(
        x=x,
        y=y,
        heading_rad=state.heading + figures.pull * FORWARD_S / 2,
        previous_x=x - figures.speed * math.cos(state.heading),
        previous_y=y - figures.speed * math.sin(state.heading),
        target=(aim.real, aim.imag),
        field=None,
        step_px=figures.speed * FORWARD_S,
        turn_rad=min(max(abs(figures.turn_of(Step("R"))), 0.1), 1.5),
    )
    return ranked_steps(policy, situation, reversed_turns=figures.is_reversed)


def aim_of(state: PlanningState, goal: Goal) -> tuple[complex, bool]:
    """The point to head for, and whether it is the target."""
    aim = goal.route.aim((state.place.real, state.place.imag)) or goal.route.target
    return complex(*aim), aim == goal.route.target


class StepSteering:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def steer(self, state: PlanningState, goal: Goal) -> Plan | None:
        (aim, is_target), figures, is_settled = (
            aim_of(state, goal),
            StepFigures(state),
            state.track.is_settled,
        )
        if is_target and not is_settled and self._may_have_arrived(state, aim, goal.tolerance):
            return None
        bearing, distance = state.course(aim)
        steps_away = distance / (figures.speed * FORWARD_S)
        if steps_away > (_AIMING_STEPS if is_target else 1):
            step = ranked_by_policy(self._policy, state, aim)[0]
            if (
                math.cos(bearing - figures.turn_of(step)) > _LEAST_PROGRESS
                and (step == FORWARD or not state.must_see_heading)
                and (state.room(1.5 * figures.speed * FORWARD_S, figures.turn_of(step)) > 0)
            ):
                return Plan(step, is_open=True)
        bearing -= figures.pull * min(max(distance / figures.speed, 0), FORWARD_S) / 2
        turn_s = abs(bearing / figures.turn_rate(clockwise=bearing > 0))
        jitter_s, step = math.sqrt(2) * state.link.sigma_s, figures.turning_step(clockwise=bearing > 0)
        if turn_s > (0.8 if state.must_see_heading else 1.25) * TURN_S:
            return self._spin(state, step, TURN_S + jitter_s)
        if turn_s < 0.8 * TURN_S:
            # A turn that is shorter than the link's jitter would do more harm than good.
            if turn_s > max(1.1 * jitter_s, 0.015) and abs(bearing) * distance > goal.tolerance / 8:
                return self._spin(state, step, turn_s)
            step = FORWARD
        ahead = state.seen_from_tag(aim, figures.turn_of(step)).real - state.speed * figures.overrun_s
        return Plan(step, step.duration_s - FORWARD_S + max(ahead / figures.speed, _SHORTEST_S), is_open=True)

    def remaining_s(self, state: PlanningState, goal: Goal, step: Move, elapsed_s: float) -> float:
        """For how much longer the step under way is wanted, by the newest sightings."""
        figures = StepFigures(state)
        ahead = state.seen_from_tag(aim_of(state, goal)[0]).real
        return ahead / max(state.speed, figures.speed / 3) - figures.coast_s

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        """A turn that can go on is left to, since turning back would only undo it."""
        figures, length = StepFigures(state), state.showing_length
        clockwise = state.room(length, 0.8) > state.room(length, -0.8)
        turns = [
            Plan(figures.turning_step(clockwise=way), TURN_S, TURNING) for way in (clockwise, not clockwise)
        ]
        leg = Plan(FORWARD, length / figures.speed)
        if state.room(length) > state.room(0.0) + length / 5:
            return [leg] if shortened else [leg, *turns]
        return [] if shortened else [*turns, leg]

    @staticmethod
    def _may_have_arrived(state: PlanningState, target: complex, tolerance: float) -> bool:
        offset = state.seen_from_tag(target)
        return abs(offset) < tolerance + state.sigmas[0] and offset.real < max(
            tolerance / 6, abs(offset.imag)
        )

    @staticmethod
    def _spin(state: PlanningState, step: Step, duration_s: float) -> Plan | None:
        if not state.must_see_heading:
            return Plan(step, duration_s, TURNING)
        return Plan(FORWARD, length / StepFigures(state).speed) if (length := state.showing_length) else None
