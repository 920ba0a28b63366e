"""Finding where something stands still, among ghosts and other tags."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from rc_async.estimation.contract import Fix

LEAST_NOISE_PX = 0.3
_FIXES_TO_SETTLE = 5
_EXPLAINED_SHARE = 0.5


class RestingPlace(NamedTuple):
    x: float
    y: float
    noise_px: float
    fixes: int


def centre(fixes: Sequence[Fix]) -> tuple[float, float]:
    return sum(fix.x for fix in fixes) / len(fixes), sum(fix.y for fix in fixes) / len(fixes)


def is_still(fixes: Sequence[Fix], noise_px: float) -> bool:
    half = len(fixes) // 2
    return math.dist(centre(fixes[:half]), centre(fixes[-half:])) < 3 * noise_px * math.sqrt(2 / half)


def resting_places(fixes: Sequence[Fix]) -> list[RestingPlace]:
    """Every place at which these fixes lie still, the busiest first."""
    if len(fixes) < _FIXES_TO_SETTLE:
        return []
    points = [(fix.x, fix.y) for fix in fixes]
    # The nearer of the two before, because a second tag may take every other message.
    hops = [
        min(math.dist(c, b), math.dist(c, a)) for a, b, c in zip(points, points[1:], points[2:], strict=False)
    ]
    radius = min(max(4 * statistics.median(hops), 4.0), 30.0)
    places, left = [], list(fixes)
    for newest in points[:-6:-1]:
        near = [fix for fix in left if math.dist(newest, (fix.x, fix.y)) < radius]
        if len(near) < _FIXES_TO_SETTLE:
            continue
        left = [fix for fix in left if fix not in near]
        noise_px = max(min(statistics.median(hops) / 1.2, _scatter(near)), LEAST_NOISE_PX)
        if is_still(near, noise_px):
            places.append(RestingPlace(*centre(near), max(_scatter(near), LEAST_NOISE_PX), len(near)))
    # What is left over may be the vehicle itself, not yet seen often enough.
    is_explained = sum(place.fixes for place in places) >= _EXPLAINED_SHARE * len(fixes) and not any(
        sum(fix.distance_to(other) < radius for other in left) > 1 for fix in left[-3:]
    )
    return sorted(places, key=lambda place: -place.fixes) if is_explained else []


def _scatter(fixes: Sequence[Fix]) -> float:
    x, y = centre(fixes)
    return math.sqrt(sum((fix.x - x) ** 2 + (fix.y - y) ** 2 for fix in fixes) / (2 * len(fixes) - 2))
