"""When each sighting was captured, as far as the source's stamps or the cadence of its frames show it.

What they cannot show, the estimator learns from the vehicle's motion.
"""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hal.contracts.vision import Sighting

_BURST_SPACING = 0.35
"""Frames that come closer together than this share of the period were held up on the way."""
_LONGEST_BURST = 60
_SLOWEST_PERIOD_S = 0.1
_CLOCK_DRIFT = 1e-3
"""How fast the source's clock may drift from ours. Crystals differ by a tenth of this."""
_CLOCK_JUMP_S, _BACKLOG_S = 10.0, 1.5
"""A frame that is this much fresher than the first shows that the first had lain in a buffer."""
_LEAST_SKIP, _UNLIKELY = 2.5, 0.002


class Dated(NamedTuple):
    sighting: Sighting
    jitter_s: float
    """The standard deviation of its age."""
    skip_s: float
    """A break in the cadence before it. Either frames were lost, or the delay has changed by this much."""


class CaptureClock:
    def __init__(self) -> None:
        self._periods: deque[float] = deque(maxlen=31)
        self._period_s = 1 / 30
        self._arrivals: deque[float] = deque(maxlen=31)
        self._jitter_variance = 0.01**2
        self._newest_at: float | None = None
        self._stamp: float | None = None
        self._offset_s = 0.0

    def burst_wait_s(self, arrivals: Sequence[tuple[float, Sighting]]) -> float:
        """For how long to wait for more frames of the same burst. A frame that is on time starts none."""
        first_at, first = arrivals[0]
        if self._newest_at is None or first.captured_at is not None or len(arrivals) >= _LONGEST_BURST:
            return 0.0
        # The mean, since the usual spacing may be the one within a burst.
        spacing_s = (first_at - self._arrivals[0]) / len(self._arrivals)
        is_on_time = abs(first_at - first.age_s - self._newest_at - spacing_s) < spacing_s / 2
        return 0.0 if is_on_time else _BURST_SPACING * min(spacing_s, _SLOWEST_PERIOD_S)

    def date(self, arrivals: Sequence[tuple[float, Sighting]], now: float) -> list[Dated]:
        """Takes one burst with each frame's time of arrival, and gives them with their ages as of now."""
        newest_at = arrivals[-1][0] - arrivals[-1][1].age_s
        skip_s = self._note_cadence(newest_at, len(arrivals))
        self._arrivals.extend(at for at, _ in arrivals)
        dated = []
        for index, (at, sighting) in enumerate(arrivals, 1):
            if sighting.captured_at is None:
                captured_at = newest_at - (len(arrivals) - index) * self._period_s
                timing = math.sqrt(self._jitter_variance), skip_s if index == 1 else 0.0
            else:
                captured_at, timing = (
                    self._on_our_clock(sighting.captured_at, at - sighting.age_s),
                    (0.0, 0.0),
                )
            dated.append(Dated(replace(sighting, age_s=now - captured_at), *timing))
        return dated

    def _note_cadence(self, newest_at: float, frames: int) -> float:
        """Gives the time that these frames leave unaccounted for, if that is too much to be by chance."""
        elapsed_s, self._newest_at = (
            0.0 if self._newest_at is None else newest_at - self._newest_at,
            newest_at,
        )
        if elapsed_s <= 0:
            return 0.0
        self._periods.append(elapsed_s / frames)
        self._period_s = statistics.median_low(self._periods)
        # Two arrivals contribute to each error. Whole periods are frames that were lost.
        error_s = math.remainder(elapsed_s, self._period_s)
        self._jitter_variance += 0.05 * (error_s**2 / 2 - self._jitter_variance)
        missing = elapsed_s / self._period_s - frames
        lossy = sum(period > 1.5 * self._period_s for period in self._periods) / len(self._periods)
        is_chance = abs(missing) < _LEAST_SKIP or max(lossy, 0.05) ** abs(missing) > _UNLIKELY
        return 0.0 if is_chance or len(self._periods) < 4 else missing * self._period_s

    def _on_our_clock(self, stamp: float, latest: float) -> float:
        """A clock that stands or jumps, as when its source restarts, is set afresh by this frame."""
        elapsed_s, self._stamp = (-1.0 if self._stamp is None else stamp - self._stamp), stamp
        error_s = latest - stamp - self._offset_s
        is_continuous = elapsed_s > 0 and -_BACKLOG_S < error_s < _CLOCK_JUMP_S
        limit_s = _CLOCK_DRIFT * elapsed_s if is_continuous else math.inf
        self._offset_s += min(max(error_s, -limit_s), limit_s)
        return stamp + self._offset_s
