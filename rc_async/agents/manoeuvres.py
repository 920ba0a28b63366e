"""Turns and drives for a differential vehicle, worked out through its learnt model."""

import math

import numpy as np

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Drive
from rc_async.agents.contract import DRIVING, TURNING
from rc_async.agents.planning import Plan, PlanningState
from rc_async.geometry.arena import Floats
from rc_async.motion.differential import DifferentialModel

ACCELERATION_TAGS_S2 = 11.0
"""1.1 m/s² with a 10 cm tag, which hobby tyres hold on any floor."""
ARC_RAD = 0.5
"""A smaller turn is made on the way, and a larger one on the spot."""
_TURN_ACCELERATION = 20.0
_CRUISING_POWER, _TURNING_POWER, _LEG_POWER = 0.97, 0.85, 70
"""The rest is kept for steering."""
_SLOWEST_SHARE = 0.2
"""Below this share of its top speed a motor sticks and slips."""
_RESPONSE_S = 0.16
_FINEST_STEP_S = 0.1
_SWING_SIGMAS = 4.0


class Manoeuvres:
    def __init__(self, model: DifferentialModel, state: PlanningState, top_speed: float = math.inf) -> None:
        self._model, self._state = model, state
        self._fastest, self._top_turn_rate = model.top_velocity(state.coefficients, _CRUISING_POWER)
        self._top_speed = min(self._fastest, top_speed)
        self._acceleration = ACCELERATION_TAGS_S2 * model.tag_side
        self.slowest = min(_SLOWEST_SHARE * self._fastest, top_speed)
        self.response_s = max(_RESPONSE_S, 2.2 * state.link.one_way_s)
        """The time in which a command is to reach its velocity."""
        self.agility = _RESPONSE_S / self.response_s
        """Scales the gains down on a link that takes fewer commands a second."""
        self.braking_distance = self._top_speed**2 / self._acceleration
        self.is_slow = abs(state.speed) < self.slowest / 2
        self.is_spinning = abs(state.turn_rate) > _SLOWEST_SHARE * self._top_turn_rate / 1.5

    @staticmethod
    def is_turn(plan: Plan) -> bool:
        return plan.doing == TURNING

    def speed_to_stop_in(self, distance: float) -> float:
        """It brakes at half of the acceleration, which leaves the rest for errors."""
        reachable = abs(self._state.speed) + 1.5 * self._acceleration * self.response_s
        return min(self._top_speed, math.sqrt(self._acceleration * distance), reachable)

    def slowed(self, speed: float, heading_error: float) -> float:
        return max(speed * (1 - 0.55 * (heading_error / ARC_RAD) ** 2), self.slowest)

    def speed_on(self, curvatures: Floats) -> Floats:
        """At which the outer wheel reaches its top speed."""
        return 1 / (1 / self._fastest + curvatures / self._top_turn_rate)

    def at_velocity(self, speed: float, turn_rate: float, doing: str = DRIVING) -> Plan:
        state, speed = self._state, min(max(speed, -self._top_speed), self._top_speed)
        left, right = self._model.powers(
            state.mean, state.coefficients, (speed, turn_rate), self.response_s / 2 + _RESPONSE_S / 2
        )
        return Plan(Drive(left, right, LONGEST_DRIVE_MS), doing=doing)

    def advance(self, speed: float, turn_rate: float, ahead: float) -> Plan:
        """So that the tag comes to rest no further ahead than that."""
        return self._ending(
            self.at_velocity(speed, turn_rate), ahead, max(abs(speed), abs(self._state.speed))
        )

    def turn(self, angle: float) -> Plan | None:
        """On the spot. While the heading is too vague for that, it drives a little to show it, and waits."""
        state = self._state
        if state.must_see_heading:
            length = state.showing_length
            return self.towards_room(length, 3 * length) if length and not self.is_spinning else None
        rate = min(math.sqrt(2 * _TURN_ACCELERATION * abs(angle)), _TURNING_POWER * self._top_turn_rate)
        rate = math.copysign(
            max(rate, _SLOWEST_SHARE * self._top_turn_rate), angle - state.stop[1] + state.heading
        )
        return self._ending(self.at_velocity(0.0, rate, TURNING), angle, max(abs(rate), abs(state.turn_rate)))

    def clear_for_turn(self) -> Plan | None:
        """A tag that is off the axle swings out, so near an edge it first drives to where there is room."""
        state, step = self._state, self._model.tag_side / 2
        swing = 2 * abs(state.tag_offset) + _SWING_SIGMAS * state.offset_sigma
        if self.is_spinning or (room := state.room(0.0)) > swing:
            return None
        is_worthwhile = max(state.room(step), state.room(-step)) > room + 0.4 * step
        return self.towards_room(max(swing - room, step)) if is_worthwhile else None

    def towards_room(self, length: float, enough_room: float = math.inf) -> Plan:
        """Forward if that has enough room, or else to the roomier side."""
        room = self._state.room
        return self.straight(length if room(length) >= min(room(-length), enough_room) else -length)

    def straight(self, ahead: float, *, whole: bool = False) -> Plan:
        """A `whole` one is a single command, which is left to finish."""
        power = _LEG_POWER if ahead > 0 else -_LEG_POWER
        plan = Plan(Drive(power, power, LONGEST_DRIVE_MS))
        if self._top_speed < self._model.top_velocity(self._state.coefficients, _LEG_POWER / 100)[0]:
            plan = self.at_velocity(math.copysign(self._top_speed, ahead), 0.0)
        return self._ending(plan, ahead, math.inf, 1.5 if whole else 0.0)._replace(is_whole=whole)

    def _ending(self, plan: Plan, remaining: float, rate: float, horizon_s: float = 0.0) -> Plan:
        """The plan, for as long as it takes to come to rest that far ahead or turned that far."""
        state = self._state
        if abs(remaining) >= rate * (2 * self.response_s + 0.4):
            return plan
        preview = state.preview(plan.move, horizon_s or 1.5 * self.response_s, steps=4)
        gained = np.maximum.accumulate(
            state.progress(preview)[self.is_turn(plan)] * math.copysign(1, remaining)
        )
        if gained[-1] < abs(remaining):
            return plan
        if preview.times_s[1] > _FINEST_STEP_S and gained[1] > abs(remaining):
            return self._ending(plan, remaining, math.inf, preview.times_s[1])
        curve = np.append(gained, abs(remaining))
        if state.is_still:
            curve = np.sqrt(np.maximum(curve - gained[0], 0))  # From rest, it grows with the time squared.
        return plan._replace(duration_s=float(np.interp(curve[-1], curve[:-1], preview.times_s)))
