"""How far the camera has borne the filter out. One that is wrong can still bend itself to fit each fix."""

import math
from collections import deque
from typing import NamedTuple

from rc_async.estimation.contract import Fix
from rc_async.estimation.fusion import fuse
from rc_async.estimation.motion import Belief, Waypoint
from rc_async.estimation.state import HEADING, SPEED

_STRETCH_PX = 12.0
_STRETCHES_TO_TRUST = 3
_MOST_SURPRISE = 14.0
_TELLING_TURN_RAD = math.radians(15)
_SHOWS_PX = 3.0
"""A wrong heading shows once it has taken the vehicle this far off its line."""


class _Headings(NamedTuple):
    """The range that the filter's heading swept at one point of the travel."""

    seen_px: float
    least: float
    most: float


class Trust:
    """Each short stretch of travel is foretold by a copy of the filter that sees none of it."""

    def __init__(self, *, is_given: bool) -> None:
        self.shaken_at = -math.inf
        self.has_proved_spin = self.was_ever_proved = is_given
        self._stretches_owed = 0 if is_given else _STRETCHES_TO_TRUST
        self.fastest_px_s = 0.0
        """Since the filter was last trusted. A stall drags its own figure down."""
        self._forecast: Belief | None = None
        self._seen_px = 0.0
        self._milestone: tuple[Fix, float] | None = None
        self._headings: deque[_Headings] = deque()

    @property
    def is_wary(self) -> bool:
        return self._stretches_owed > 0

    def shake(self, now: float) -> None:
        self.shaken_at, self.has_proved_spin, self._stretches_owed = now, False, _STRETCHES_TO_TRUST

    def note_fused(self, belief: Belief, fix: Fix, noise_px: float, *, has_stopped: bool) -> None:
        self._note_heading(belief.waypoint(), fix)
        self.fastest_px_s = max(self.fastest_px_s, float(belief.mean[SPEED]))
        forecast = self._forecast = self._forecast or belief.copy()
        travelled_px = belief.travelled_px - forecast.travelled_px
        is_whole = travelled_px >= _STRETCH_PX
        if not (is_whole or has_stopped):
            return
        has_turned = abs(float(belief.mean[HEADING] - forecast.mean[HEADING])) > _TELLING_TURN_RAD
        if fuse(forecast.copy(), fix, noise_px).surprise > _MOST_SURPRISE:
            self.shake(fix.at)
        elif not is_whole:
            return
        elif belief.time > self.shaken_at:
            self._stretches_owed = max(self._stretches_owed - 1, 0)
            self.has_proved_spin |= has_turned and not self.is_wary
            if self.has_proved_spin:
                self.was_ever_proved, self.fastest_px_s = True, float(belief.mean[SPEED])
        self._forecast = belief.copy()

    def other_headings(self, heading_rad: float) -> tuple[float, float]:
        """The range that it may be in, if turns that no travel has yet shown did not happen."""
        turns = [0.0]
        for seen_px, *swept in self._headings:
            limit = _SHOWS_PX / max(self._seen_px - seen_px, 1e-3)
            turns += [min(max(earlier - heading_rad, -limit), limit) for earlier in swept]
        return heading_rad + min(turns), heading_rad + max(turns)

    def _note_heading(self, believed: Waypoint, fix: Fix) -> None:
        """Travel counts only if both the filter and the fixes show it: a spin swings the tag too."""
        headings, heading = self._headings, believed.heading_rad
        seen_px, least, most = headings.pop() if headings else (0.0, heading, heading)
        headings.append(_Headings(seen_px, min(least, heading), max(most, heading)))
        old_fix, old_px = self._milestone = self._milestone or (fix, believed.travelled_px)
        if (hop_px := min(fix.distance_to(old_fix), believed.travelled_px - old_px)) > _SHOWS_PX:
            self._seen_px += hop_px
            self._milestone = fix, believed.travelled_px
            headings.append(_Headings(self._seen_px, heading, heading))
            while headings[0].seen_px < self._seen_px - _STRETCH_PX:
                headings.popleft()
