"""A change of delay that nothing but the vehicle's motion shows: a change-point test on recent sightings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.ensemble import TICK_S, Ensemble
from rc_async.estimation.noise import Rest
from rc_async.geometry.arena import Floats
from rc_async.motion.model import DELAY, HEADING, TAG_ANGLE
from rc_async.motion.sampling import MEMBERS

_CHANGES_S = np.arange(-50, 41) * 0.02
_NO_CHANGE = 50
_OUTLIER_COST = 30.0
_GOOD_FIT_COST = 6.0
_CHANGE_COSTS = 7.0 + np.abs(_CHANGES_S) * np.where(_CHANGES_S < 0, 24.0, 10.0)
"""Twice the log of the odds against each. To take the picture for fresher than it is does the more harm."""
_RETURN_COST, _SAME_DELAY_S = 2.0, 0.07
"""A delay that has changed is likely to change back."""
_FIXES_PER_SAMPLE = 2.5
"""The forecast's errors are alike in neighbouring frames, so these do not count as independent."""
_SLIP_TAGS, _SLIP_RAD = 0.06, 0.08
"""An error this small is better explained by the wheels."""


class DelayChange(NamedTuple):
    first_fix: int
    delays_s: Floats
    """One for each member, in ascending order."""


def find_delay_change(
    forecast: Ensemble, fixes: Sequence[Fix], noise: Rest, earlier_delays_s: Iterable[float] = ()
) -> DelayChange | None:
    """None of the fixes has been fused into the forecast."""
    delays = float(forecast.parameters[DELAY].mean()) + _CHANGES_S
    costs = _costs(forecast, fixes, delays, noise)
    costs[:, (delays < -fixes[-1].age_s - TICK_S) | (delays > LONGEST_DELAY_S)] = _OUTLIER_COST
    gains = (costs[::-1, _NO_CHANGE, None] - costs[::-1]).cumsum(axis=0)[::-1][:-1]
    samples = np.minimum(np.maximum(np.arange(len(fixes), 1, -1) / 2, 1.0), _FIXES_PER_SAMPLE)
    is_familiar = np.any([np.abs(delays - earlier) < _SAME_DELAY_S for earlier in earlier_delays_s], axis=0)
    evidences = gains / samples[:, None] - np.where(
        is_familiar & (np.abs(_CHANGES_S) > 2 * _SAME_DELAY_S), _RETURN_COST, _CHANGE_COSTS
    )
    first, best = np.unravel_index(evidences.argmax(), evidences.shape)
    evidence = evidences[first]
    if evidence[best] < 0 or np.quantile(costs[first:, best], 0.75) > _GOOD_FIT_COST:
        return None
    shares = np.exp((evidence - evidence[best]) / 2).cumsum()
    quantiles = (np.arange(MEMBERS) + 0.5) / MEMBERS * shares[-1]
    return DelayChange(int(first), delays[np.searchsorted(shares, quantiles)])


def _costs(forecast: Ensemble, fixes: Sequence[Fix], delays: Floats, noise: Rest) -> Floats:
    """The squared Mahalanobis distance of each fix from the path, at each delay."""
    captured = np.array([fix.stamp for fix in fixes])[:, None] - delays
    times, poses = forecast.poses(captured.min(), captured.max())
    poses = poses.copy()
    poses[:, HEADING] += forecast.parameters[TAG_ANGLE]
    means = poses.mean(axis=2)
    x, y, heading = (poses - means[:, :, None]).transpose(1, 0, 2)
    timing_s = np.hypot(fixes[-1].jitter_s, 0.012)
    dx, dy, turn = np.diff(means, axis=0, prepend=means[:1]).T * (timing_s / TICK_S)
    least = noise.sigma**2 + (_SLIP_TAGS * forecast.model.tag_side) ** 2
    moments = (
        *means.T,
        (x * x).mean(axis=1) + dx * dx + least,
        (x * y).mean(axis=1) + dx * dy,
        (y * y).mean(axis=1) + dy * dy + least,
        (heading * heading).mean(axis=1) + turn * turn + noise.heading_sigma**2 + _SLIP_RAD**2,
    )
    x, y, heading, xx, xy, yy, heading_variance = (np.interp(captured, times, moment) for moment in moments)
    seen = np.array([(fix.x, fix.y, fix.heading_rad) for fix in fixes], float).T[:, :, None]
    x, y = x - seen[0], y - seen[1]
    costs = (yy * x * x - 2 * xy * x * y + xx * y * y) / (xx * yy - xy * xy)
    if forecast.knows_tag_angle:
        costs += np.nan_to_num((heading - seen[2] + np.pi) % (2 * np.pi) - np.pi) ** 2 / heading_variance
    return np.asarray(np.minimum(costs, _OUTLIER_COST))
