"""The delay, heading and speed, from one forward move that starts at rest."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hal.contracts.vehicle import Drive, Stage
from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.rest import RestingPlace
from rc_async.estimation.timeline import Run

_DELAY_STEP_S = 0.01
_FASTEST_PX_S = 1500.0
_SETTLING_S = 0.35
_RECENT = 8
_CLEARLY_PX = 4.0
_LONGEST_GAP_S = 0.7
"""If the departure falls in a longer gap between fixes, it does not show the delay."""
_EVEN_LINK_S = 0.025


class Departure(NamedTuple):
    place: RestingPlace
    hidden_delay_s: float
    """The delay, less the fixes' own age."""
    heading_rad: float
    speed_px_s: float
    power_percent: int | None
    """Of a timed vehicle."""


class Probe:
    """Watches the places where the vehicle may have stood, until one of them moves."""

    def __init__(self, run: Run, places: Sequence[RestingPlace]) -> None:
        self.run = run
        self.fixes: list[Fix] = []
        self.stirred = False
        """Something has moved, if too little to measure."""
        self.places = places
        self._over_at = math.inf

    @property
    def has_failed(self) -> bool:
        over_at = min(self._over_at, self.run.end + LONGEST_DELAY_S + _SETTLING_S)
        return bool(self.fixes) and self.fixes[-1].stamp > over_at

    def was_missed(self, places_now: Sequence[RestingPlace]) -> bool:
        """Whether it failed only because nobody saw it: the vehicle has clearly gone elsewhere."""
        return any(
            all(math.dist(old[:2], new[:2]) > _CLEARLY_PX + 6 * old.noise_px for new in places_now)
            for old in self.places
        )

    def observe(self, fix: Fix) -> Departure | None:
        self.fixes.append(fix)
        for place in self.places:
            if departure := self._fit(place):
                return departure
        return None

    def _fit(self, place: RestingPlace) -> Departure | None:
        threshold = max(3.5 * place.noise_px, 2.0)
        reach = _FASTEST_PX_S * (self.run.end - self.run.start) + 30
        recent = [fix for fix in self.fixes[-_RECENT:] if self._is_of(place, fix, reach)]
        has_left = [fix.distance_to(place) > threshold for fix in recent]
        if len(has_left) < 3 or not all(has_left[-3:]):
            return None
        own = [(fix.stamp, fix.x, fix.y) for fix in self.fixes if self._is_of(place, fix, reach)]
        rows = _without_strays(np.array(own) - (self.run.start, place.x, place.y))
        if len(rows) < 3:
            return None
        times, shifts = rows[:, 0], rows[:, 1:]
        durations = np.maximum(self.run.end - self.run.start + self._duration_errors_s(), 3 * _DELAY_STEP_S)
        delays = np.arange(0, min(max(times[-1], _DELAY_STEP_S), LONGEST_DELAY_S), _DELAY_STEP_S)
        delays, durations = (grid.ravel() for grid in np.meshgrid(delays, durations))
        driven = np.clip(times - delays[:, None], 0, durations[:, None])
        velocities = driven @ shifts / ((driven**2).sum(axis=1) + 1e-9)[:, None]
        misses = ((driven[:, :, None] * velocities[:, None] - shifts) ** 2).sum(axis=2)
        best = int(misses.sum(axis=1).argmin())
        speed, duration_s = math.hypot(*velocities[best]), durations[best]
        distance = speed * driven[best, -1]
        moving = driven[best] > 0
        if moving.sum() < 3 or np.sqrt(misses[best, moving].mean()) > 3 * place.noise_px + 0.15 * distance:
            return None
        first_moving = int(moving.argmax())
        if first_moving and times[first_moving] - times[first_moving - 1] > _LONGEST_GAP_S:
            return None
        is_whole = times[-1] - delays[best] > duration_s + _SETTLING_S / 2
        if distance > (max(6 * place.noise_px, 4.0) if is_whole else max(14 * place.noise_px, 9.0)):
            power = self.run.command.left if isinstance(self.run.command, Drive) else None
            return Departure(place, float(delays[best]), math.atan2(*velocities[best][::-1]), speed, power)
        if is_whole and distance > threshold:
            self.stirred = True
            self._over_at = self.run.end + delays[best] + _SETTLING_S
        return None

    def _duration_errors_s(self) -> np.ndarray:
        """On an uneven link, a move that is cut lasts much more or less than was meant."""
        is_uneven = self.run.stage is Stage.CUT and self.run.start_spread_s > _EVEN_LINK_S
        return np.array(
            [sigmas * self.run.start_spread_s for sigmas in ((0, -1, 1, -2, 2, 3) if is_uneven else (0,))]
        )

    def _is_of(self, place: RestingPlace, fix: Fix, reach: float) -> bool:
        return fix.distance_to(place) < reach and not any(
            fix.distance_to(other) < 5 * other.noise_px + 1 for other in self.places if other is not place
        )


def _without_strays(rows: np.ndarray) -> np.ndarray:
    """Keep the unbroken trail that leads away from the place."""
    kept, last, hop = [], np.zeros(3), 0.0
    for row in rows:
        gap_s = min(max(row[0] - last[0], 0.03), 0.5)
        distance = math.hypot(row[1] - last[1], row[2] - last[2])
        if distance < 15 + min(gap_s * 300, 45) + gap_s * 3 * hop:
            kept.append(row)
            last, hop = row, distance / gap_s
    return np.array(kept).reshape(-1, 3)
