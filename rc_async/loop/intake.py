"""Which sightings can be trusted to reach the estimator, and for how long none has."""

from dataclasses import replace

from hal.contracts.vision import Sighting, SightingSource
from rc_async.estimation.contract import LONGEST_DELAY_S
from rc_async.loop.tracker import Tracker

_DOUBLED_FRAME_S = 0.25
_TOO_SHORT_TO_SHOW_S = 0.25
_TIMING_DOUBT_S = 0.05
_REOPEN_EVERY_S = 4.0
_SAME_SHAPE = 0.02
_FROZEN = (
    "The picture stays the same though the vehicle was told to move: the camera is frozen or it is stuck."
)


class Intake:
    def __init__(self, source: SightingSource, now: float) -> None:
        self.seen_at = now
        self._source = source
        self._fresh_at = now
        self._reopened_at = now - _REOPEN_EVERY_S
        self._frame_size: tuple[int, int] | None = None
        self._refusal = ""
        self._refused_at = now

    def silence_cause(self, now: float) -> str:
        is_refusing = self._refusal and now - self._refused_at < _REOPEN_EVERY_S
        return self._refusal if is_refusing else self._source.silence_cause

    def admit(self, sighting: Sighting, now: float, tracker: Tracker | None) -> Sighting | None:
        """It comes back in the pixels of the first picture, which the targets are in."""
        if not sighting.repeated:
            self._fresh_at = now
        elif tracker and not self._shows_a_still_scene(sighting, now, tracker):
            return None
        width, height = self._frame_size = self._frame_size or sighting.frame_size
        if sighting.frame_size != self._frame_size:
            new_width, new_height = sighting.frame_size
            across, down = width / new_width, height / new_height
            if abs(across / down - 1) > _SAME_SHAPE:
                change = f"from {width}×{height} to {new_width}×{new_height}"
                self._refuse(now, f"The picture has gone {change}, which shows another part of the floor.")
                return None
            x, y = (sighting.x + 0.5) * across - 0.5, (sighting.y + 0.5) * down - 0.5
            sighting = replace(sighting, x=x, y=y, frame_size=self._frame_size)
        self.seen_at, self._refusal = now, ""
        return sighting

    def _shows_a_still_scene(self, repeat: Sighting, now: float, tracker: Tracker) -> bool:
        """A noiseless source repeats itself whenever the scene is still, so only motion shows it frozen."""
        if now - self._fresh_at < _DOUBLED_FRAME_S:
            return False
        driving_s, delay_s = tracker.commands.driving_s, tracker.estimator.delay_s
        if delay_s is None:
            unseen_s = driving_s(self._fresh_at - repeat.age_s, now - repeat.age_s - LONGEST_DELAY_S)
            is_frozen, is_driving = unseen_s > _TOO_SHORT_TO_SHOW_S, False
        else:
            last_shown, due = self._fresh_at - delay_s, now - delay_s
            froze_under_way = driving_s(last_shown, last_shown + 2 * _TIMING_DOUBT_S) > _TIMING_DOUBT_S
            is_frozen = froze_under_way or driving_s(last_shown, due) > _TOO_SHORT_TO_SHOW_S
            is_driving = driving_s(due - _TIMING_DOUBT_S, due + _TIMING_DOUBT_S) > 0
        if is_frozen or self._refusal == _FROZEN:
            self._refuse(now, _FROZEN)
            if now - self._reopened_at > _REOPEN_EVERY_S:
                self._reopened_at = now
                self._source.reopen()
            return False
        return not is_driving

    def _refuse(self, now: float, cause: str) -> None:
        self._refusal, self._refused_at = cause, now
