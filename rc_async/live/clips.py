"""Recording a clip for `learn`, of a vehicle that cannot be seen yet."""

import asyncio
import shlex
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import structlog

from hal.contracts.vision import Frame, Offload
from hal.errors import DeviceError, InputError
from hal.files.new_file import default_output
from rc_async.events import Event
from rc_async.live.refusals import Reason, Refused
from rc_async.live.view import View
from rc_async.loop.controller import Controller

_LONGEST_CLIP_S = 600


class Clips:
    """A listener. A clip goes on when its page is closed, and is saved however the run ends."""

    def __init__(self, controller: Controller, view: View, offload: Offload) -> None:
        self._controller, self._view, self._offload = controller, view, offload
        self._recording: asyncio.Task[None] | None = None
        self._recorded_s: float | None = None
        self._command: str | None = None
        self._has_news, self._must_end = asyncio.Event(), False

    def __call__(self, event: Event) -> None:
        if isinstance(event, Frame):
            self._has_news.set()
            is_awaiting_user = self._controller.config.ui.stay and not self._controller.pilot
            if is_awaiting_user or self._recorded_s is not None:
                self._controller.keep_waiting()

    def state(self) -> dict[str, object]:
        return {"recorded_s": self._recorded_s, "command": self._command}

    def start(self) -> None:
        if self._recorded_s is not None:
            raise Refused(Reason.RECORDING)
        if not self._view.frame:
            raise Refused(Reason.NO_PICTURE)
        self._recorded_s, self._must_end = 0.0, False
        self._recording = asyncio.create_task(self._record(self._view.frame))

    def save(self) -> None:
        if self._recorded_s is None:
            raise Refused(Reason.NOT_RECORDING)
        self._must_end = True
        self._has_news.set()

    async def close(self) -> None:
        if self._recording and not self._recording.done():
            self.save()
            await self._recording

    async def _record(self, first: Frame) -> None:
        path, log = default_output("clip", ".mp4").absolute(), structlog.get_logger()
        try:
            await self._write(path, first)
        except (DeviceError, InputError, OSError) as error:
            log.warning(failure := f"The clip was not saved. {error}")
            self._view.tell(failure, "warning")
        else:
            self._command = shlex.join(["rc-async", "learn", str(path), "--out", "my-robot"])
            log.info(f"The clip is saved. To learn from it, run: {self._command}")
            self._view.tell(f"The clip is saved as {path.name}. The Learn tool shows what to run.", "good")
        finally:
            self._recorded_s = None

    async def _write(self, path: Path, frame: Frame) -> None:
        """Only the newest frame waits for the encoder, so a slow one costs frames and not memory."""
        from hal.video.clip_writer import writing_clip

        with ExitStack() as stack:
            clip = await self._offload(partial(stack.enter_context, writing_clip(path, _LONGEST_CLIP_S)))
            while not (self._must_end or clip.is_full):
                self._has_news.clear()
                await self._offload(partial(clip.add, self._view.frame or frame))
                self._recorded_s = clip.length_s
                await self._has_news.wait()
            if not clip.length_s:
                raise InputError("It has no pictures. Record for about a minute.")
            await self._offload(stack.close)
