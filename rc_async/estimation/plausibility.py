"""Whether the filter still explains the vehicle, or only bends itself to fit."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rc_async.estimation import state
from rc_async.estimation.contract import Fix
from rc_async.estimation.motion import Belief
from rc_async.estimation.timeline import AT_REST
from rc_async.geometry.plane import wrap

_CONSTANTS = slice(state.SPEED, state.TAG_ANGLE)
_SIGMAS = 4.5
_SLOW_CHANGE = 0.12
_WELL_KNOWN = 0.12
_SLOWEST_SPIN = math.radians(20)
"""A slower one was learnt while the vehicle was held."""
_SNAPSHOT_EVERY_S = 1.0
_SURPRISE_GAIN, _MOST_SURPRISE = 0.08, 7.0
"""In squared sigmas, of which a good fit averages two."""
_TURNED_FIXES, _TURNED_RAD = 4, math.radians(20)
_MOST_SLIPS, _SLIP_MEMORY_S = 7, 5.0


class _Snapshot(NamedTuple):
    belief: Belief
    is_guess: bool
    lowest: np.ndarray
    highest: np.ndarray


class Plausibility:
    def __init__(self) -> None:
        self._snapshots: deque[_Snapshot] = deque(maxlen=4)
        self._lowest = self._highest = np.empty(0)
        self._surprise = 0.0
        self._slips: deque[float] = deque(maxlen=_MOST_SLIPS)

    @property
    def earlier_belief(self) -> Belief | None:
        """From a few seconds of driving ago, before whatever has gone wrong could bend it."""
        beliefs = (snapshot.belief for snapshot in list(self._snapshots)[:-1] if not snapshot.is_guess)
        return next(filter(_knows_its_spin_well, beliefs), None)

    def allows_fit(self, belief: Belief, surprise: float, *, is_guess: bool) -> bool:
        self._surprise += _SURPRISE_GAIN * (surprise - self._surprise)
        return (
            self._surprise < _MOST_SURPRISE
            and belief.mean[state.POWER_SLOPE] > 0
            and belief.mean[state.SPEED] > 0
            and (is_guess or abs(belief.mean[state.SPIN]) > _SLOWEST_SPIN)
            and self._are_steady(belief, is_guess)
        )

    def allows_slip(self, now: float) -> bool:
        """A command can be held up now and then, but if all are, the delay has changed."""
        self._slips.append(now)
        return len(self._slips) < _MOST_SLIPS or now - self._slips[0] > _SLIP_MEMORY_S

    def _are_steady(self, belief: Belief, is_guess: bool) -> bool:
        """A constant moves no further than its earlier uncertainty allowed."""
        if belief.gait == AT_REST:
            return True
        constants = belief.mean[_CONSTANTS]
        if not self._snapshots or belief.time > self._snapshots[-1].belief.time + _SNAPSHOT_EVERY_S:
            deviations = np.sqrt(np.abs(belief.covariance.diagonal()[_CONSTANTS]))
            leeway = _SIGMAS * deviations + _SLOW_CHANGE * np.abs(constants) + 1e-3
            if is_guess:
                leeway[1:] = np.inf  # All but the speed depend on which guess at the spin wins.
            self._snapshots.append(_Snapshot(belief.copy(), is_guess, constants - leeway, constants + leeway))
            self._lowest = np.max([snapshot.lowest for snapshot in self._snapshots], axis=0)
            self._highest = np.min([snapshot.highest for snapshot in self._snapshots], axis=0)
        return bool(((self._lowest <= constants) & (constants <= self._highest)).all())


def _knows_its_spin_well(belief: Belief) -> bool:
    return bool(belief.deviation(state.SPIN) < _WELL_KNOWN * abs(belief.mean[state.SPIN]))


def was_turned_by_hand(belief: Belief, at_rest: Sequence[Fix]) -> bool:
    """Whether the newest fixes agree on a heading that the filter will not accept."""
    if len(at_rest) < _TURNED_FIXES or at_rest[-1].heading_rad is None:
        return False
    expected = belief.mean[state.HEADING] + belief.mean[state.TAG_ANGLE]
    headings = (at_rest[-back].heading_rad for back in range(1, _TURNED_FIXES + 1))
    misses = [0.0 if heading is None else wrap(heading - expected) for heading in headings]
    return all(abs(miss) > _TURNED_RAD and abs(wrap(miss - misses[0])) < _TURNED_RAD / 2 for miss in misses)
