"""With a long delay, a last leg of steps is precise only if it is short and starts where it was seen."""

import math

import numpy as np

from hal.contracts.vehicle import Step
from rc_async.agents.outlook import Outlook
from rc_async.geometry.plane import Point
from rc_async.geometry.route import Route

LAST_LEG_PX = (53.0, 68.0)
_SLANT_FROM_DELAY_S, _LONG_DELAY_S = 1.24, 1.4
_SHORTEST_STAGE_PX = 18.0
_OVERRUN_PX = 42.0
"""The room that the guard wants beyond the target, on the last leg."""
_GATE_PX = 80.0
_ROUNDING_PX = 50.0
"""A vehicle that is not to stop at the gate turns in this much before it."""
_DIRECTIONS = np.radians(np.arange(0, 360, 10))


def stage_approach(outlook: Outlook) -> float:
    """How far to drive before stopping to look: 0 to stop here, infinite for no stop. It may move the aim."""
    (nearest, furthest), distance = LAST_LEG_PX, math.dist(outlook.position, outlook.route.target)
    if outlook.unseen_s < _SLANT_FROM_DELAY_S or not outlook.is_last_leg or distance < nearest:
        return math.inf
    if outlook.unseen_s < _LONG_DELAY_S:
        if distance > _GATE_PX + _ROUNDING_PX:
            outlook.aim = _gate(outlook, distance) or outlook.aim
        return math.inf
    if distance < furthest and outlook.spread_px < 0.15 * outlook.tolerance:
        may_be_stopped_short = outlook.safe_for_s(Step("F")) * outlook.speed < distance
        return 0.0 if may_be_stopped_short and not outlook.is_settled else math.inf
    stage_px = 0.8 * (distance - nearest - 1.8 * outlook.spread_px - 3)
    if distance > _GATE_PX + _SHORTEST_STAGE_PX and (gate := _gate(outlook, distance)):
        outlook.aim, stage_px = gate, math.dist(outlook.position, gate) - outlook.spread_px
    if outlook.is_settled:
        return max(stage_px, 4.0)
    return stage_px if stage_px > _SHORTEST_STAGE_PX else 0.0


def _gate(outlook: Outlook, distance: float) -> Point | None:
    """Head on to an edge the guard would stop the vehicle short, so it comes in at a slant from here."""
    (x, y), arena = outlook.route.target, outlook.route.arena
    towards = np.array([x - outlook.position[0], y - outlook.position[1]]) / distance
    if arena.clearance_at((x + _OVERRUN_PX * towards[0], y + _OVERRUN_PX * towards[1])) > 0:
        return None
    cos, sin = np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)
    beyond = arena.clearance(x + _OVERRUN_PX * cos, y + _OVERRUN_PX * sin)
    before = arena.clearance(x - _GATE_PX * cos, y - _GATE_PX * sin)
    directness = np.where((beyond > 8) & (before > _OVERRUN_PX), cos * towards[0] + sin * towards[1], 0.0)
    best = directness.argmax()
    gate = (x - _GATE_PX * float(cos[best]), y - _GATE_PX * float(sin[best]))
    is_open = Route(arena, gate).is_plain(outlook.position) and outlook.route.is_plain(gate)
    return gate if directness[best] > 0 and is_open else None
