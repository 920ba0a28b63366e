"""What the sightings captured at rest show of an arrival."""

import enum

from rc_async.agents.contract import Arrival
from rc_async.agents.planning import PlanningState
from rc_async.estimation.noise import Rest
from rc_async.geometry.plane import wrap
from rc_async.references.contract import Goal

_LEAST_FIXES, _ENOUGH_FIXES = 3, 45
_SIGMAS = 3.1
"""The true place is further than this from the estimate, and outwards too, in under 1 % of arrivals."""
_PARKING_SIGMAS = 2.5
"""How near the estimate can be brought to the target, when noise is what limits that."""
_DETECTOR_BIAS_TAGS = 0.006


class Verdict(enum.Enum):
    UNDECIDED = enum.auto()
    MISSED = enum.auto()


def judge_arrival(rest: Rest, fixes: int, goal: Goal, tag_side: float) -> Arrival | Verdict:
    distance, bias = abs(rest.place - goal.place), _DETECTOR_BIAS_TAGS * tag_side
    shown = distance + bias + _SIGMAS * rest.place_sigma
    if shown <= goal.tolerance and fixes >= _LEAST_FIXES:
        return Arrival((rest.place.real, rest.place.imag), goal.tolerance)
    best_sigma = rest.sigma_after(max(fixes, _ENOUGH_FIXES))
    attainable = max(goal.tolerance, bias + (_SIGMAS + _PARKING_SIGMAS) * best_sigma)
    if fixes >= _ENOUGH_FIXES:
        return Arrival((rest.place.real, rest.place.imag), shown) if shown <= attainable else Verdict.MISSED
    # Waiting is worth it only while there is a fair chance that more sightings will show the arrival.
    likely = distance - 0.7 * (rest.place_sigma - best_sigma) + bias + _SIGMAS * best_sigma
    return Verdict.MISSED if likely > attainable else Verdict.UNDECIDED


def judge_heading(
    state: PlanningState, heading_rad: float, tolerance_rad: float, misses: int
) -> Verdict | None:
    """None if the vehicle faces that way. Each earlier miss lowers the certainty that is asked for."""
    if state.faces(heading_rad, tolerance_rad, 0.5 + 0.15 * misses):
        return None
    error = abs(wrap(heading_rad - state.heading))
    is_measured = state.track.newest.heading_rad is not None
    is_early = is_measured and len(state.track.at_rest) < 2 * _LEAST_FIXES and error < tolerance_rad
    return Verdict.UNDECIDED if is_early else Verdict.MISSED
