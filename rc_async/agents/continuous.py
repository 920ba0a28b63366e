"""The controller for a vehicle whose wheels take any power."""

import cmath
import math

import numpy as np

from rc_async.agents.manoeuvres import ACCELERATION_TAGS_S2, Manoeuvres
from rc_async.agents.planning import Plan, PlanningState
from rc_async.geometry.plane import wrap
from rc_async.motion.differential import DifferentialModel
from rc_async.references.contract import Goal, Reference, Setpoint, Velocity
from rc_async.references.path import Path
from rc_async.references.pursuit import Pursuit

HEADING_TOLERANCE_RAD = math.radians(3)
_ARC_RAD = 0.5
"""A smaller turn is made on the way, and a larger one on the spot."""
_BACKING_TAGS = 1.5
"""Nearer than this, it may reverse to the target."""
_APPROACH_DELAYS = 0.4
"""It takes this many delays over the last stretch, so that less of that is unseen when it stops."""
_SHUNT_TAGS = 1.3
_NAVIGATION_GAIN = 3.5
"""As in proportional navigation: above 3, the error is gone before the range is."""
_TRACKING_RAD_S, _DAMPING = 4.0, 0.85
"""The natural frequency of the steering on a path. The motors' lag and the commands' rate limit it."""
_SIDEWAYS_TAGS_S2 = 3.0
_UNSEEN_ERROR_TAGS = 0.2
"""On a path it goes no faster than keeps the heading's error, over the unseen distance, within this."""
_CATCHING_UP_PER_S = 1.6


