"""Control laws that keep a differential vehicle on a path or with a moving target."""

import cmath
import math

import numpy as np

from rc_async.agents.manoeuvres import ACCELERATION_TAGS_S2, ARC_RAD, Manoeuvres
from rc_async.agents.planning import Plan, PlanningState
from rc_async.geometry.plane import wrap
from rc_async.references.contract import Setpoint
from rc_async.references.path import Path

_TRACKING_RAD_S, _DAMPING = 4.0, 0.85
"""The natural frequency of the steering. The motors' lag and the commands' rate limit it."""
_LEAD = 0.7
"""The wheels follow their commands this share of the response time late."""
_SIDEWAYS_TAGS_S2 = 3.0
_UNSEEN_ERROR_TAGS = 0.2
"""On a path it goes no faster than keeps the heading's error, over the unseen distance, within this."""
_CATCHING_UP_PER_S = 1.6


def follow_path(state: PlanningState, moves: Manoeuvres, path: Path) -> Plan | None:
    """Feedforward of the curvature, and feedback on the axle's offset from where it should be."""
    curve, offset, tag_side = path.curve, state.tag_offset, state.model.tag_side
    index = curve.index_at(path.progress)
    tangent = cmath.rect(1, curve.headings[index])
    beyond = (state.place - curve.places[index]) / tangent
    progress = path.progress + beyond.real
    # At a corner it is the axle that must stop there.
    to_go = curve.length - progress + (0.0 if path.is_last_curve else offset.real)
    if not path.is_last_curve and to_go - abs(state.stop[0] - state.place) < 0.05 * tag_side:
        path.turn_corner()
        return follow_path(state, moves, path)
    # The body trails a tag that is ahead of the axle, and leads one that is behind it.
    wanted = curve.headings[curve.index_at(progress - offset.real)]
    error = wrap(state.heading - wanted)
    aside = beyond.imag - ((cmath.rect(1, error) - 1) * offset).imag
    pace, frequency = max(abs(state.speed), tag_side), _TRACKING_RAD_S * moves.agility
    steering = error + math.atan(frequency / (2 * _DAMPING) * aside / pace)
    if abs(steering) > (ARC_RAD / 2 if moves.is_slow else 2 * ARC_RAD):
        return moves.turn(-steering)
    bends = np.abs(curve.curvatures[index : curve.index_at(progress + moves.braking_distance) + 1]) + 1e-9
    limits = np.minimum(moves.speed_on(bends) ** 2, _SIDEWAYS_TAGS_S2 * tag_side / bends)
    braking = ACCELERATION_TAGS_S2 * tag_side * curve.spacing * np.arange(len(bends))
    speed = min(math.sqrt((limits + braking).min()), moves.speed_to_stop_in(max(to_go, 0.0)))
    speed = min(speed, _UNSEEN_ERROR_TAGS * tag_side / (state.unseen_s * state.sigmas[1]))
    speed = moves.slowed(speed, steering)
    pace = (speed + max(state.speed, 0.0)) / 2
    curvature = curve.curvatures[curve.index_at(progress - offset.real + _LEAD * pace * moves.response_s)]
    turn_rate = pace * curvature - 2 * _DAMPING * frequency * steering
    return moves.advance(speed + turn_rate * offset.imag, turn_rate, to_go)


def chase(state: PlanningState, moves: Manoeuvres, setpoint: Setpoint) -> Plan | None:
    """The axle is steered along the target's velocity, plus one that closes the gap."""
    slip = state.tag_offset.real * setpoint.turn_rate / abs(setpoint.velocity)
    facing = setpoint.velocity / abs(setpoint.velocity) * cmath.rect(1, -min(max(slip, -1), 1))
    gap = setpoint.place - state.tag_offset * facing - state.axle
    closing = min(_CATCHING_UP_PER_S * abs(gap), moves.speed_to_stop_in(abs(gap))) * gap / (abs(gap) + 1e-9)
    speed, direction = cmath.polar(
        setpoint.velocity - 1j * setpoint.turn_rate * state.tag_offset * facing + closing
    )
    bearing = wrap(direction - state.heading)
    if abs(bearing) > 2 * ARC_RAD:
        is_ahead = abs(gap) < state.model.tag_side and (gap / facing).real < 0 and speed < 2 * moves.slowest
        return None if is_ahead else moves.turn(bearing)
    turn_rate = setpoint.turn_rate + 2 * _DAMPING * _TRACKING_RAD_S * moves.agility * bearing
    return moves.advance(
        min(speed, moves.speed_to_stop_in(math.inf)) * math.cos(bearing), turn_rate, math.inf
    )
