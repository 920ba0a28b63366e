"""From nothing known to the start of a track: see the vehicle at rest, then see it leave."""

import math
from collections import deque
from typing import NamedTuple

from hal.contracts.vehicle import Drive, Stage
from rc_async.estimation.commands import CommandHistory, CommandRecord
from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.departure import Departure, find_departure
from rc_async.estimation.noise import NoiseModel, Rest

_FIXES_TO_SETTLE, _FIXES_TO_TRUST, _FIXES_TO_JUDGE_NOISE = 5, 9, 30
"""A few sightings under correlated noise can look steady by chance."""
_FIXES_KEPT = 45
_SETTLING_S = 0.6
_SAME_PLACE_TAGS = 0.5
"""Two tags cannot be this close."""
_FORGET_AFTER_S = 1.5
_REACH_TAGS_S, _REACH_TAGS = 12.0, 3.5
_LEAST_SIGMA_TAGS = 0.004
_VAGUEST_DELAY_S = 0.07
_TELLING_SIGMAS, _CERTAIN_SIGMAS, _TELLING_TAGS = 4.0, 16.0, 0.05
_GHOST_SIGMAS = 10.0
_SLOWEST_TAGS_S = 0.35
_SAME_DELAY_S = 0.55
_LATEST_DELAY_S = LONGEST_DELAY_S - 0.15
"""A best fit at the end of the search is of a delay beyond it."""
_SHARP_TAGS = 0.022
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
    """It watches everything that stands, since only motion tells the vehicle from a second tag."""

    def __init__(self, commands: CommandHistory, noise: NoiseModel, tag_side: float) -> None:
        self.probe: CommandRecord | None = None
        self.silent_probes = self.weak_probes = self.contradictions = 0
        """Probes that showed no motion, that showed too little, and that disagreed about the delay."""
        self._commands, self._noise, self._tag_side = commands, noise, tag_side
        self._last_move = commands.last_move
        self._places: list[deque[Fix]] = []
        self._watched: list[tuple[Rest, deque[Fix]]] = []
        self._departure: Departure | None = None
        self._last_delay_s: float | None = None
        self._must_agree = False
        self._seen_from = math.inf
        """From this stamp on, sightings are known to show the last move's end."""

    def forgive(self) -> None:
        """For a new attempt, after someone has had the chance to mend the cause."""
        self.silent_probes = self.weak_probes = self.contradictions = 0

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
        if len(fixes) < (_FIXES_TO_TRUST if self._must_agree else _FIXES_TO_SETTLE):
            return False
        is_sharp = self._noise.rest(fixes).place_sigma < _SHARP_TAGS * self._tag_side
        return is_sharp or len(fixes) >= _FIXES_TO_JUDGE_NOISE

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
            self._watched = [(self._noise.rest(fixes), fixes) for fixes in self._places]
            self._departure = None
        self._seen_from = math.inf

    def _note_rest(self, fix: Fix) -> None:
        self._places = [fixes for fixes in self._places if fix.stamp - fixes[-1].stamp < _FORGET_AFTER_S]
        for fixes in self._places:
            if abs(fix.place - fixes[len(fixes) // 2].place) < _SAME_PLACE_TAGS * self._tag_side:
                fixes.append(fix)
                return
        self._places.append(deque([fix], _FIXES_KEPT))

    def _watch_probe(self, probe: CommandRecord, fix: Fix) -> Start | None:
        rest, fixes = min(self._watched, key=lambda watched: abs(fix.place - watched[0].place))
        moved, duration_s = abs(fix.place - rest.place), probe.end - probe.start + 1e-3
        if moved < self._reach(probe):
            fixes.append(fix)
            if moved > 2 * rest.sigma:
                self._departure = find_departure(
                    fixes, probe.start, duration_s, _LEAST_SIGMA_TAGS * self._tag_side
                )
                if (found := self._departure) and self._is_telling(found, probe, fixes):
                    left_at, radius = probe.start + found.delay_s, _GHOST_SIGMAS * rest.sigma
                    # A ghost among the sightings at rest would pass for noise.
                    kept = [
                        old for old in fixes if old.stamp > left_at or abs(old.place - rest.place) < radius
                    ]
                    return Start(probe, found, kept)
        found = self._departure if self._departure and self._departure.distance > 3 * rest.sigma else None
        delay_s = found.delay_s + 3 * found.delay_sigma_s if found else LONGEST_DELAY_S
        if probe.stage is Stage.REFUSED or fix.stamp > probe.end + delay_s + _SETTLING_S:
            has_moved = moved > max(self._tag_side / 4, _TELLING_SIGMAS * rest.sigma)
            was_told = not probe.may_be_lost and probe.stage is not Stage.REFUSED
            self.silent_probes += was_told and not (found or has_moved)
            self.contradictions += found.delay_s > _LATEST_DELAY_S if found else has_moved
            self.weak_probes += bool(found and found.distance < self._tag_side / 8)
            self.contradictions += bool(found and self._last_delay_s is not None and not self._agrees(found))
            if has_moved:
                self.silent_probes = self.weak_probes = 0
            self._last_delay_s, self._must_agree = found and found.delay_s, True
            self.probe, self._places, self._seen_from = None, [], fix.stamp
        return None

    def _is_telling(self, found: Departure, probe: CommandRecord, fixes: deque[Fix]) -> bool:
        before = [fix for fix in fixes if fix.stamp < probe.start + found.delay_s] or [fixes[0]]
        sigma = self._noise.rest(before).sigma
        sigmas = _TELLING_SIGMAS if len(before) >= _FIXES_TO_TRUST else _CERTAIN_SIGMAS
        slowest = _SLOWEST_TAGS_S * (probe.end - probe.start) / (1 + self.weak_probes) ** 2
        is_far = found.distance > max(sigmas * sigma, max(_TELLING_TAGS, slowest) * self._tag_side)
        is_sharp = found.delay_sigma_s < _VAGUEST_DELAY_S and found.delay_s < _LATEST_DELAY_S
        is_smooth = found.misfit < 2 * sigma + found.distance / 10 and found.distance < self._reach(probe)
        # After a probe that came to nothing, what is seen may be that one at last.
        return is_far and is_sharp and is_smooth and (self._agrees(found) or not self._must_agree)

    def _reach(self, probe: CommandRecord) -> float:
        """What is further than this from where it stood is something else."""
        return self._tag_side * min(_SAME_PLACE_TAGS + _REACH_TAGS_S * (probe.end - probe.start), _REACH_TAGS)

    def _agrees(self, found: Departure) -> bool:
        return self._last_delay_s is not None and abs(found.delay_s - self._last_delay_s) < _SAME_DELAY_S
