"""The predictive estimator: it starts a track, follows it, and starts another if that is lost."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hal.contracts.vehicle import Report
from rc_async.config.calibration import Calibration
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import LONGEST_DELAY_S, Fix
from rc_async.estimation.ensemble import Ensemble
from rc_async.estimation.health import TrackHealth
from rc_async.estimation.initialiser import Start, TrackInitialiser
from rc_async.estimation.noise import NoiseModel
from rc_async.estimation.track import Track
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.plane import wrap
from rc_async.motion import sampling
from rc_async.motion.model import (
    DELAY,
    HEADING,
    POSE,
    STATE_ROWS,
    TAG_AHEAD,
    TAG_ANGLE,
    TAG_RIGHT,
    TURN_RATE,
    MotionModel,
)
from rc_async.motion.sampling import MEMBERS, normals

_PROBED_HEADING_RAD, _TOLD_HEADING_RAD = 0.3, 0.1
_DELAY_SIGMA_S = 0.05
_LEAD = 1.0
"""The log of the odds by which a track must lead to take over."""
_DECISIVE_LOG_RATIO = 14.0
_LONGEST_UNSEEN_S = 40.0


class PredictiveEstimator:
    def __init__(
        self, commands: CommandHistory, model: MotionModel, known: Calibration | None, delay_s: float | None
    ) -> None:
        self.commands, self.model = commands, model
        self.noise = NoiseModel(model.tag_side)
        self.initialiser = TrackInitialiser(commands, self.noise, model.tag_side)
        self.losses = 0
        self.start_heading_rad: float | None = None
        self._known, self._told_delay_s = known, delay_s
        self._newest: Fix | None = None
        self.tracks: list[Track] = []
        """The likeliest first."""

    @property
    def track(self) -> Track | None:
        return self.tracks[0] if self.tracks else None

    @property
    def delay_s(self) -> float | None:
        if not self.track:
            return self._told_delay_s
        return float(sampling.mean(self.track.ensemble.parameters[DELAY])) + self.track.newest.age_s

    def note(self, report: Report) -> None:
        self._expire(report.at)
        for track in self.tracks:
            if self.commands.revised_from < math.inf:
                track.ensemble.rewind(self.commands.revised_from)
            track.ensemble.extend(report.at)

    def observe(self, fix: Fix) -> None:
        self._expire(fix.at)
        self._newest = fix
        if self.track:
            self._follow(fix)
        elif start := self.initialiser.observe(fix):
            self._start_by_probe(start)
        elif self.start_heading_rad is not None and self._known and len(self.initialiser.resting) == 1:
            hidden_s = (self._told_delay_s or 0.0) - fix.age_s
            fixes = list(self.initialiser.resting[0])
            self._start(fixes, fixes, (self.start_heading_rad, _TOLD_HEADING_RAD), (hidden_s, _DELAY_SIGMA_S))

    def estimate(self, now: float) -> Estimate | None:
        if self.track:
            poses = self.track.ensemble.state_at(now)[POSE]
            mean = sampling.mean(poses)
            x, y = poses[:2] - mean[:2, None]
            spread = float(x.dot(x)) / MEMBERS, float(x.dot(y)) / MEMBERS, float(y.dot(y)) / MEMBERS
            return Estimate(float(mean[0]), float(mean[1]), wrap(float(mean[HEADING])), spread)
        if not (fix := self._newest):
            return None
        if resting := self.initialiser.resting:
            rest = self.noise.rest(resting[0])
            return Estimate(
                rest.place.real, rest.place.imag, None, (rest.place_sigma**2, 0.0, rest.place_sigma**2)
            )
        # It may have gone any way, for as long as it has been told to.
        unseen_s = self.commands.driving_s(fix.stamp - LONGEST_DELAY_S, now)
        variance = self.model.tag_side**2 * (0.02**2 + (unseen_s * self.model.fastest_tags_s / 6) ** 2)
        return Estimate(fix.x, fix.y, None, (variance, 0.0, variance))

    def calibration(self) -> Calibration | None:
        """What has been learnt, once a turn has been seen."""
        if not (self.track and len(self.tracks) == 1):
            return None
        ensemble = self.track.ensemble
        mean = ensemble.parameters.mean(axis=1)
        figures: dict[str, Any] = {
            key: round(value, 2) for key, value in self.model.calibration(mean).items()
        }
        return Calibration.model_construct(
            delay_ms=round(1000 * max(self.delay_s or 0.0, 0.0)),
            turns_reversed=bool(mean[TURN_RATE] < 0),
            tag_offset_px=(round(float(mean[TAG_AHEAD]), 1), round(float(mean[TAG_RIGHT]), 1)),
            tag_angle_deg=round(math.degrees(wrap(mean[TAG_ANGLE])), 1) if ensemble.knows_tag_angle else None,
            **figures,
        )

    def _expire(self, now: float) -> None:
        """An unseen vehicle may be driven by hand for minutes, and its paths would grow without limit."""
        if self.track and now - self.track.newest.at > _LONGEST_UNSEEN_S:
            self._lose()

    def _lose(self) -> None:
        """What was learnt may be what went wrong, so the vehicle is learnt afresh."""
        self.noise, self.tracks, self._known = self.tracks[0].noise_model, [], None
        self.losses += 1
        self.initialiser = TrackInitialiser(self.commands, self.noise, self.model.tag_side)

    def _start_by_probe(self, start: Start) -> None:
        departure = start.departure
        left_at = start.probe.start + departure.delay_s - 2 * departure.delay_sigma_s
        rest = [fix for fix in start.fixes if fix.stamp < left_at] or start.fixes[:1]
        delay = departure.delay_s - 0.02, math.hypot(departure.delay_sigma_s, _DELAY_SIGMA_S)
        self._start(rest, start.fixes, (start.heading_rad, _PROBED_HEADING_RAD), delay)

    def _start(
        self, rest: list[Fix], fixes: Sequence[Fix], heading: tuple[float, float], delay: tuple[float, float]
    ) -> None:
        """`fixes` begin with `rest`. The heading and the delay are each a mean and a sigma.

        Swapped motors or a mirrored picture reverse the turns, and a calibration may be of another vehicle.
        So there is a track for each case, and they compete until a turn has been seen.
        """
        standing, state = self.noise.rest(rest), np.zeros((STATE_ROWS, MEMBERS))
        place_sigma = max(standing.place_sigma, standing.sigma / 2)
        state[POSE] = np.array([[standing.place.real], [standing.place.imag], [heading[0]]])
        state[POSE] += np.array([[place_sigma], [place_sigma], [heading[1]]]) * normals(0, 3)
        cases: list[tuple[Calibration | None, int, float]] = [(None, 1, 0.0), (None, -1, -_LEAD)]
        if known := self._known:
            cases.insert(0, (known, -1 if known.turns_reversed else 1, 2 * _LEAD))
        self.tracks, self.start_heading_rad = [], None
        for calibration, sign, log_odds in cases:
            means, sigmas, drifts = np.array(self.model.priors(calibration)).T
            drifts *= sigmas
            means[DELAY], sigmas[DELAY] = delay
            parameters = means[:, None] + sigmas[:, None] * normals(3, len(means))
            parameters[TURN_RATE] = sign * np.maximum(parameters[TURN_RATE], means[TURN_RATE] / 4)
            ensemble = Ensemble(self.model, self.commands, parameters, state, rest[-1].stamp - delay[0] - 1.0)
            self.tracks.append(Track(ensemble, self.commands, drifts, self.noise.copy(), rest))
            self.tracks[-1].log_likelihood = log_odds
        for fix in fixes[len(rest) - 1 :]:
            if self.tracks:
                self._follow(fix)

    def _follow(self, fix: Fix) -> None:
        for track in self.tracks:
            track.observe(fix)
        tracks = [track for track in self.tracks if track.monitor.health(fix.at) is not TrackHealth.LOST]
        if not tracks:
            self._lose()
            return
        best = max(tracks, key=lambda track: track.log_likelihood + _LEAD * (track is tracks[0]))
        rivals = [
            track
            for track in tracks
            if track is not best and track.log_likelihood > best.log_likelihood - _DECISIVE_LOG_RATIO
        ]
        is_open = any(rival.turns_as_told != best.turns_as_told for rival in rivals)
        self.tracks = [best, *rivals] if is_open else [best]
