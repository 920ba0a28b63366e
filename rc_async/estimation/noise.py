"""The detector's noise and its correlation from frame to frame, from sightings of a vehicle at rest.

The noise is taken to be first-order autoregressive. Its correlation is averaged over a grid, with the
restricted likelihood, so a few sightings give a cautious answer and many a sharp one.
"""

import cmath
import copy
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rc_async.estimation.contract import Fix
from rc_async.geometry.arena import Floats

_CORRELATIONS = np.array([0.0, 0.3, 0.55, 0.75, 0.85, 0.92, 0.96])
_LOG_PRIOR = np.log([0.6, 0.1, 0.08, 0.07, 0.06, 0.06, 0.03])
_FRESH = 1 - _CORRELATIONS**2
_LEAST_TAGS = 0.008
"""Under motion no detector is better than this, however still its readings are at rest."""
_LEAST_HEADING_RAD = math.radians(0.7)
_CAUTION = 0.75
"""The quantile of the correlation that the filter is given. Too low a one does more harm than too high."""
_MEMORY = 0.85
"""The weight that earlier stops keep at each new one."""


class Rest(NamedTuple):
    """Where the vehicle stands, and the noise that this implies. Sigmas are for each axis."""

    place: complex
    place_sigma: float
    sigma: float
    correlation: float
    heading_sigma: float
    settled_sigma: Floats
    """The noise of each fresh frame, for each correlation."""
    weights: Floats

    def sigma_after(self, frames: int) -> float:
        """What `place_sigma` would be after so many sightings."""
        return math.sqrt(self.weights.dot(self.settled_sigma**2 / _information(frames)))


class _Sums(NamedTuple):
    squares: Floats
    log_determinant: Floats
    freedom: float
    heading_squares: float
    heading_freedom: float


class NoiseModel:
    def __init__(self, tag_side: float) -> None:
        self._least = _LEAST_TAGS * tag_side
        none = np.zeros_like(_CORRELATIONS)
        self._past = _Sums(none + 2 * self._least**2, none, 2.0, 2 * math.radians(2) ** 2, 2.0)

    def copy(self) -> Self:
        return copy.copy(self)

    def learn(self, fixes: Sequence[Fix]) -> None:
        """These were all captured at one place, and are done with."""
        if len(fixes) > 2:
            self._past = _Sums(*(_MEMORY * total for total in self._summed(fixes)[1]))  # type: ignore[arg-type]

    def rest(self, fixes: Sequence[Fix]) -> Rest:
        places, sums = self._summed(fixes)
        log_weights = _LOG_PRIOR + sums.log_determinant - sums.freedom / 2 * np.log(sums.squares + 1e-12)
        weights = np.exp(log_weights - log_weights.max())
        weights /= weights.sum()
        variances = sums.squares / max(sums.freedom - 2, 1.0)
        likeliest = int(np.searchsorted(weights.cumsum(), _CAUTION))
        return Rest(
            complex(weights.dot(places)),
            math.sqrt(weights.dot(variances / _information(len(fixes)))),
            max(math.sqrt(variances[likeliest] / _FRESH[likeliest]), self._least),
            float(_CORRELATIONS[likeliest]),
            max(math.sqrt(sums.heading_squares / sums.heading_freedom), _LEAST_HEADING_RAD),
            np.sqrt(variances),
            weights,
        )

    def _summed(self, fixes: Sequence[Fix]) -> tuple[Floats, _Sums]:
        """The generalised least-squares place for each correlation, and the sums with the past's added."""
        origin, past = fixes[0].place, self._past
        offsets = np.array([fix.place for fix in fixes]) - origin
        whitened = offsets[1:] - _CORRELATIONS[:, None] * offsets[:-1]
        information = _information(len(fixes))
        shifts = (1 - _CORRELATIONS) * whitened.sum(axis=1) / information
        squares = (np.abs(whitened) ** 2).sum(axis=1) - information * np.abs(shifts) ** 2
        headings = [cmath.rect(1, fix.heading_rad) for fix in fixes if fix.heading_rad is not None]
        return origin + shifts, _Sums(
            past.squares + squares,
            past.log_determinant + np.log(_FRESH / information),
            past.freedom + 2 * (len(fixes) - 1),
            past.heading_squares + 2 * (len(headings) - abs(sum(headings))),
            past.heading_freedom + max(len(headings) - 1, 0),
        )


def _information(frames: int) -> Floats:
    """About the place, in units of one fresh frame's."""
    return np.asarray((frames - 1) * (1 - _CORRELATIONS) ** 2 + _FRESH)
