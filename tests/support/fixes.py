"""Sightings made up for the estimator's parts."""

import math

from rc_async.estimation.contract import Fix

TAG_PX = 38.0
FPS = 15


def fixes_at(places, rng, sigma, correlation=0.0):
    """One a frame, of complex places, with first-order autoregressive noise."""
    draws = sigma * rng.standard_normal((len(places) + 1, 2)).dot([1, 1j])
    error, fixes = draws[-1], []
    for index, place in enumerate(places):
        error = correlation * error + math.sqrt(1 - correlation**2) * draws[index]
        fixes.append(Fix(index / FPS, 0.0, (place + error).real, (place + error).imag))
    return fixes
