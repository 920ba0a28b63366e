"""The one judge of whether a track can be trusted."""

import enum
import math

from rc_async.estimation.contract import BLIND_AFTER_S, LONGEST_DELAY_S

_DOUBTFUL_TAGS, _LOST_TAGS = 0.5, 1.3
_MEMORY_TAGS = 4.0
"""Only travel that goes as foretold makes up for a divergence."""
_PROGRESS_S, _STALE_S, _HELD_S = 0.2, 0.8, 1.15
_UNSEEN_S = 2.5
"""If sightings keep coming for this long and none fits, the vehicle is somewhere else."""


class TrackHealth(enum.Enum):
    GOOD = enum.auto()
    DOUBTFUL = enum.auto()
    """The vehicle must stop until the picture has caught up."""
    LOST = enum.auto()
    """It must be found afresh."""


class DivergenceMonitor:
    def __init__(self, now: float) -> None:
        self._fitted_at = self._advanced_at = now
        self._misfit_since = math.inf
        self._seen_until = -math.inf
        self._divergence_tags = 0.0
        self._verdict = TrackHealth.GOOD

    def health(self, now: float) -> TrackHealth:
        """A picture that shows no later moment than before is either late, or of a vehicle that is held."""
        is_stale = self._fitted_at - self._advanced_at > _STALE_S or now - self._fitted_at > BLIND_AFTER_S
        return TrackHealth.DOUBTFUL if is_stale and self._verdict is TrackHealth.GOOD else self._verdict

    def note_fit(self, now: float, captured_at: float, delay_s: float, *, is_settled: bool) -> None:
        self._advanced_at += max(
            now - self._fitted_at - _PROGRESS_S, 0.0
        )  # A gap in the sightings is no stall.
        self._fitted_at, self._misfit_since = now, math.inf
        if captured_at > self._seen_until + _PROGRESS_S:
            self._seen_until, self._advanced_at = captured_at, now
        if delay_s > LONGEST_DELAY_S or now - self._advanced_at > _HELD_S:
            self._verdict = TrackHealth.LOST
        elif is_settled and self._verdict is TrackHealth.DOUBTFUL:
            self._verdict = TrackHealth.GOOD

    def note_misfit(self, now: float) -> None:
        self._misfit_since = min(self._misfit_since, now)
        if now - self._misfit_since > _UNSEEN_S:
            self._verdict = TrackHealth.LOST

    def note_travel(self, tags: float) -> None:
        self._divergence_tags *= math.exp(-tags / _MEMORY_TAGS)

    def note_disturbance(self, size_tags: float) -> None:
        """The vehicle is this far from where its commands should have taken it."""
        self._divergence_tags += size_tags
        if self._divergence_tags > _LOST_TAGS:
            self._verdict = TrackHealth.LOST
        elif self._divergence_tags > _DOUBTFUL_TAGS:
            self._verdict = TrackHealth.DOUBTFUL
