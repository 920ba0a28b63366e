"""A camera over the simulated floor, whose frames come late, unevenly, and sometimes not at all."""

import asyncio
from typing import Self

import numpy as np

from hal.contracts.vision import Frame
from sims.pose import PoseAt
from sims.renderer import Homography, Renderer
from sims.timing import STEADY, Delivery, FrameSchedule, Timing

_EXPOSURE_S = 1 / 30


class SimulatedCamera:
    """Frames are exposed at a steady rate. On average each arrives `delay_s` after mid-exposure."""

    def __init__(
        self,
        pose_at: PoseAt,
        *,
        seed: int,
        size: tuple[int, int] = (640, 480),
        fps: float = 15,
        delay_s: float = 0.26,
        jitter_s: float = 0.008,
        lost_fraction: float = 0.02,
        tag_px: float = 38,
        tag_id: int = 0,
        floor_to_image: Homography | None = None,
        timing: Timing = STEADY,
    ) -> None:
        self.delay_s = delay_s
        self.lost_fraction = lost_fraction
        self._pose_at = pose_at
        self._seed = seed
        self._period_s = 1 / fps
        self._jitter_s = jitter_s
        self._exposure_s = min(_EXPOSURE_S, self._period_s)
        self._renderer = Renderer(
            seed=seed, size=size, tag_px=tag_px, tag_id=tag_id, floor_to_image=floor_to_image
        )
        self._schedule = FrameSchedule(timing, seed)
        self._opened_at = 0.0
        self._next_index = 1

    async def __aenter__(self) -> Self:
        self._opened_at = asyncio.get_running_loop().time()
        self._next_index = 1
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        pass

    async def read(self) -> Frame:
        clock = asyncio.get_running_loop().time
        while True:
            index = self._newest_or_next(clock())
            arrives_at, _, lost = self._fate(index)
            await asyncio.sleep(arrives_at - clock())
            self._next_index = index + 1
            if not lost:
                break
        scene_at = min(self._fate(index).scene_at, arrives_at)
        instants = (scene_at - self._exposure_s / 2, scene_at, scene_at + self._exposure_s / 2)
        poses = [self._pose_at(min(instant, arrives_at, clock())) for instant in instants]
        return Frame(self._renderer.render(*poses), min(arrives_at, clock()), self._schedule.stamp(scene_at))

    def _newest_or_next(self, now: float) -> int:
        surely_in = now - self._opened_at - self._schedule.longest_hold_s
        index = max(round(surely_in / self._period_s) - 1, self._next_index)
        while self._fate(index + 1).arrives_at <= now:
            index += 1
        return index

    def _fate(self, index: int) -> Delivery:
        """When a frame arrives and whether it is lost, however many frames the reader has skipped."""
        rng = np.random.default_rng((self._seed, index))
        limit_s = 0.45 * self._period_s  # Keeps the frames in order.
        jitter_s = min(max(rng.normal(0, self._jitter_s), -limit_s), limit_s)
        frame = self._schedule.deliver(self._opened_at + index * self._period_s, jitter_s, self.delay_s)
        return frame._replace(is_lost=frame.is_lost or rng.random() < self.lost_fraction)
