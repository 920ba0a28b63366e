"""The controller for a step vehicle whose moves can be cut short."""

import math

from hal.contracts.vehicle import FORWARD_S, TURN_S, Step
from rc_async.agents.contract import TURNING
from rc_async.agents.planning import Plan, PlanningState
from rc_async.agents.step_figures import FORWARD, StepFigures
from rc_async.geometry.plane import wrap
from rc_async.policy.contract import Policy
from rc_async.references.contract import Goal, Reference, Setpoint, Velocity
from rc_async.references.path import Path
from rc_async.references.pursuit import Pursuit

_AIMING_STEPS = 1.7
"""Nearer than this, a whole step can no longer be made up for."""
_LEAST_PROGRESS = 0.75
"""The share of a whole step that must be towards the aim."""
_LOOKING_STEPS = 2.2
_SURE_SHARE = 0.6
"""Less sure of its place than this share of the tolerance, it waits for the picture before the last steps."""
_SHORTEST_S, _SHORTEST_TURN_S = 0.03, 0.015
_BY_HAND_S = 0.25


class StepSteering:
    heading_tolerance_rad = math.radians(15)

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        figures, near = StepFigures(state), state.model.tag_side / 4
        match reference:
            case Velocity(speed=speed, turn_rate=turn_rate):
                return self._by_hand(figures, speed, turn_rate)
            case Path(goal=None):
                while not reference.is_last_curve and reference.curve.length - reference.progress < near:
                    reference.turn_corner()
                return self._head_for(state, figures, reference.chord_end(state.place, figures.step), near)
            case Pursuit(setpoint=Setpoint(place, velocity)):
                aim = place + velocity * _BY_HAND_S
                return (
                    self._head_for(state, figures, aim, near) if abs(aim - state.place) > 2 * near else None
                )
        assert reference.goal
        return self._park(state, figures, reference.goal, may_rest=not reference.ends_at_goal)

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        """A turn that can go on is left to, since turning back would only undo it."""
        figures, length = StepFigures(state), state.showing_length
        clockwise = state.room(length, 0.8) > state.room(length, -0.8)
        turns = [Plan(figures.turning_step(way), TURN_S, TURNING) for way in (clockwise, not clockwise)]
        leg = Plan(FORWARD, length / figures.speed)
        if state.room(length) > state.room(0.0) + length / 5:
            return [leg] if shortened else [leg, *turns]
        return [] if shortened else [*turns, leg]

    def _park(self, state: PlanningState, figures: StepFigures, goal: Goal, *, may_rest: bool) -> Plan | None:
        aim, offset = goal.aim(state.place) or goal.place, state.seen_from_tag(goal.place)
        is_settled, is_target = state.track.is_settled, aim == goal.place
        if abs(offset) < 0.7 * goal.tolerance and goal.heading_rad is not None:
            error = wrap(goal.heading_rad - state.heading)
            if abs(error) > self.heading_tolerance_rad / 2 and (
                is_settled or offset.real < goal.tolerance / 6
            ):
                return self._spin(state, figures, error)
        is_there = offset.real < max(goal.tolerance / (3.5 if state.is_still else 6), abs(offset.imag))
        is_within = abs(offset) < 0.75 * goal.tolerance + state.sigmas[0]
        if is_there and is_within and (may_rest or not is_settled):
            return None
        bearing, distance = state.course(aim)
        is_closing = is_target and figures.step < distance < _LOOKING_STEPS * figures.step
        if is_closing and not is_settled and state.sigmas[0] > _SURE_SHARE * goal.tolerance:
            return None
        if distance > figures.step * (_AIMING_STEPS if is_target else 1):
            step = figures.ranked(self._policy, aim)[0]
            turn = figures.turn_of(step)
            gains = math.cos(bearing - turn) > _LEAST_PROGRESS and not (turn and state.must_see_heading)
            if gains and state.room(1.5 * figures.step, turn) > 0:
                return Plan(step, aim=aim)
        return self._head_for(state, figures, aim, goal.tolerance / 8)

    def _head_for(
        self, state: PlanningState, figures: StepFigures, aim: complex, aside: float
    ) -> Plan | None:
        """It turns on the spot until it would pass within `aside` of the aim, and then drives to it."""
        bearing, distance = state.course(aim)
        bearing -= figures.pull * min(max(distance / figures.speed, 0), FORWARD_S) / 2
        turn_s, step = abs(bearing / figures.turn_rate(bearing > 0)), figures.turning_step(bearing > 0)
        if turn_s > (0.8 if state.must_see_heading else 1.25) * TURN_S:
            return self._spin(state, figures, bearing)
        if turn_s < 0.8 * TURN_S:
            # A turn that is shorter than the link's jitter would do more harm than good.
            if turn_s > max(1.5 * state.link.sigma_s, _SHORTEST_TURN_S) and abs(bearing) * distance > aside:
                return self._spin(state, figures, bearing)
            step = FORWARD
        ahead = state.seen_from_tag(aim, figures.turn_of(step)).real
        return Plan(step, step.duration_s - FORWARD_S + max(ahead / figures.speed, _SHORTEST_S), aim=aim)

    @staticmethod
    def _spin(state: PlanningState, figures: StepFigures, angle: float) -> Plan | None:
        if state.must_see_heading:
            return Plan(FORWARD, length / figures.speed) if (length := state.showing_length) else None
        turn_s = min(abs(angle / figures.turn_rate(angle > 0)), TURN_S + math.sqrt(2) * state.link.sigma_s)
        return Plan(figures.turning_step(angle > 0), turn_s, TURNING)

    @staticmethod
    def _by_hand(figures: StepFigures, speed: float, turn_rate: float) -> Plan | None:
        """It has one speed and cannot reverse, so only the signs count."""
        if not turn_rate:
            return Plan(FORWARD, 2 * _BY_HAND_S) if speed > 0 else None
        step: Step = figures.turning_step(turn_rate > 0)
        return Plan(step, TURN_S + _BY_HAND_S) if speed > 0 else Plan(step, TURN_S, TURNING)
