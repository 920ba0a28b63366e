"""An estimator as the image sees it: sightings in, estimates out."""

import math

from hal.contracts.vehicle import Report
from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import Fix
from rc_async.estimation.predictive import PredictiveEstimator
from rc_async.estimation.thesis import NewestSighting, ThesisKalman
from rc_async.events import Estimated, Seen, TrackingStarted
from rc_async.geometry.mapping import floor_for
from rc_async.loop.field import tag_side_on_floor
from rc_async.motion.differential import DifferentialModel
from rc_async.motion.step import StepModel
from rc_async.plugins.estimator import GuardedEstimator


class Tracker:
    def __init__(self, start: TrackingStarted, own: GuardedEstimator | None = None) -> None:
        """It never loads the code that the config names, since the config may be a recording's."""
        self._own, self.newest = own, start.first_sighting
        config, tag = start.config, start.first_sighting
        self.floor = floor_for(config, start.frame_size)
        self.commands = CommandHistory(start.at, start.round_trip_s)
        tag_side = tag_side_on_floor(
            self.floor, start.frame_size, tag.size_px if tag else None, (tag.x, tag.y) if tag else None
        )
        known = config.calibration
        applies = known and known.applies_to(start.frame_size, timed=start.abilities.timed)
        self.known = known = known if applies else None
        self._start_heading_deg = config.start_heading_deg
        delay_ms = known.delay_ms if config.delay_ms is None and known else config.delay_ms
        delay_s = None if delay_ms is None else (delay_ms + config.add_delay_ms) / 1000
        self.estimator: PredictiveEstimator | NewestSighting
        if config.is_predictive:
            model = (DifferentialModel if start.abilities.timed else StepModel)(tag_side)
            self.estimator = PredictiveEstimator(self.commands, model, known, delay_s)
        else:
            kind = ThesisKalman if config.agent == "kalman" else NewestSighting
            self.estimator = kind(self.commands, tag_side, delay_s)

    def note(self, report: Report) -> None:
        self.commands.note(report)
        self.estimator.note(report)
        if self._own:
            self._own.note(report)

    def observe(self, seen: Seen) -> None:
        sighting = self.newest = seen.sighting
        point, heading = (sighting.x, sighting.y), sighting.heading_rad
        if heading is not None:
            heading = self.floor.heading_from_image(point, heading)
        if self._start_heading_deg is not None and isinstance(self.estimator, PredictiveEstimator):
            told_rad, self._start_heading_deg = math.radians(self._start_heading_deg), None
            self.estimator.start_heading_rad = self.floor.heading_from_image(point, told_rad)
        x, y = self.floor.from_image(point)
        self.estimator.observe(Fix(seen.at, sighting.age_s, x, y, heading, seen.jitter_s, seen.skip_s))
        if self._own:
            self._own.observe(seen, self.estimator.delay_s or 0.0)

    def estimate(self, now: float) -> Estimated | None:
        """The user's, if there is such an estimator."""
        built_in = self.built_in_estimate(now)
        if not self._own:
            return built_in
        if not (own := self._own.estimate(now)):
            return None
        heading = built_in.heading_rad if built_in and own.heading_rad is None else own.heading_rad
        return Estimated(now, own.x, own.y, heading, own.spread, self.estimator.delay_s)

    def built_in_estimate(self, now: float) -> Estimated | None:
        if (estimate := self.estimator.estimate(now)) is None:
            return None
        x, y, heading, spread = self.floor.estimate_to_image(estimate)
        return Estimated(now, x, y, heading, spread, self.estimator.delay_s)
