"""The blind move that shows where a vehicle faces, and how late the picture is."""

from collections.abc import Sequence

from hal.contracts.vehicle import Drive
from rc_async.agents.contract import CALIBRATING
from rc_async.agents.planning import Plan
from rc_async.agents.safety import MARGIN_TAGS
from rc_async.errors import TripFailed
from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.initialiser import TrackInitialiser
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.geometry.arena import Arena

_MOST_SILENT, _MOST_WEAK, _MOST_CONTRADICTIONS = 3, 5, 3
_LEAST_ROOM_TAGS = 0.1
_SHORTEST_S = 0.04
_LONGEST_STEP_S = 0.5
_TELLING_SIGMAS = 12.0
_NOISY_TAGS, _SLOWER = 0.035, 0.6
_SLOW_SHARE = 0.15
"""A slow vehicle's speed, as a share of the fastest's."""


def check_probes(initialiser: TrackInitialiser, most_silent: int = _MOST_SILENT) -> None:
    """Raises `TripFailed` once enough of them have come to nothing."""
    if initialiser.contradictions >= _MOST_CONTRADICTIONS:
        cause = (
            f"The vehicle moves, but not within {LONGEST_DELAY_S:g} s of its commands. The picture is later"
            " than that, or shows something else that moves."
        )
    elif initialiser.silent_probes >= most_silent or initialiser.weak_probes >= _MOST_WEAK:
        cause = (
            "The vehicle does not move when told to, even at full power. It is stuck, or its motors are"
            f" unpowered. If it did move, the picture is over {LONGEST_DELAY_S:g} s late."
        )
    else:
        return
    initialiser.forgive()
    raise TripFailed(cause)


def plan_probe(
    estimator: PredictiveEstimator,
    resting: Sequence[Sequence[Fix]],
    arena: Arena,
    now: float,
    *,
    can_cut: bool,
) -> Plan | None:
    """It is safe in every direction for the fastest vehicle, whatever a calibration says. None to wait."""
    model, link, initialiser = estimator.model, estimator.commands.link, estimator.initialiser
    if not resting:
        return None
    attempt = initialiser.silent_probes + initialiser.weak_probes
    rests = [estimator.noise.rest(fixes) for fixes in resting]
    rooms = [arena.clearance_at((rest.place.real, rest.place.imag)) for rest in rests]
    # What stands outside the field, beside something inside it, is taken for a second tag.
    room = min((room for room in rooms if room > _LEAST_ROOM_TAGS * model.tag_side), default=None)
    if room is None:
        raise TripFailed(
            "The vehicle is outside the field, in a keep-out zone, or too near one to find which way it"
            " faces. Move it clear."
        )
    check_probes(initialiser, _MOST_SILENT + (room < model.tag_side))  # Near an edge, the first are tiny.
    # A probe that showed little, or that noise may have hidden, is evidence of a slower vehicle.
    is_noisy = rests[0].sigma > _NOISY_TAGS * model.tag_side
    slowness = _SLOWER ** min(initialiser.weak_probes + initialiser.silent_probes * is_noisy, 2)
    move, fastest = model.probe(attempt), model.fastest_tags_s * model.tag_side
    safe_s = (room - MARGIN_TAGS * model.tag_side) / (fastest * slowness)
    if not can_cut:
        if safe_s < move.duration_s / 2:
            raise TripFailed(
                "This firmware cannot be stopped mid-move, and a first whole step might leave the field."
                " Put the vehicle in the middle of it."
            )
        return Plan(move, doing=CALIBRATING)
    usual_s = move.duration_s if isinstance(move, Drive) else _LONGEST_STEP_S
    wanted_s = min(max(usual_s, _TELLING_SIGMAS * rests[0].sigma / (_SLOW_SHARE * fastest)), 2 * usual_s)
    if not isinstance(move, Drive):
        if min(wanted_s, safe_s) + link.lateness_s > link.dependable_for_s(now) and safe_s < move.duration_s:
            return None
        safe_s -= link.lateness_s
    # Near an edge, what is safe for the fastest vehicle may not move any. A drive gains power as well.
    shortest_s = _SHORTEST_S * (1.25 if isinstance(move, Drive) else 1.7) ** min(attempt, 3)
    return Plan(move, min(max(safe_s, shortest_s), wanted_s), CALIBRATING)
