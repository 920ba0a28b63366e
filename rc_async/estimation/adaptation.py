"""Noise that is learnt while driving: the model's errors, and the drift of the delay."""

import math
from collections import deque

import numpy as np

from rc_async.estimation.ensemble import Ensemble
from rc_async.geometry.arena import Floats
from rc_async.motion.model import DELAY
from rc_async.motion.sampling import variance

_LEAST_SCALE = 0.8
_FORECAST_EVERY_S = 0.4
_MOST_SIGMAS = 3.0
_DRIFT_RANGE = (0.004**2, 0.07**2)
"""Of the delay's variance a second."""
_DRIFT_MEMORY_S = 6.0
_LONGEST_DRIFT_S = 0.15
_LONGEST_SKIP_S = 1.0


class ProcessNoiseTuner:
    """Compares estimates of the present with hindsight, and scales the noise so that their NEES is right."""

    def __init__(self) -> None:
        self._forecasts: deque[tuple[float, Floats, Floats]] = deque()

    def update(self, ensemble: Ensemble, now: float, *, is_moving: bool) -> float:
        """Gives the length of an error that the estimate's uncertainty cannot account for, or else 0."""
        excess = 0.0
        if self._forecasts and self._forecasts[0][0] < ensemble.seen_until:
            time, mean, covariance = self._forecasts.popleft()
            error = ensemble.state_at(time)[:2].mean(axis=1) - mean
            nees = float(error.dot(np.linalg.solve(covariance, error)))
            scale = ensemble.noise_scale * math.exp(0.055 * (min(nees, 10.0) - 1.4))
            ensemble.noise_scale = min(max(scale, _LEAST_SCALE), ensemble.model.most_noise_scale)
            excess = math.hypot(*error) * max(1 - _MOST_SIGMAS / math.sqrt(nees + 1e-9), 0.0)
        if is_moving and not (self._forecasts and now < self._forecasts[-1][0] + _FORECAST_EVERY_S):
            places = ensemble.state_at(now)[:2]
            self._forecasts.append((now, places.mean(axis=1), np.cov(places) + 1e-6 * np.eye(2)))
        return excess


class DelayDrift:
    """The delay as a random walk, whose rate is fitted to its own corrections (expectation-maximisation)."""

    def __init__(self) -> None:
        self._rate = 0.025**2
        self._earlier: tuple[float, float, float] | None = None

    def apply(self, ensemble: Ensemble, duration_s: float, skip_s: float) -> None:
        """Half of the members take a break in the cadence for a change of delay, and half for lost frames."""
        delays = ensemble.parameters[DELAY]
        if skip_s and abs(skip_s) < _LONGEST_SKIP_S and variance(delays) < skip_s**2 / 2:
            delays += skip_s * (ensemble.noise(1)[0] > 0)
        if variance(delays) < self._rate * _DRIFT_MEMORY_S:
            delays += math.sqrt(self._rate * min(duration_s, 1.0)) * ensemble.noise(1)[0]

    def update(self, ensemble: Ensemble, now: float) -> None:
        """Call it only while the vehicle is seen to move, since nothing else shows the delay."""
        if self._earlier and now < self._earlier[0] + 0.5:
            return
        delays = ensemble.parameters[DELAY]
        mean, spread = float(delays.mean()), float(variance(delays))
        if self._earlier:
            then, earlier_mean, earlier_variance = self._earlier
            elapsed_s = min(now - then, _DRIFT_MEMORY_S / 2)
            moved = min((mean - earlier_mean) ** 2, _LONGEST_DRIFT_S**2) + spread - earlier_variance
            rate = self._rate + (moved - self._rate * elapsed_s) / _DRIFT_MEMORY_S
            self._rate = min(max(rate, _DRIFT_RANGE[0]), _DRIFT_RANGE[1])
        self._earlier = now, mean, spread
