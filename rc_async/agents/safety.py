"""The safety filter. Every command from every source passes it.

A command is safe for as long as the vehicle can still stop clear after it, wherever within its uncertainty it
really is, and even if it has not done as it was told since it was last seen.
"""

import math

import numpy as np

from hal.contracts.vehicle import FORWARD_S, Drive, Move, Step
from rc_async.agents.planning import PlanningState, Preview
from rc_async.agents.reachability import reachable_stops
from rc_async.geometry.arena import Floats
from rc_async.motion.model import HEADING
from rc_async.motion.sampling import mean, variance

MARGIN_TAGS = 0.04
_TURNING_ROOM_TAGS = 0.1
_REACH_SIGMAS, _BEYOND_FURTHEST = 1.3, 1.15
_SIGMAS, _RIVAL_SIGMAS, _CREEP_SIGMAS = 3.5, 2.2, 2.0
_HEADING_GROWTH = 0.08
"""A straight move adds less than this to the heading's sigma, and is not held back by it."""
_CREEP_TAGS = 0.13
"""A vehicle that has been seen at rest may always move this far, since only motion shows its heading."""
_LEEWAY_TAGS = 0.15
"""How far over the line that may take one which cannot reverse. The tag is still in the picture there."""


def allowed_s(state: PlanningState, move: Move, wanted_s: float, elapsed_s: float | None = None) -> float:
    """For how much of the time wanted the move may run. `elapsed_s` is for a step that is under way."""
    link, is_drive = state.link, isinstance(move, Drive)
    # A drive ends by itself, but may start late and so from further on. A step's cut may come late.
    late_s = (0.0 if state.is_still else min(link.lateness_s, wanted_s)) if is_drive else link.lateness_s
    horizon_s, steps = (wanted_s + late_s, 1 + state.is_still) if is_drive else (math.inf, 1)
    safe_s = math.inf
    for each in state, *state.rivals:
        preview = each.preview(move, horizon_s, steps=steps, elapsed_s=elapsed_s)
        margins = _margins(each, move, preview.times_s + (elapsed_s or 0.0))
        clear_s = _safe_s(each, preview, margins, _SIGMAS if each is state else _RIVAL_SIGMAS) - late_s
        if clear_s < wanted_s and state.track.is_settled:
            if not state.is_by_hand and isinstance(move, Step):
                margins = np.where(margins > margins[0], 0.0, -_LEEWAY_TAGS * state.model.tag_side)
            clear_s = max(clear_s, _creep_s(each, preview, margins))
        safe_s = min(safe_s, clear_s)
    if safe_s < math.inf and not is_drive:
        # Only a cut ends a step early, and a link that drops loses it.
        safe_s = min(safe_s, link.dependable_for_s(state.now) - late_s)
    heading_sigmas = np.sqrt(variance(state.preview(move, horizon_s).stops[HEADING]))
    slacks = max(state.most_heading_sigma, heading_sigmas[0] + _HEADING_GROWTH) - heading_sigmas
    return min(safe_s, wanted_s, _first_crossing_s(state.preview(move, horizon_s).times_s, slacks))


def _margins(state: PlanningState, move: Move, times_s: Floats) -> Floats:
    """A vehicle that cannot reverse must stop where it still has room to turn."""
    margins, offset = np.full(len(times_s), MARGIN_TAGS * state.model.tag_side), state.tag_offset
    margins *= 1 + (not state.track.is_settled) + 2 * state.is_by_hand
    if isinstance(move, Step):
        is_forward = times_s > move.duration_s - FORWARD_S + 1e-6
        margins[is_forward] += abs(offset) - offset.real + _TURNING_ROOM_TAGS * state.model.tag_side
    return margins


def _safe_s(state: PlanningState, preview: Preview, margins: Floats, sigmas: float) -> float:
    arena, (means, covariances) = state.arena, _moments(preview)
    places, spreads = reachable_stops(state, means), np.sqrt(covariances[0] + covariances[2])
    reach = np.abs(places - state.place).max() + sigmas * spreads.max()
    if arena.clearance_at((state.place.real, state.place.imag)) > reach + margins[-1]:
        return math.inf
    clearances = arena.clearance(places.real.ravel(), places.imag.ravel()).reshape(places.shape)
    # The way to a stop is skewed, as between braking and coasting, so the furthest member is checked too.
    offsets = preview.stops[0] + 1j * preview.stops[1] - state.place
    furthest = (
        state.place + _BEYOND_FURTHEST * offsets[np.arange(len(offsets)), np.abs(offsets).argmax(axis=1)]
    )
    slacks = (
        arena.clearance(furthest.real, furthest.imag),
        arena.slack(means[0], means[1], covariances, sigmas)[1],
        clearances.min(axis=1) - _REACH_SIGMAS * spreads,
    )
    return min(_first_crossing_s(preview.times_s, _above(slack, margins)) for slack in slacks)


def _creep_s(state: PlanningState, preview: Preview, margins: Floats) -> float:
    means, covariances = _moments(preview)
    moved = np.sqrt(mean((preview.stops[:2] - state.members[:2, None]) ** 2).sum(axis=0))
    clearances = state.arena.slack(means[0], means[1], covariances, _CREEP_SIGMAS)[1]
    slacks = _CREEP_TAGS * state.model.tag_side - moved, _above(clearances, margins)
    return float(min(preview.times_s[-1], *(_first_crossing_s(preview.times_s, slack) for slack in slacks)))


def _above(clearances: Floats, margins: Floats) -> Floats:
    """A vehicle that is too near already may still do what makes that no worse."""
    return np.asarray(clearances - np.minimum(clearances[0] - 0.01, margins))


def _moments(preview: Preview) -> tuple[Floats, Floats]:
    """The stops' means, and the xx, xy and yy of their covariances."""
    means = mean(preview.stops)
    x, y = preview.stops[:2] - means[:2, :, None]
    return means, mean(np.array([x * x, x * y, y * y]))


def _first_crossing_s(times_s: Floats, slacks: Floats) -> float:
    """When the slack first runs out."""
    values = slacks.tolist()
    for index, slack in enumerate(values):
        if slack < 0:
            if not index:
                return 0.0
            share = values[index - 1] / (values[index - 1] - slack)
            return float(times_s[index - 1] + share * (times_s[index] - times_s[index - 1]))
    return math.inf
