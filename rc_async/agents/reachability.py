"""Where the vehicle may be if it has not done as it was told, and the picture has not yet shown that."""

from functools import cache

import numpy as np

from rc_async.agents.planning import PlanningState
from rc_async.geometry.arena import Floats
from rc_async.motion.model import POSE
from rc_async.motion.sampling import mean
from rc_async.references.curves import Places

_KNOTS = 6
_FASTER, _FASTER_PER_NOISE, _FASTER_UNIDENTIFIED = 1.1, 0.2, 0.3
"""By how much it may outrun the model: more if that fits badly, or has hardly been learnt."""
_pairs = cache(np.triu_indices)


def reachable_stops(state: PlanningState, stops: Floats) -> Places:
    """For each mean stop (x, y and heading by time), a row of the places where it may stop instead.

    It may have been held from any pose on its way that the sightings have not confirmed, until any later one,
    and then have done the rest from the wrong pose. Or it may be faster than the model has learnt.
    """
    ensemble, earlier = state.track.ensemble, state.track.confirmation.unconfirmed_headings
    unseen = np.vstack(
        [mean(ensemble.poses(state.track.surely_seen_until, state.now, _KNOTS)[1]), state.mean[POSE]]
    )
    x, y, headings = np.vstack([*((*unseen[0, :2], heading) for heading in earlier), unseen]).T
    places, (held, freed) = x + 1j * y, _pairs(len(x))
    ends = (stops[0] + 1j * stops[1])[:, None]
    after_holds = places[held] + np.exp(1j * (headings[held] - headings[freed])) * (ends - places[freed])
    faster = _FASTER + _FASTER_PER_NOISE * ensemble.noise_scale + _FASTER_UNIDENTIFIED * state.is_identifying
    return np.hstack([after_holds, places[0] + faster * (ends - places[0])])
