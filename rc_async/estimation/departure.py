"""When and which way a standing vehicle moved, by a likelihood-ratio test against its having stood still."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rc_async.estimation.contract import LONGEST_DELAY_S, Fix

_CORRELATIONS = (0.0, 0.6, 0.92)
_COASTING_S = (0.0, 0.15, 0.4)
_DELAY_STEP_S = 0.015
_LEAST_LOG_RATIO = 11.0
"""Noise alone reaches about 8 somewhere in the search."""
_SEARCH_S = 2.5
_LEAST_MOVING_FIXES = 3


class Departure(NamedTuple):
    delay_s: float
    """Less the fixes' own age."""
    delay_sigma_s: float
    direction_rad: float
    distance: float
    """So far."""
    misfit: float
    """The RMS error of the sightings since it left."""


def find_departure(
    fixes: Sequence[Fix], start: float, duration_s: float, least_sigma: float
) -> Departure | None:
    """The fixes begin at rest. The move took effect at `start`."""
    times = np.array([fix.stamp for fix in fixes]) - start
    places = _without_outliers(np.array([fix.place for fix in fixes]))
    latest_s = min(times[-_LEAST_MOVING_FIXES], LONGEST_DELAY_S)
    delays = np.arange(max(latest_s - _SEARCH_S, -0.1), latest_s, _DELAY_STEP_S)
    if not len(delays):
        return None
    lengths = duration_s + np.array(_COASTING_S)[:, None, None]
    shares = np.minimum(np.maximum((times - delays[:, None]) / lengths, 0), 1).reshape(-1, len(times))
    still, moved, shifts = -math.inf, np.full(len(shares), -math.inf), np.zeros(len(shares), complex)
    for correlation in _CORRELATIONS:
        seen, shapes = _whitened(places, correlation), _whitened(shares, correlation)
        sizes = (shapes * shapes).sum(axis=1) + 1e-9
        fitted = shapes.dot(seen) / sizes
        total, least = float((np.abs(seen) ** 2).sum()), 2 * len(times) * least_sigma**2
        determinant = math.log(1 - correlation**2)
        still = max(still, determinant - len(times) * math.log(total + least))
        likelihoods = determinant - len(times) * np.log(total - sizes * np.abs(fitted) ** 2 + least)
        shifts, moved = np.where(likelihoods > moved, fitted, shifts), np.maximum(likelihoods, moved)
    best = int(moved.argmax())
    delay_s = float(delays[best % len(delays)])
    if moved[best] - still < _LEAST_LOG_RATIO or times[-1] - delay_s < min(duration_s, 0.25):
        return None
    plausible = delays[(moved > moved[best] - 2).reshape(-1, len(delays)).any(axis=0)]
    errors = places - shifts[best] * shares[best]
    errors = (errors - np.mean(errors[shares[best] == shares[best, 0]]))[shares[best] > 0]
    distance, misfit = abs(shifts[best]) * shares[best, -1], math.sqrt(np.mean(np.abs(errors) ** 2))
    return Departure(
        float(plausible.mean()), float(plausible.std()), cmath.phase(shifts[best]), distance, misfit
    )


def _whitened(series: np.ndarray, correlation: float) -> np.ndarray:
    """Along the last axis, and with the best constant taken out."""
    whitened, constant = series.copy(), np.full(series.shape[-1], 1 - correlation)
    whitened[..., 1:] -= correlation * series[..., :-1]
    constant[0] = math.sqrt(1 - correlation**2)
    whitened[..., 0] *= constant[0]
    return np.asarray(whitened - whitened.dot(constant)[..., None] * (constant / constant.dot(constant)))


def _without_outliers(places: np.ndarray) -> np.ndarray:
    """A sighting far from the median of itself and its neighbours is replaced by that median."""
    trios = np.array([places[:-2], places[1:-1], places[2:]])
    medians = np.median(trios.real, axis=0) + 1j * np.median(trios.imag, axis=0)
    is_outlier = np.abs(places[1:-1] - medians) > 5 * np.median(np.abs(np.diff(places)))
    return np.concatenate([places[:1], np.where(is_outlier, medians, places[1:-1]), places[-1:]])
