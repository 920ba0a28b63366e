"""Keeping the floor's calibration true when the camera is moved."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

import numpy as np
import structlog

from hal.contracts.vision import Frame, Image, Offload, SightingSource
from hal.errors import DeviceError, InputError
from hal.video.footage import read_image
from rc_async.camera_calibration.registration import ReferenceView, Verdict
from rc_async.camera_calibration.shift import Shift
from rc_async.config.floor import FloorConfig
from rc_async.config.run import Config, FieldConfig
from rc_async.errors import CAMERA_MOVED
from rc_async.events import Event, Fault, Seen, TrackingStarted
from rc_async.geometry.arena import Floats
from rc_async.geometry.lens import Lens, make_lens
from rc_async.geometry.rescaling import rescaled_floor, rescaled_lens
from rc_async.loop.controller import Controller

_WAIT_S = {Verdict.SAME: 0.5, Verdict.SHIFTED: 0.1, Verdict.DIFFERENT: 0.2, Verdict.UNKNOWN: 2.0}
_LOOKS_TO_BE_SURE = 10
_BLANK_LOOKS, _START_LIMIT_S = 4, 10.0
_SEEN_LATELY_S = 1.0
_AT_REST_PER_WIDTH, _FOLLOWED_PER_WIDTH = 0.004, 0.06
_ADVICE = "Put the camera back, or run rc-async calibrate-floor again."


class CameraWatch:
    """Compares the camera's pictures with the floor's reference image, beside the loop."""

    def __init__(self, controller: Controller, offload: Offload, on_shift: Callable[[Shift], None]) -> None:
        self._controller, self._offload, self._on_shift = controller, offload, on_shift
        self._loop, self._log = asyncio.get_running_loop(), structlog.get_logger()
        self._has_frame = asyncio.Event()
        self._image: Image
        self._seen_at = math.inf
        self._call_off_reason = ""
        self._floor: FloorConfig | None = None
        self._view: ReferenceView | None = None
        self._lens: Lens | None = None
        self._frame_size = (0, 0)
        self._followed: Floats = np.eye(3)
        self._unconfirmed: Floats | None = None
        self._mismatches = 0

    @asynccontextmanager
    async def watching(self, sightings: SightingSource) -> AsyncIterator[None]:
        """Enter it before the loop starts.

        A floor that the run needs and cannot trust raises `InputError` at once, or `DeviceError` later.
        """
        self._controller.stream.listen(self._hear)
        try:
            if self._controller.config.floor:
                await self._check_at_start(sightings)
            async with asyncio.TaskGroup() as group:
                task = group.create_task(self._watch())
                yield
                task.cancel()
        except BaseExceptionGroup as failures:
            failure = failures.exceptions[0]
            raise failure from failure.__cause__
        finally:
            self._controller.stream.forget(self._hear)

    def _hear(self, event: Event) -> None:
        match event:
            case Frame(image):
                self._image = image
                self._has_frame.set()
            case Seen(at):
                self._seen_at = at
            case TrackingStarted() if self._call_off_reason:
                # Not sooner: until now, metres were still turned into pixels by the old floor.
                self._controller.abandon_trips(self._call_off_reason)
                self._call_off_reason = ""

    async def _check_at_start(self, sightings: SightingSource) -> None:
        async def keep_frames_coming() -> None:
            while True:
                await sightings.next_sighting()

        reading, blank_looks = asyncio.create_task(keep_frames_coming()), 0
        try:
            async with asyncio.timeout(_START_LIMIT_S):
                while blank_looks < _BLANK_LOOKS:
                    if (verdict := await self._look()) is Verdict.SAME:
                        return
                    blank_looks += verdict is Verdict.UNKNOWN
                    await asyncio.sleep(_WAIT_S[Verdict.DIFFERENT])
        except TimeoutError:
            pass
        except DeviceError as error:
            raise InputError(f"{error.problem} {error.advice}") from None
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        self._say_undecided()

    async def _watch(self) -> None:
        self._seen_at, blank_looks = -math.inf, 0
        while True:
            verdict = await self._look()
            blank_looks = blank_looks + 1 if verdict is Verdict.UNKNOWN else 0
            if blank_looks == _BLANK_LOOKS:
                self._say_undecided()
            await asyncio.sleep(_WAIT_S[verdict])

    def _say_undecided(self) -> None:
        self._log.warning("The picture is too plain, dark or crowded to tell whether the camera has moved")

    async def _look(self) -> Verdict:
        """`SAME` once there is nothing left to decide."""
        self._has_frame.clear()
        await self._has_frame.wait()
        image, config = self._image, self._controller.config
        if config.floor != self._floor:
            await self._take_reference(config, image)
        if not self._view:
            return Verdict.SAME
        verdict, shift = await self._offload(partial(self._view.register, image, self._followed))
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        if self._controller.config.floor != self._floor:
            return Verdict.UNKNOWN
        if verdict is Verdict.SAME:
            self._mismatches = 0
        elif verdict is Verdict.SHIFTED:
            if unconfirmed is not None and self._share_of_width(unconfirmed, shift) < _AT_REST_PER_WIDTH:
                self._follow(shift)
                return Verdict.SAME
            self._unconfirmed = shift
        elif verdict is Verdict.DIFFERENT:
            # Someone may be covering the lens. And each seed of the simulator draws another floor.
            if self._loop.time() - self._seen_at > _SEEN_LATELY_S or config.hw == "sim":
                return Verdict.UNKNOWN
            self._mismatches += 1
            if self._controller.pilot:
                self._controller.restart_tracking(_SEEN_LATELY_S)
            if self._mismatches >= _LOOKS_TO_BE_SURE:
                self._distrust(f"{CAMERA_MOVED}: its picture no longer matches the floor's calibration.")
                return Verdict.SAME
        return verdict

    async def _take_reference(self, config: Config, image: Image) -> None:
        floor = self._floor = config.floor
        self._view, self._unconfirmed, self._followed, self._mismatches = None, None, np.eye(3), 0
        if not floor:
            return
        pilot = self._controller.pilot
        self._frame_size = pilot.start.frame_size if pilot else (image.shape[1], image.shape[0])
        rescaled_floor(floor, self._frame_size)  # It refuses a picture of another shape.
        self._lens = make_lens(rescaled_lens(config.lens, self._frame_size)) if config.lens else None
        try:
            if floor.reference_image:
                image = await self._offload(partial(read_image, floor.reference_image))
            elif not pilot and config.hw == "real":
                raise InputError("The floor was calibrated without one")
        except InputError as error:
            self._log.warning(
                "With no reference image, an earlier move of the camera cannot be seen", cause=str(error)
            )
        self._view = await self._offload(partial(ReferenceView, image, self._frame_size, self._lens))

    def _share_of_width(self, before: Floats, after: Floats) -> float:
        return Shift(before, after, self._frame_size, self._lens).distance_px / max(self._frame_size)

    def _follow(self, shift: Floats) -> None:
        share = self._share_of_width(np.eye(3), shift)
        how_far = f"{CAMERA_MOVED} by {share * max(self._frame_size):.0f} px since the floor was calibrated"
        if share > _FOLLOWED_PER_WIDTH:
            self._distrust(f"{how_far}, which is too far to follow.")
            return
        step = Shift(self._followed, shift, self._frame_size, self._lens)
        self._on_shift(step)
        config = step.applied_to(self._controller.config)
        self._floor, self._followed, self._mismatches = config.floor, shift, 0
        self._change(config, f"{how_far}. The floor and the zones have been moved to match.")

    def _distrust(self, cause: str) -> None:
        config = self._controller.config
        if config.targets_m or config.field != FieldConfig(body_radius_px=config.field.body_radius_px):
            self._controller.stop()
            raise DeviceError(f"{cause} Metres and zones would be in the wrong place.", _ADVICE)
        # The vehicle's lengths were in that floor's units.
        config = config.model_copy(update={"floor": None, "calibration": None})
        self._change(config, f"{cause} The run goes on in pixels, without the floor. {_ADVICE}")

    def _change(self, config: Config, reason: str) -> None:
        self._log.warning(reason)
        self._controller.reconfigure(config)
        self._controller.stream.publish(Fault(self._loop.time(), reason))
        self._call_off_reason = reason if self._controller.pilot else ""
