"""Steering a vehicle whose wheels take any power."""

import math
from dataclasses import replace

import numpy as np

from hal.contracts.vehicle import LONGEST_DRIVE_MS, Drive
from rc_async.agents.contract import DRIVING, TURNING, Goal
from rc_async.agents.planning import Plan, PlanningState
from rc_async.agents.stepping import aim_of
from rc_async.motion.differential import DifferentialModel

_CRUISING_POWER = 0.9
"""The rest is kept for steering."""
_ACCELERATION_TAGS_S2 = 9.0
_TURN_ACCELERATION = 12.0
_SLOWEST_SHARE = 0.2
"""Below this share of its top speed a motor sticks and slips."""
_RESPONSE_S = 0.16
_BACKING_TAGS = 1.5
_ARC_RAD = 0.5
_SWING_SIGMAS = 4.0


class ContinuousSteering:
    def __init__(self, model: DifferentialModel) -> None:
        self._model = model
        self._is_turning = False

    def make_room(self, state: PlanningState, shortened: Plan | None) -> list[Plan]:
        return [self._leg(state, state.showing_length, math.inf)]

    def steer(self, state: PlanningState, goal: Goal) -> Plan | None:
        (aim, is_target), model, is_settled = aim_of(state, goal), self._model, state.track.is_settled
        tag_side, place_sigma = model.tag_side, state.sigmas[0]
        top_speed, top_turn_rate = model.top_velocity(state.coefficients, _CRUISING_POWER)
        stop = model.stopped(state.mean, state.coefficients)
        if is_target and not is_settled:
            miss = abs(complex(*stop[:2]) - aim)
            offset = state.seen_from_tag(aim)
            is_closing = offset.real * state.speed > 0 and abs(offset.real) > abs(offset.imag)
            if miss < (
                goal.tolerance / 6
                if is_closing or self._is_correcting(state)
                else goal.tolerance / 2 + 2 * place_sigma
            ):
                return None
        bearing, distance = state.course(aim)
        if is_target and abs(distance) < _BACKING_TAGS * tag_side:
            backward = state.course(aim, backward=True)
            if abs(backward[0]) < abs(bearing):
                bearing, distance = backward
        way = math.copysign(1, distance)
        turn_left = bearing - (stop[2] - state.heading)
        aside = abs(state.seen_from_tag(aim, stop[2] - state.heading).imag)
        is_far = abs(distance) > _BACKING_TAGS * tag_side
        if (is_far and abs(bearing) > _ARC_RAD) or (
            not is_far
            and abs(state.speed) < 0.1 * top_speed
            and aside > goal.tolerance / 4
            and abs(turn_left) > 0.04
        ):
            if state.must_see_heading:
                length = state.showing_length
                return self._leg(state, length, 3 * length) if length and abs(state.turn_rate) < 1 else None
            swing = 2 * abs(state.tag_offset) + _SWING_SIGMAS * state.offset_sigma
            if is_far and abs(state.turn_rate) < 1 and (room := state.room(0.0)) < swing:
                gains = max(state.room(tag_side / 2), state.room(-tag_side / 2)) - room
                if gains > tag_side / 5:
                    return self._leg(state, max(swing - room, tag_side / 2), math.inf)
            rate = min(math.sqrt(2 * _TURN_ACCELERATION * abs(bearing)), 0.7 * top_turn_rate)
            rate = max(rate, _SLOWEST_SHARE * top_turn_rate)
            return self._until(state, (0.0, math.copysign(rate, turn_left)), bearing, TURNING)
        if not is_far and abs(state.turn_rate) > 1.0 and abs(state.speed) < 0.1 * top_speed:
            return None
        to_go = abs(distance) if is_target else abs(distance) + tag_side
        speed = min(
            top_speed,
            math.sqrt(_ACCELERATION_TAGS_S2 * tag_side * to_go),
            _SLOWEST_SHARE * top_speed + to_go / (0.15 + APPROACH * state.unseen_s),
            abs(state.speed) + 1.5 * _ACCELERATION_TAGS_S2 * tag_side * _RESPONSE_S,
        )
        speed = max(speed * max(1 - (bearing / _ARC_RAD) ** 2 * 0.6, 0), _SLOWEST_SHARE * top_speed)
        gain = min(max(2.5 * speed / max(abs(distance), 1e-6), 2.5), 4.0)
        turn_rate = gain * (bearing - state.turn_rate * 0.05)
        if not is_far:
            turn_rate = min(max(turn_rate, -speed / tag_side), speed / tag_side)
        return self._until(
            state, (way * speed, turn_rate), state.seen_from_tag(aim).real if is_target else math.inf, DRIVING
        )

    def _is_correcting(self, state: PlanningState) -> bool:
        return self._is_turning

    def _leg(self, state: PlanningState, length: float, enough_room: float) -> Plan:
        """A short way forward if that has enough room, or else towards the roomier side."""
        way = 1 if state.room(length) >= min(state.room(-length), enough_room) else -1
        return self._cut(state, Drive(70 * way, 70 * way, 0), way * length, DRIVING)

    def _until(
        self, state: PlanningState, velocity: tuple[float, float], remaining: float, doing: str
    ) -> Plan:
        self._is_turning = doing == TURNING
        response_s = max(_RESPONSE_S, 3 * state.link.one_way_s)
        move = self._model.drive(state.mean, state.coefficients, velocity, response_s)
        rate = (
            max(abs(velocity[0]), abs(state.speed))
            if velocity[0]
            else max(abs(velocity[1]), abs(state.turn_rate))
        )
        if abs(remaining) > rate * (2 * response_s + 0.4):
            return Plan(move, doing=doing)
        return self._cut(state, move, remaining, doing)

    def _cut(self, state: PlanningState, move: Drive, remaining: float, doing: str) -> Plan:
        """The move, for as long as it takes to come to rest that far ahead, or turned that far."""
        move, horizon_s = replace(move, duration_ms=LONGEST_DRIVE_MS), max(0.24, 4 * state.link.one_way_s)
        preview = state.preview(move, horizon_s, steps=4)
        gained = np.maximum.accumulate(
            state.progress(preview)[doing == TURNING] * math.copysign(1, remaining)
        )
        if gained[-1] < abs(remaining):
            return Plan(move, doing=doing)
        # From rest, the distance grows with the square of the time.
        roots = np.sqrt(np.maximum(np.append(gained, abs(remaining)) - gained[0], 0))
        curve = roots if state.is_still else np.append(gained, abs(remaining))
        return Plan(move, float(np.interp(curve[-1], curve[:-1], preview.times_s)), doing)


APPROACH = 0.4
