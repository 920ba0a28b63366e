"""Noticing a vehicle that is stuck, from the fixes themselves, before the filter can explain it away."""

from rc_async.estimation import state
from rc_async.estimation.contract import Fix
from rc_async.estimation.motion import Belief

_LEAST_PX = 9.0
_HELD_UP_S = 0.5
"""A move may start this late."""
_GETTING_GOING_S = 0.08


class StallWatch:
    def __init__(self) -> None:
        self.is_stalled = False
        self.is_lagging = False
        """It should have moved by now, but may only have been held up."""
        self._anchor: Fix | None = None
        self._speed = self._owed_px = self._time = 0.0

    def observe(self, belief: Belief, fix: Fix, noise_px: float) -> None:
        still_px = 4 * noise_px + 1.5
        if self._anchor is None or fix.distance_to(self._anchor) > still_px:
            self._anchor, self._owed_px, self.is_lagging = fix, 0.0, False
            self._speed = max(float(belief.mean[state.SPEED]), 0.98 * self._speed)
        elif belief.gait[0] and not belief.run.is_doubtful:
            self._owed_px += self._speed * (belief.time - max(self._time, belief.gait_since))
        self._time = belief.time
        may_yet_start = belief.gait[0] or belief.time < belief.gait_since + _HELD_UP_S
        held_up_px = self._speed * _HELD_UP_S if may_yet_start else 0.0
        self.is_stalled = self._owed_px > _LEAST_PX + 6 * noise_px + held_up_px
        late_s = 3 * belief.run.start_spread_s + (_GETTING_GOING_S if belief.gait[0] else 0.0)
        self.is_lagging |= self._owed_px > 1.5 * still_px + self._speed * late_s
