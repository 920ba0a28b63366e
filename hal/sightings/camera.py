"""Sightings from a camera and a detector."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np

from hal.contracts.vision import Camera, Detection, Detector, Frame, Image, Offload, Sighting
from hal.errors import DeviceError, problem_of

_STALL_S = 2.0
_OPEN_LIMIT_S = 8.0
"""For a camera that states no `open_limit_s` of its own. The first read has `_STALL_S` more."""
_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.1, 2.0


class CameraSightings:
    """A camera that fails is reopened, for as long as it takes."""

    frame_size: tuple[int, int]
    """Width and height, known once entered."""

    def __init__(
        self,
        camera: Camera,
        detector: Detector,
        offload: Offload,
        on_frame: Callable[[Frame], None] = lambda frame: None,
    ) -> None:
        self.silence_cause = "The camera is not open."
        self._camera = camera
        self._detector = detector
        self._offload = offload
        self._on_frame = on_frame
        self._open = self._must_reopen = False
        self._first_frame: Frame | None = None
        self._previous: Image | None = None
        self._retry_s = 0.0

    async def __aenter__(self) -> Self:
        await self._open_camera()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._close_camera()

    def reopen(self) -> None:
        self.silence_cause = "The camera keeps giving the same picture."
        self._must_reopen = True

    async def next_sighting(self) -> Sighting:
        while True:
            frame = await self._next_frame()
            self._on_frame(frame)
            self.silence_cause = "The detector has not finished with the last picture."
            seen, repeated = await self._offload(partial(self._look, frame.image))
            if seen and np.isfinite([seen.x, seen.y, seen.width, seen.score, seen.heading_rad or 0]).all():
                self.silence_cause = "The camera gives no new picture."
                return Sighting(
                    seen.x,
                    seen.y,
                    self.frame_size,
                    seen.heading_rad,
                    seen.score,
                    seen.width,
                    age_s=asyncio.get_running_loop().time() - frame.received_at,
                    repeated=repeated,
                    captured_at=frame.captured_at,
                )
            self.silence_cause = "The camera works, but the vehicle's tag is not in the picture."

    def _look(self, image: Image) -> tuple[Detection | None, bool]:
        previous, self._previous = self._previous, image
        if previous is not None and previous.shape != image.shape:
            self._detector.forget()
        repeated = (
            previous is not None
            and np.array_equal(previous[::32], image[::32])
            and np.array_equal(previous, image)
        )
        return self._detector.detect(image), repeated

    async def _next_frame(self) -> Frame:
        while True:
            try:
                if self._must_reopen:
                    await self._close_camera()
                    await asyncio.sleep(self._retry_s)
                    await self._open_camera()
                if first := self._first_frame:
                    self._first_frame = None
                    return first
                return await self._read_same_size()
            except (DeviceError, OSError) as error:
                self.silence_cause = problem_of(error)
                self._must_reopen = True
                self._retry_s = min(max(2 * self._retry_s, _FIRST_RETRY_S), _LONGEST_RETRY_S)

    async def _read_same_size(self) -> Frame:
        try:
            async with asyncio.timeout(_STALL_S):
                frame = await self._camera.read()
        except TimeoutError:
            raise DeviceError(f"The camera gave no picture for {_STALL_S:g} s.") from None
        if _size(frame) != self.frame_size:
            raise DeviceError("The camera's picture changed size to {}×{}.".format(*_size(frame)))
        self._retry_s = 0.0
        return frame

    async def _open_camera(self) -> None:
        limit_s = getattr(self._camera, "open_limit_s", _OPEN_LIMIT_S) + _STALL_S
        try:
            async with asyncio.timeout(limit_s):
                await self._camera.__aenter__()
                self._open = True
                self._first_frame = await self._camera.read()
        except BaseException as error:
            await self._close_camera()
            if isinstance(error, TimeoutError):
                raise DeviceError(f"The camera gave no picture within {limit_s:g} s.") from None
            raise
        self.frame_size, self._must_reopen = _size(self._first_frame), False

    async def _close_camera(self) -> None:
        if self._open:
            self._open = False
            await self._camera.__aexit__(None, None, None)


def _size(frame: Frame) -> tuple[int, int]:
    return frame.image.shape[1], frame.image.shape[0]
