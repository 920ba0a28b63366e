"""What the thesis's agents take for the present position: the newest sighting, or KALMANxN."""

from collections import deque

from hal.contracts.vehicle import Report
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import Fix
from rc_async.estimation.initialiser import TrackInitialiser
from rc_async.estimation.kalman import FRAME_S, KalmanFilter, steps_ahead
from rc_async.estimation.noise import NoiseModel
from rc_async.geometry.estimate import Estimate

_LONGEST_GAP_FRAMES = 45


class NewestSighting:
    """If the delay is not given, it is measured on the first move."""

    def __init__(self, commands: CommandHistory, tag_side: float, delay_s: float | None) -> None:
        self.commands = commands
        self.delay_s = delay_s
        self.initialiser = TrackInitialiser(commands, NoiseModel(tag_side), tag_side)
        self.recent: deque[Fix] = deque(maxlen=2)

    def observe(self, fix: Fix) -> None:
        self.recent.append(fix)
        if self.delay_s is None and (start := self.initialiser.observe(fix)):
            self.delay_s = max(start.departure.delay_s + fix.age_s, 0.0)

    def note(self, report: Report) -> None:
        """The thesis's estimators know nothing of the commands."""

    def estimate(self, now: float) -> Estimate | None:
        return Estimate(self.recent[-1].x, self.recent[-1].y) if self.recent else None


class ThesisKalman(NewestSighting):
    """The filter steps at the thesis's 15 fps whatever the camera's rate, since its figures assume that."""

    _filter: KalmanFilter | None = None
    _stepped_at = 0.0

    def observe(self, fix: Fix) -> None:
        super().observe(fix)
        frames = round((fix.at - self._stepped_at) / FRAME_S)
        if self._filter is None or frames > _LONGEST_GAP_FRAMES:
            self._filter, self._stepped_at = KalmanFilter(fix.x, fix.y), fix.at
        elif frames > 0:
            for _ in range(frames):
                self._filter.predict()
            self._filter.update(fix.x, fix.y)
            # Follow the camera's phase slowly, so that jitter is not taken for a missing frame.
            self._stepped_at += frames * FRAME_S
            self._stepped_at += 0.2 * (fix.at - self._stepped_at)

    def estimate(self, now: float) -> Estimate | None:
        if self._filter is None:
            return None
        missing = min(int((now - self._stepped_at) / FRAME_S), _LONGEST_GAP_FRAMES)
        return Estimate(*self._filter.ahead(missing + steps_ahead(self.delay_s or 0.0)))
