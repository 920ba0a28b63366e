"""Slow moves for a person who drives a vehicle that the detector cannot yet see."""

from hal.contracts.vehicle import Abilities, Drive, Move, Step

UNSEEN_MOVE_S = 0.35
_DRIVING_PERCENT, _SPINNING_PERCENT = 45, 55
"""Enough for stiff motors, and for tyres that skid."""


def unseen_move(forward: int, turn: int, abilities: Abilities) -> Move | None:
    forward, turn = (min(max(round(way), -1), 1) for way in (forward, turn))
    if not abilities.timed:
        return Step("R" if turn > 0 else "L") if turn else Step("F") if forward > 0 else None
    common, difference = forward * _DRIVING_PERCENT, turn * _SPINNING_PERCENT // (1 + 2 * abs(forward))
    return (
        Drive(common + difference, common - difference, round(1000 * UNSEEN_MOVE_S))
        if forward or turn
        else None
    )
