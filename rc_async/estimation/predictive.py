"""The predictive estimator: it fuses in the past, and predicts to the present through the commands sent."""

import math

from rc_async.config.calibration import Calibration
from rc_async.estimation import state
from rc_async.estimation.contract import LONGEST_DELAY_S, Estimate, Fix
from rc_async.estimation.finder import Finder
from rc_async.estimation.priors import calibration_of, first_belief, fits
from rc_async.estimation.probe import Departure
from rc_async.estimation.rest import RestingPlace
from rc_async.estimation.timeline import Timeline
from rc_async.estimation.track import Track

_DELAY_AGREES_S = 0.12
_MISHAP_EXPLAINS_S = 2.5
_PROVEN_AFTER_S = 4.0
_MOST_ROUGHNESS = 2.5
_ASSUMED_NOISE_PX = 1.0


class PredictiveEstimator:
    """Either it is finding the vehicle, or it has a track. A lost track is found again from rest."""

    def __init__(
        self, timeline: Timeline, known: Calibration | None = None, delay_s: float | None = None
    ) -> None:
        self.timeline = timeline
        self.finder = Finder(timeline)
        self.track: Track | None = None
        self.known = known
        self.start_heading_rad: float | None = None
        """Set before the first move, it spares a calibrated vehicle the probe."""
        self.last_seen: Fix | None = None
        self.lost_at: Estimate | None = None
        self.losses = 0
        """In a row, with no good stretch of driving between them, and no fault of the link to blame."""
        self._expected_delay_s = delay_s
        self._roughness = 1.0
        self._age_s = 0.0
        self._found_at = -math.inf

    @property
    def delay_s(self) -> float | None:
        return self._age_s + float(self.track.beliefs[0].mean[state.DELAY]) if self.track else None

    def calibration(self) -> Calibration | None:
        """Its delay includes the delay line's."""
        if not (self.track and self.track.knows_spin):
            return None
        return calibration_of(self.track.beliefs[0], self.delay_s or 0.0)

    def observe(self, fix: Fix) -> None:
        self._age_s += (fix.age_s - self._age_s) * (0.1 if self.last_seen else 1.0)
        previous, self.last_seen = self.last_seen, fix
        if self.track:
            if self.timeline.mishap_at > max(self.track.trust.shaken_at, self._found_at):
                self.track.trust.shake(self.timeline.mishap_at)
            self.track.observe(fix)
            # Positions cannot show how much of a spin ran, so the heading has to be found again.
            move = self.timeline.last_move
            if self.track.is_lost or (move and move.is_doubtful and move.phases[0].gait[1]):
                self._lose(self.track, fix.at)
        elif departure := self.finder.observe(fix):
            self._found_at = fix.at
            self.track = self._start_track(departure)
        elif self.timeline.last_move:
            self.start_heading_rad = None
        elif self.known and self.start_heading_rad is not None and previous and _agree(previous, fix):
            self._found_at = fix.at
            self.track = self._start_as_told(self.known, self.start_heading_rad, fix)

    def estimate(self, now: float) -> Estimate | None:
        if self.track:
            belief = self.track.beliefs_at(now)[0]
            return belief.estimate()
        places = self.finder.probe.places if self.finder.probe else self.finder.places
        if not places:
            return self.lost_at
        near = self.lost_at or places[0]
        place = min(places, key=lambda place: math.hypot(place.x - near.x, place.y - near.y))
        return Estimate(place.x, place.y, None, (place.noise_px**2, 0.0, place.noise_px**2))

    def _start_track(self, departure: Departure) -> Track:
        probe = self.finder.probe
        assert probe
        known = self.known if self.known and fits(self.known, departure) else None
        belief = first_belief(departure, self.finder.before_probe, probe.run.start - 0.3, known)
        belief.roughness = self._roughness
        if self._expected_delay_s is not None:
            hidden_s = self._expected_delay_s - self._age_s
            if abs(hidden_s - departure.hidden_delay_s) < _DELAY_AGREES_S:
                belief.reset(state.DELAY, hidden_s, 0.025)
        # A timed vehicle has more to learn, and so more ways to learn it wrong.
        is_trusted = not self.lost_at and (known is not None or not belief.power)
        track = Track(
            belief, 1.2 * departure.place.noise_px, knows_spin=known is not None, is_trusted=is_trusted
        )
        track.fused_at = self._found_at
        for fix in probe.fixes:
            if fix.stamp - departure.hidden_delay_s > belief.time:
                track.observe(fix)
        return track

    def _start_as_told(self, known: Calibration, heading_rad: float, fix: Fix) -> Track:
        place, hidden_s = (
            RestingPlace(fix.x, fix.y, _ASSUMED_NOISE_PX, 1),
            (self._expected_delay_s or 0.0) - self._age_s,
        )
        departure = Departure(place, hidden_s, heading_rad, known.step_px, known.power_percent)
        belief = first_belief(departure, self.timeline.last, fix.stamp - hidden_s, known)
        belief.reset(state.HEADING, heading_rad, math.radians(4))
        belief.reset(state.DELAY, hidden_s, 0.025)
        track = Track(belief, place.noise_px, knows_spin=True)
        track.fused_at = fix.at
        return track

    def _lose(self, track: Track, now: float) -> None:
        delay_s = self.delay_s or 0.0
        is_explained = self.timeline.mishap_at > now - delay_s - _MISHAP_EXPLAINS_S
        if self.timeline.driving_s(self._found_at, now - delay_s) > _PROVEN_AFTER_S:
            self.losses = 0
        self.losses += not is_explained
        if track.was_misfit and not is_explained:
            self._roughness = min(1.5 * self._roughness, _MOST_ROUGHNESS)
        # With no fault of the link to blame, the vehicle or the delay may have changed.
        if not is_explained:
            self.known = None
        elif track.trust.was_ever_proved and (earlier := track.plausibility.earlier_belief):
            self.known = calibration_of(earlier, delay_s)
        self._expected_delay_s = delay_s if is_explained else None
        wait_s = delay_s - self._age_s if is_explained else LONGEST_DELAY_S
        self.lost_at, self.start_heading_rad = self.estimate(now), None
        self.finder, self.track = Finder(self.timeline, wait_s, not_before=now + 0.3), None


def _agree(first: Fix, second: Fix) -> bool:
    return first.distance_to(second) < 5 * _ASSUMED_NOISE_PX
