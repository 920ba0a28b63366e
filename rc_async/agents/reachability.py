"""Where the vehicle may be if it has not done as it was told, and the picture has not yet shown that."""

import numpy as np

from rc_async.agents.planning import PlanningState
from rc_async.geometry.arena import Floats
from rc_async.motion.sampling import mean

_KNOTS = 6
_SHARES = np.array([0.0, 1 / 3, 2 / 3, 1.0])
_PAIRS = [np.triu_indices(knots) for knots in range(_KNOTS + 2)]


def reachable_stops(state: PlanningState, stops: Floats) -> np.ndarray:
    """For each mean stop (x, y and heading by time), a row of the places where it may stop instead.

    It may have been held for any part of the unseen time, and done the rest from the wrong pose. It may have
    missed a turn that no travel has shown.
    """
    ensemble, confirmed = state.track.ensemble, state.track.confirmation
    poses = np.vstack([mean(ensemble.poses(ensemble.seen_until, state.now, _KNOTS)[1]), state.mean[:3]])
    places, headings = poses[:, 0] + 1j * poses[:, 1], poses[:, 2]
    ends = (stops[0] + 1j * stops[1])[:, None]
    held, freed = _PAIRS[len(poses)]
    after_holds = places[held] + np.exp(1j * (headings[held] - headings[freed])) * (ends - places[freed])

    least, most = confirmed.unconfirmed_headings
    errors = least + (most - least) * _SHARES - headings[0]
    return np.hstack([after_holds, places[0] + np.exp(1j * errors) * (ends - places[0])])
