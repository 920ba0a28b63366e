"""From nothing known to the start of a track: see the vehicle at rest, then see it leave."""

import math
from collections import deque
from typing import NamedTuple

from hal.contracts.vehicle import Drive, Stage
from rc_async.estimation.commands import CommandHistory, CommandRecord
from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.departure import Departure, find_departure
from rc_async.estimation.noise import NoiseModel

_FIXES_TO_SETTLE, _FIXES_TO_JUDGE_NOISE = 5, 30
_FIXES_KEPT = 45
_SETTLING_S = 0.6
_SAME_PLACE_TAGS = 0.5
"""Two tags cannot be this close."""
_FORGET_AFTER_S = 1.5
_REACH_TAGS = 3.5
_LEAST_SIGMA_TAGS = 0.004
_VAGUEST_DELAY_S = 0.07
_TELLING_SIGMAS, _TELLING_TAGS = 4.0, 0.05
_SHARP_TAGS = 0.028
"""A place that is known less well than this may be under correlated noise, which takes longer to judge."""


class Start(NamedTuple):
    probe: CommandRecord
    departure: Departure
    fixes: list[Fix]
    """From before the move until now."""

    @property
    def heading_rad(self) -> float:
        is_backward = isinstance(self.probe.command, Drive) and self.probe.command.left < 0
        return self.departure.direction_rad + math.pi * is_backward


class TrackInitialiser:
    """It watches every place where something stands, since only motion tells the vehicle from a second tag."""

    def __init__(self, commands: CommandHistory, noise: NoiseModel, tag_side: float) -> None:
        self.probe: CommandRecord | None = None
        self.failed_probes = 0
        """In a row, after which nothing was seen to have moved."""
        self._commands, self._noise, self._tag_side = commands, noise, tag_side
        self._last_move = commands.last_move
        self._places: list[deque[Fix]] = []
        self._origins: list[tuple[complex, float]] = []
        self._seen_from = math.inf
        """From this stamp on, sightings are known to show the last move's end."""

    @property
    def resting(self) -> list[deque[Fix]]:
        """The sightings at each place where the vehicle may stand, the busiest first.

        Empty until every move has been seen, and while a place has too few sightings to judge.
        """
        if self._last_move is not self._commands.last_move or self.probe:
            return []
        candidates = [fixes for fixes in self._places if len(fixes) > 1]
        return sorted(candidates, key=len, reverse=True) if all(map(self._is_settled, candidates)) else []

    def _is_settled(self, fixes: deque[Fix]) -> bool:
        if not _FIXES_TO_SETTLE <= len(fixes) < _FIXES_TO_JUDGE_NOISE:
            return len(fixes) >= _FIXES_TO_SETTLE
        return self._noise.rest(fixes).place_sigma < _SHARP_TAGS * self._tag_side

    def observe(self, fix: Fix) -> Start | None:
        if self._last_move is not self._commands.last_move:
            self._note_move()
        if self.probe:
            return self._watch_probe(self.probe, fix)
        if fix.stamp > min(self._commands.still_since + LONGEST_DELAY_S + _SETTLING_S, self._seen_from):
            self._note_rest(fix)
        return None

    def _note_move(self) -> None:
        self._last_move = self._commands.last_move
        if not self.probe:
            self._places = self.resting
            self.probe = self._last_move if self._places else None
            self._origins = [(rest.place, rest.sigma) for rest in map(self._noise.rest, self._places)]
        self._seen_from = math.inf

    def _note_rest(self, fix: Fix) -> None:
        self._places = [fixes for fixes in self._places if fix.stamp - fixes[-1].stamp < _FORGET_AFTER_S]
        for fixes in self._places:
            if abs(fix.place - fixes[len(fixes) // 2].place) < _SAME_PLACE_TAGS * self._tag_side:
                fixes.append(fix)
                return
        self._places.append(deque([fix], _FIXES_KEPT))

    def _watch_probe(self, probe: CommandRecord, fix: Fix) -> Start | None:
        (origin, sigma), fixes = min(
            zip(self._origins, self._places, strict=True), key=lambda p: abs(fix.place - p[0][0])
        )
        shown_at = probe.end + LONGEST_DELAY_S + _SETTLING_S
        if abs(fix.place - origin) < _REACH_TAGS * self._tag_side:
            fixes.append(fix)
            least_sigma, has_left = _LEAST_SIGMA_TAGS * self._tag_side, abs(fix.place - origin) > 2 * sigma
            if has_left and (
                found := find_departure(fixes, probe.start, probe.end - probe.start + 1e-3, least_sigma)
            ):
                is_far = found.distance > max(_TELLING_SIGMAS * sigma, _TELLING_TAGS * self._tag_side)
                if is_far and found.delay_sigma_s < _VAGUEST_DELAY_S:
                    return Start(probe, found, list(fixes))
                if found.distance > 3 * sigma:
                    shown_at = probe.end + found.delay_s + 3 * found.delay_sigma_s + _SETTLING_S
        if probe.stage is Stage.REFUSED or fix.stamp > shown_at:
            # It may have moved while nobody was looking, or never have been told to.
            was_missed = probe.may_be_lost or probe.stage is Stage.REFUSED
            was_missed |= abs(fix.place - origin) > max(3 * _TELLING_TAGS * self._tag_side, 6 * sigma)
            self.failed_probes += not was_missed
            self.probe, self._places, self._seen_from = None, [], fix.stamp
        return None
