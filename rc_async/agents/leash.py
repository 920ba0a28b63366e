"""How long a move is safe for if the vehicle has not done as it was told since it was last seen.

It may have been held for any part of that time, and have done the rest from the wrong place or heading.
While the filter is not trusted, it may have gone in any direction.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rc_async.agents.guard import MARGIN_PX
from rc_async.estimation.motion import Belief
from rc_async.estimation.state import POWER_SLOPE, SPEED, SPIN, TAG_AHEAD
from rc_async.estimation.timeline import Run
from rc_async.estimation.trust import Trust
from rc_async.geometry.arena import Arena, Floats

_ERROR_PER_PX = 0.1
_SIGMAS = 2.0
_LEAST_STRETCH, _MOST_STRETCH = 1.25, 1.5
"""How many times further than the filter thinks it may go."""
_STRAIGHT_RAD, _SMALL_TURN_RAD, _DOUBTFUL_RAD, _FAR_OFF_RAD = map(math.radians, (6, 15, 30, 60))
_STEEPEST_SLOPE = 6.5
"""Of the speed against the power, just above a dead band of 45 %."""
_HOLD_SHARES = np.linspace(0, 1, 12)
_HELD, _FREED = (indices[:, None] for indices in np.triu_indices(len(_HOLD_SHARES), 1))
_POINTS_CHECKED = 7


class Leash:
    def __init__(self, belief: Belief, arena: Arena, trust: Trust) -> None:
        """The belief has kept its trail, and is at the start of the run that is asked about, or in it."""
        self._belief, self._arena, self._trust = belief, arena, trust
        self._room_px = arena.clearance_at(belief.trail[0][:2]) - MARGIN_PX

    def spin_s(self, run: Run) -> float:
        """A spin swings the tag round the axle. With the heading in doubt, that may be towards the edge."""
        belief, trail = self._belief, self._belief.trail
        if not self._trust.is_wary and np.ptp([point.heading_rad for point in trail]) < _DOUBTFUL_RAD:
            return math.inf
        room_px = self._room_px - (belief.travelled_px - trail[0].travelled_px)
        radius_px = math.hypot(*belief.tag_offset(0.0)) + belief.deviation(TAG_AHEAD)
        if room_px > 2 * radius_px:
            return math.inf
        allowed_s = max(room_px / radius_px, _SMALL_TURN_RAD) / abs(float(belief.mean[SPIN]))
        return allowed_s if allowed_s < run.end - run.start else math.inf

    def drive_s(self, run: Run, coasting_s: float) -> float:
        """For how long after its start the run may go on."""
        belief, first = self._belief.entering(run.prolonged(coasting_s)), len(self._belief.trail) - 1
        times = [belief.time]
        while (end := belief.phase_end) < math.inf:
            belief.advance(end)
            times += [end] * (len(belief.trail) - first - len(times))
        x, y, headings, travelled = np.array(belief.trail).T
        travelled -= travelled[0]
        safe_px = self._room_px / (_LEAST_STRETCH + _SIGMAS * belief.deviation(SPEED) / belief.mean[SPEED])
        if self._trust.is_wary:
            safe_px /= self._underrating(run)
        if travelled[-1] <= safe_px:
            return math.inf
        turned_rad = np.ptp(headings)
        if not self._trust.is_wary and (self._trust.has_proved_spin or turned_rad < _SMALL_TURN_RAD):
            if turned_rad < _STRAIGHT_RAD:
                return math.inf
            xx, _, yy = belief.estimate().spread
            stretch = min(1 + _SIGMAS * math.sqrt(xx + yy) / travelled[-1], _MOST_STRETCH)
            safe_px = max(self._safe_if_held_px(x + 1j * y, headings, travelled, first, stretch), safe_px)
        return float(np.interp(safe_px, travelled[first:], times, right=math.inf)) - run.start - coasting_s

    def _underrating(self, run: Run) -> float:
        """How many times faster the vehicle may be than a filter that is in doubt has it."""
        belief, (left, right, _) = self._belief, run.phases[0]
        excess = max(abs(left + right) / 2 - belief.power, 0.0) if belief.power else 0.0
        by_power = (1 + _STEEPEST_SLOPE * excess) / (1 + float(belief.mean[POWER_SLOPE]) * excess)
        return max(self._trust.fastest_px_s / float(belief.mean[SPEED]), 1.0) * max(by_power, 1.0)

    def _safe_if_held_px(
        self, places: NDArray[np.complex128], headings: Floats, travelled: Floats, first: int, stretch: float
    ) -> float:
        """How far along the trail it may go with any one part left out. The run begins at point `first`."""
        turned = np.append(0, np.abs(np.diff(headings)).cumsum())
        effort = (turned / turned[-1] + travelled / travelled[-1]) / 2
        place, heading, gone = (np.interp(_HOLD_SHARES, effort, row) for row in (places, headings, travelled))
        ends_px = np.linspace(travelled[first], travelled[-1], _POINTS_CHECKED)
        ends = np.interp(ends_px, travelled[first:], places[first:])
        since_freed_px = ends_px - gone[_FREED]
        missed_rad = heading[_FREED] - heading[_HELD]
        # Near the intended way, the guard has already allowed for the usual errors.
        caution = np.minimum((missed_rad / _FAR_OFF_RAD) ** 2, 1)
        rest = (ends - place[_FREED]) * np.exp(-1j * missed_rad) * (1 + caution * (stretch - 1))
        points = (place[_HELD] + rest).ravel()
        error_px = caution * _ERROR_PER_PX * (gone[_HELD] + since_freed_px)
        needed = np.minimum(MARGIN_PX + error_px, self._room_px)
        spare = self._arena.clearance(points.real, points.imag).reshape(needed.shape) - needed
        slack = np.where(since_freed_px > 0, spare, self._room_px).min(axis=0)
        if slack.min() >= 0:
            return math.inf
        if not (unsafe := int((slack < 0).argmax())):
            return -math.inf
        return float(np.interp(0, slack[[unsafe, unsafe - 1]], ends_px[[unsafe, unsafe - 1]]))
