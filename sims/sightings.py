"""Sightings without pixels, for experiments too large to render."""

import asyncio
import math
import random
from typing import Self

from hal.contracts.vision import Sighting
from sims.chassis import bounded_gauss
from sims.pose import PoseAt
from sims.timing import STEADY, FrameSchedule, Timing
from sims.view import OVERHEAD, View

THESIS_NOISE_PX = math.sqrt(0.4)
"""From eqn 5-8."""
_HEADING_NOISE_RAD = math.radians(1.5)
_TAG_PX = 38.0


class SimulatedSightings:
    silence_cause = "The simulated vehicle is out of view."

    def __init__(
        self,
        pose_at: PoseAt,
        *,
        seed: int,
        delay_s: float = 0.26,
        fps: float = 15,
        jitter_s: float = 0.008,
        lost_fraction: float = 0.02,
        noise_px: float = THESIS_NOISE_PX,
        noise_correlation: float = 0.0,
        with_heading: bool = False,
        view: View = OVERHEAD,
        timing: Timing = STEADY,
    ) -> None:
        """The noise is each axis's at scale 1. Its correlation is from one sighting to the next."""
        self.delay_s = delay_s
        self.lost_fraction = lost_fraction
        self._pose_at = pose_at
        self._rng = random.Random(f"sightings {seed}")
        self._period_s = 1 / fps
        self._jitter_s = jitter_s
        self._noise_px = noise_px * view.scale
        self._noise_correlation = noise_correlation
        self._errors: tuple[float, float] | None = None
        self._schedule = FrameSchedule(timing, seed)
        self._with_heading = with_heading
        self._view = view
        self._due = 0.0

    async def __aenter__(self) -> Self:
        self._due = asyncio.get_running_loop().time()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        pass

    def reopen(self) -> None:
        """It cannot freeze."""

    async def next_sighting(self) -> Sighting:
        clock, rng, schedule = asyncio.get_running_loop().time, self._rng, self._schedule
        while True:
            self._due = max(self._due + self._period_s, clock() - schedule.longest_hold_s)
            frame = schedule.deliver(self._due, self._jitter_s * bounded_gauss(rng), self.delay_s)
            await asyncio.sleep(frame.arrives_at - clock())
            scene_at = min(frame.scene_at, clock())
            x, y, heading = self._view.show(self._pose_at(scene_at))
            width, height = self._view.size
            whole = min(x, y, width - 1 - x, height - 1 - y) >= _TAG_PX * self._view.scale / 2
            if rng.random() >= self.lost_fraction and whole and not frame.is_lost:
                error_x, error_y = self._next_errors()
                return Sighting(
                    x + self._noise_px * error_x,
                    y + self._noise_px * error_y,
                    self._view.size,
                    heading + _HEADING_NOISE_RAD * bounded_gauss(rng) if self._with_heading else None,
                    captured_at=schedule.stamp(scene_at),
                )

    def _next_errors(self) -> tuple[float, float]:
        """A first-order autoregression of unit variance."""
        x, y = bounded_gauss(self._rng), bounded_gauss(self._rng)
        if self._errors:
            kept = self._noise_correlation
            fresh = math.sqrt(1 - kept * kept)
            x, y = kept * self._errors[0] + fresh * x, kept * self._errors[1] + fresh * y
        self._errors = x, y
        return x, y
