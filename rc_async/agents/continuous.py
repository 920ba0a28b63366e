"""The controller for a vehicle whose wheels take any power."""

import cmath
import enum
import math

from rc_async.agents.manoeuvres import ARC_RAD, Manoeuvres
from rc_async.agents.planning import Plan, PlanningState
from rc_async.agents.tracking import chase, follow_path
from rc_async.geometry.plane import wrap
from rc_async.motion.differential import DifferentialModel
from rc_async.references.contract import Goal, Reference, Setpoint, Velocity
from rc_async.references.path import Path
from rc_async.references.pursuit import Pursuit

HEADING_TOLERANCE_RAD = math.radians(3)
_FINEST_TURN_RAD = 0.03
_BACKING_TAGS = 1.5
"""Nearer than this, it may reverse to the target."""
_APPROACH_DELAYS = 0.4
"""It takes this many delays over the last stretch, so that less of that is unseen when it stops."""
_SHUNT_TAGS = 1.3
_NAVIGATION_GAIN, _GAINS_PER_S = 3.5, (4.0, 7.0)
"""As in proportional navigation: above 3, the error is gone before the range is."""


class _Phase(enum.Enum):
    """Of parking."""

    DRIVING = enum.auto()
    AIMED = enum.auto()
    """The last of a turn towards the aim has been sent, and a drive is to follow."""
    RESTING = enum.auto()
    """The last of the drive has been sent."""
    FACING = enum.auto()


class ContinuousSteering:
    heading_tolerance_rad = HEADING_TOLERANCE_RAD

    def __init__(self, model: DifferentialModel) -> None:
        self._model = model
        self._phase = _Phase.RESTING

    def steer(self, state: PlanningState, reference: Reference) -> Plan | None:
        moves = Manoeuvres(self._model, state, reference.top_speed)
        match reference:
            case Velocity(speed=speed, turn_rate=turn_rate):
                return moves.at_velocity(speed, turn_rate) if speed or turn_rate else None
            case Path(goal=None):
                self._phase = _Phase.DRIVING
                return follow_path(state, moves, reference)
            case Pursuit(setpoint=Setpoint() as setpoint):
                self._phase = _Phase.DRIVING
                return chase(state, moves, setpoint)
        assert reference.goal
        return self._park(state, moves, reference.goal, may_rest=not reference.ends_at_goal)

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return [Manoeuvres(self._model, state).towards_room(state.showing_length)]

    def _park(self, state: PlanningState, moves: Manoeuvres, goal: Goal, *, may_rest: bool) -> Plan | None:
        aim, offset, (stop, stop_heading) = goal.aim(state.place) or goal.place, state.tag_offset, state.stop
        is_target = aim == goal.place
        if is_target and goal.heading_rad is not None:
            # The axle is parked, so that the last turn brings the tag onto the target.
            aim, offset = aim - offset * cmath.rect(1, goal.heading_rad), 0j
        miss = (aim - stop) * cmath.rect(1, -stop_heading) + state.tag_offset - offset
        if is_target and abs(miss) < self._near_enough(state, goal, may_rest=may_rest):
            if goal.heading_rad is not None:
                return self._face(state, moves, goal.heading_rad)
            self._phase = _Phase.RESTING
            return None
        plan = self._approach(
            state, moves, aim, offset, abs(miss.imag) > goal.tolerance / 4, is_target=is_target
        )
        if plan:
            is_timed = plan.duration_s < math.inf
            aiming = _Phase.AIMED if is_timed else _Phase.DRIVING
            self._phase = aiming if moves.is_turn(plan) or not is_timed else _Phase.RESTING
        return plan

    def _approach(
        self,
        state: PlanningState,
        moves: Manoeuvres,
        aim: complex,
        offset: complex,
        is_aside: bool,
        *,
        is_target: bool,
    ) -> Plan | None:
        """It brings the point at this offset from the axle to the aim."""
        tag_side, (bearing, distance) = self._model.tag_side, state.course(aim, offset)
        is_near = abs(distance) < _BACKING_TAGS * tag_side
        if (
            is_target
            and is_near
            and abs((backward := state.course(aim, offset, backward=True))[0]) < abs(bearing)
        ):
            bearing, distance = backward
        if not is_near:
            if abs(bearing) > ARC_RAD:
                return moves.clear_for_turn() or moves.turn(bearing)
        elif not moves.is_slow:
            if abs(bearing) > 2 * ARC_RAD:
                return None
        elif self._phase is _Phase.AIMED and not state.is_still:
            return None
        elif (
            is_aside and abs(bearing - state.stop[1] + state.heading) > _FINEST_TURN_RAD + state.sigmas[1] / 2
        ):
            return moves.turn(bearing)
        to_go = abs(distance) + (0.0 if is_target else tag_side)
        approach_speed = moves.slowest + to_go / (moves.response_s + _APPROACH_DELAYS * state.unseen_s)
        speed = moves.slowed(min(moves.speed_to_stop_in(to_go), approach_speed), bearing)
        gain = min(max(_NAVIGATION_GAIN * speed / (to_go + 1e-6), _GAINS_PER_S[0]), _GAINS_PER_S[1])
        turn_rate = moves.agility * gain * (bearing - state.turn_rate * moves.response_s / 3)
        if is_near:
            turn_rate = min(max(turn_rate, -speed / tag_side), speed / tag_side)
        ahead = (state.seen_from_tag(aim) + state.tag_offset - offset).real if is_target else math.inf
        return moves.advance(math.copysign(speed, distance), turn_rate, ahead)

    def _near_enough(self, state: PlanningState, goal: Goal, *, may_rest: bool) -> float:
        """It finishes what it has begun. Otherwise it corrects a miss that has been seen, or is certain."""
        if state.track.is_settled and not may_rest:
            is_facing = goal.heading_rad is not None and not state.faces(
                goal.heading_rad, HEADING_TOLERANCE_RAD
            )
            return 0.8 * goal.tolerance * is_facing
        if self._phase in (_Phase.DRIVING, _Phase.AIMED):
            return goal.tolerance / 6
        return goal.tolerance / 2 + 2 * state.sigmas[0] + goal.tolerance * (self._phase is _Phase.FACING)

    def _face(self, state: PlanningState, moves: Manoeuvres, heading_rad: float) -> Plan | None:
        error, sigma = wrap(heading_rad - state.stop[1]), state.sigmas[1]
        is_settled, was_facing = state.track.is_settled, self._phase is _Phase.FACING
        self._phase = _Phase.FACING
        if (
            is_settled
            and sigma > HEADING_TOLERANCE_RAD / 2
            and abs(error) < max(2 * sigma, 2 * HEADING_TOLERANCE_RAD)
        ):
            # Only travel shows the heading, so it backs off and comes in again.
            length, self._phase = _SHUNT_TAGS * self._model.tag_side, _Phase.DRIVING
            is_clear_behind = state.room(-length) > min(state.room(length), length)
            return moves.straight(-length if is_clear_behind else length, whole=True)
        least = 0.0 if is_settled else _FINEST_TURN_RAD + sigma * (was_facing and not moves.is_spinning)
        return moves.turn(wrap(heading_rad - state.heading)) if moves.is_slow and abs(error) > least else None