class ContinuousSteering:
    heading_tolerance_rad = HEADING_TOLERANCE_RAD

    def __init__(self, model: DifferentialModel) -> None:
        self._model = model
        self._has_timed_turn = self._is_under_way = False
        """It has begun a correction or an approach, and not yet sent the command that ends it."""

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        moves = Manoeuvres(self._model, state, reference.top_speed)
        match reference:
            case Velocity(speed=speed, turn_rate=turn_rate):
                return moves.at_velocity(speed, turn_rate) if speed or turn_rate else None
            case Path(goal=None):
                plan = self._follow(state, moves, reference)
            case Pursuit(setpoint=Setpoint() as setpoint):
                plan = self._chase(state, moves, setpoint)
            case _:
                assert reference.goal
                plan = self._park(state, moves, reference.goal, may_rest=not reference.ends_at_goal)
        if plan:
            self._is_under_way = plan.duration_s == math.inf or moves.is_turn(plan)
            self._has_timed_turn = moves.is_turn(plan) and plan.duration_s < math.inf
        return plan

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return [Manoeuvres(self._model, state).towards_room(state.showing_length)]

    def _park(self, state: PlanningState, moves: Manoeuvres, goal: Goal, *, may_rest: bool) -> Plan | None:
        aim, offset = goal.aim(state.place) or goal.place, state.tag_offset
        is_target, tag_side, (stop, stop_heading) = aim == goal.place, self._model.tag_side, state.stop
        if is_target and goal.heading_rad is not None:
            # The axle is parked, so that the last turn brings the tag onto the target.
            aim, offset = aim - offset * cmath.rect(1, goal.heading_rad), 0j
        to_aim = (aim - stop) * cmath.rect(1, -stop_heading) + state.tag_offset - offset
        if is_target and abs(to_aim) < self._near_enough(state, goal, may_rest=may_rest):
            return None if goal.heading_rad is None else self._face(state, moves, goal.heading_rad)
        bearing, distance = state.course(aim, offset)
        is_near = abs(distance) < _BACKING_TAGS * tag_side
        if is_target and is_near:
            bearing, distance = min(
                (bearing, distance), state.course(aim, offset, backward=True), key=lambda c: abs(c[0])
            )
        if is_near and moves.is_slow:
            if self._has_timed_turn and not state.is_still:
                return None
            if abs(to_aim.imag) > goal.tolerance / 4 and abs(bearing - (stop_heading - state.heading)) > 0.04:
                return moves.turn(bearing)
        elif not is_near and abs(bearing) > _ARC_RAD:
            return moves.clear_for_turn() or moves.turn(bearing)
        to_go = abs(distance) + (0.0 if is_target else tag_side)
        approach_speed = moves.slowest + to_go / (moves.response_s + _APPROACH_DELAYS * state.unseen_s)
        speed = min(moves.speed_to_stop_in(to_go), approach_speed) * max(
            1 - 0.6 * (bearing / _ARC_RAD) ** 2, 0
        )
        speed = max(speed, moves.slowest)
        turn_rate = (
            moves.agility
            * min(max(_NAVIGATION_GAIN * speed / (to_go + 1e-6), _TRACKING_RAD_S), 7.0)
            * (bearing - 0.05 * state.turn_rate)
        )
        if is_near:
            turn_rate = min(max(turn_rate, -speed / tag_side), speed / tag_side)
        ahead = (state.seen_from_tag(aim) + state.tag_offset - offset).real if is_target else math.inf
        return moves.advance(math.copysign(speed, distance), turn_rate, ahead)

    def _near_enough(self, state: PlanningState, goal: Goal, *, may_rest: bool) -> float:
        """It corrects a miss that has been seen, or that the estimate is sure of."""
        if self._is_under_way and goal.heading_rad is None:
            return goal.tolerance / 6
        if state.track.is_settled and not may_rest:
            return 0.0 if goal.heading_rad is None else goal.tolerance / 2
        return (
            goal.tolerance / 2 + 2 * state.sigmas[0]
            if not (self._is_under_way and self._is_approaching(state))
            else goal.tolerance / 6
        )

    @staticmethod
    def _is_approaching(state: PlanningState) -> bool:
        return abs(state.speed) > state.model.tag_side / 4

    def _face(self, state: PlanningState, moves: Manoeuvres, heading_rad: float) -> Plan | None:
        error, sigma = wrap(heading_rad - state.stop[1]), state.sigmas[1]
        if not state.track.is_settled:
            is_worthwhile = abs(error) > max(2 * sigma, HEADING_TOLERANCE_RAD) or (
                moves.is_spinning and self._is_under_way and abs(error) > 0.03
            )
            return moves.turn(wrap(heading_rad - state.heading)) if is_worthwhile and moves.is_slow else None
        if sigma > 0.5 * HEADING_TOLERANCE_RAD and abs(error) < max(2 * sigma, 0.1):
            # Only travel shows the heading, so it backs off and comes in again.
            length = _SHUNT_TAGS * self._model.tag_side
            return moves.straight(
                -length if state.room(-length) > min(state.room(length), length) else length, whole=True
            )
        return moves.turn(error)

    def _follow(self, state: PlanningState, moves: Manoeuvres, path: Path) -> Plan | None:
        """Feedforward of the curvature, and feedback on the axle's offset from where it should be."""
        curve, offset, tag_side = path.curve, state.tag_offset, self._model.tag_side
        index = curve.index_at(path.progress)
        tangent = cmath.rect(1, curve.headings[index])
        beyond = (state.place - curve.places[index]) / tangent
        progress = path.progress + beyond.real
        # At a corner it is the axle that must stop there.
        to_go = curve.length - progress + (0.0 if path.is_last_curve else offset.real)
        if not path.is_last_curve and to_go - abs(state.stop[0] - state.place) < 0.05 * tag_side:
            path.turn_corner()
            return self._follow(state, moves, path)
        # The body trails a tag that is ahead of the axle, and leads one that is behind it.
        wanted = curve.headings[curve.index_at(progress - offset.real)]
        error = wrap(state.heading - wanted)
        aside = beyond.imag - ((cmath.rect(1, error) - 1) * offset).imag
        pace, frequency = max(abs(state.speed), tag_side), _TRACKING_RAD_S * moves.agility
        steering = error + math.atan(frequency / (2 * _DAMPING) * aside / pace)
        if abs(steering) > (_ARC_RAD / 2 if moves.is_slow else 2 * _ARC_RAD):
            return moves.turn(-steering)
        bends = np.abs(curve.curvatures[index : curve.index_at(progress + moves.braking_distance) + 1]) + 1e-9
        limits = np.minimum(moves.speed_on(bends) ** 2, _SIDEWAYS_TAGS_S2 * tag_side / bends)
        braking = ACCELERATION_TAGS_S2 * tag_side * curve.spacing * np.arange(len(bends))
        speed = min(math.sqrt((limits + braking).min()), moves.speed_to_stop_in(max(to_go, 0.0)))
        speed = min(speed, _UNSEEN_ERROR_TAGS * tag_side / (state.unseen_s * state.sigmas[1]))
        speed = max(speed * max(1 - (steering / _ARC_RAD) ** 2 / 2, 0), moves.slowest)
        pace = (speed + max(state.speed, 0.0)) / 2
        curvature = curve.curvatures[curve.index_at(progress - offset.real + 0.7 * pace * moves.response_s)]
        turn_rate = pace * curvature - 2 * _DAMPING * frequency * steering
        return moves.advance(speed + turn_rate * offset.imag, turn_rate, to_go)

    def _chase(self, state: PlanningState, moves: Manoeuvres, setpoint: Setpoint) -> Plan | None:
        """The axle is steered along the target's velocity, plus one that closes the gap."""
        slip = state.tag_offset.real * setpoint.turn_rate / abs(setpoint.velocity)
        facing = setpoint.velocity / abs(setpoint.velocity) * cmath.rect(1, -min(max(slip, -1), 1))
        gap = setpoint.place - state.tag_offset * facing - state.axle
        closing = (
            min(_CATCHING_UP_PER_S * abs(gap), moves.speed_to_stop_in(abs(gap))) * gap / (abs(gap) + 1e-9)
        )
        speed, direction = cmath.polar(
            setpoint.velocity - 1j * setpoint.turn_rate * state.tag_offset * facing + closing
        )
        bearing = wrap(direction - state.heading)
        if abs(bearing) > 2 * _ARC_RAD:
            is_ahead = (
                abs(gap) < self._model.tag_side and (gap / facing).real < 0 and speed < 2 * moves.slowest
            )
            return None if is_ahead else moves.turn(bearing)
        turn_rate = setpoint.turn_rate + 2 * _DAMPING * _TRACKING_RAD_S * moves.agility * bearing
        return moves.advance(
            min(speed, moves.speed_to_stop_in(math.inf)) * math.cos(bearing), turn_rate, math.inf
        )
