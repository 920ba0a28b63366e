"""How long a move is safe for, wherever within its uncertainty the vehicle really is."""

import math
from collections.abc import Sequence

import numpy as np

from rc_async.estimation.motion import Belief
from rc_async.estimation.state import SPEED
from rc_async.estimation.timeline import Run
from rc_async.geometry.arena import Arena

MARGIN_PX = 1.5
FIRST_TURN_SIGMAS = 3.0
"""Fewer, because the short moves that learn the turn are checked against every guess at it."""
_SIGMAS = 3.4
_LONG_SHOT_SIGMAS = 0.2
_WELL_KNOWN, _SIGMAS_PER_DOUBT, _MOST_SIGMAS = 0.055, 28.0, 5.3
_SHARES = np.linspace(0, 1, 17)
# On a straight line the mean is linear in time and the covariance quadratic, so three knots give both.
_FROM_KNOTS = np.array([(2 * s * s - 3 * s + 1, 4 * s - 4 * s * s, 2 * s * s - s) for s in _SHARES]).T
_LEAVING_SLOPE = 0.25
_LEAVING_SLACK_PX = 6.0


def safe_for_s(
    beliefs: Sequence[Belief], run: Run, arena: Arena, beyond_s: float, sigmas: float | None = None
) -> float:
    """For how long after its start the run may go on, with `beyond_s` more of it to spare.

    The beliefs are either at the run's start, or already in it.
    """
    longer = run.prolonged(beyond_s)
    entered = (belief.entering(longer) for belief in beliefs)
    unsafe_at = min(_unsafe_at(belief, arena, sigmas or _sigmas_for(belief)) for belief in entered)
    return unsafe_at - run.start - beyond_s


def _sigmas_for(belief: Belief) -> float:
    if belief.is_long_shot:
        return _LONG_SHOT_SIGMAS
    # A vehicle that is little known may be further from the figures than the filter thinks.
    doubt = belief.deviation(SPEED) / float(belief.mean[SPEED])
    return min(_SIGMAS + _SIGMAS_PER_DOUBT * max(doubt - _WELL_KNOWN, 0), _MOST_SIGMAS)


def _unsafe_at(belief: Belief, arena: Arena, sigmas: float) -> float:
    while (end := belief.phase_end) < math.inf:
        start, is_spin = belief.time, not belief.gait[0]
        knots = []
        for share in (0.0, 0.5, 0.9999):
            belief.advance(start + share * (end - start))
            x, y, _, spread = belief.estimate()
            knots.append((x, y, *spread))
        samples = np.array(knots).T.dot(_FROM_KNOTS)
        clearance, slack = arena.slack(samples[0], samples[1], samples[2:], sigmas)
        if slack.min() < MARGIN_PX:
            # Too near already, it may still turn, or head away.
            is_safe = slack >= MARGIN_PX
            if is_spin:
                is_safe |= slack >= slack[0] - 1
            else:
                travelled = np.hypot(samples[0] - samples[0, 0], samples[1] - samples[1, 0])
                leaves = clearance - clearance[0] >= _LEAVING_SLOPE * travelled
                is_safe |= leaves & (slack >= slack[0] - _LEAVING_SLACK_PX) & (slack[0] < _LEAVING_SLACK_PX)
            if not is_safe.all():
                last = max(int(is_safe.argmin()) - 1, 0)
                spare = max(slack[last] - MARGIN_PX, 0) / max(slack[last] - slack[last + 1], 1e-9)
                return float(start + (last + min(spare, 1)) * _SHARES[1] * (end - start))
        belief.advance(end)
    return math.inf
