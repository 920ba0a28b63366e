"""A camera drained by its own thread, so that old frames never pile up and a hung read blocks nothing."""

import asyncio
import contextlib
import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Self, cast

import cv2
import numpy as np

from hal.cameras.backlog import Backlog
from hal.cameras.picture import Picture, Pictures
from hal.concurrency.offload import DaemonThread, ThreadOffload, call_in_loop
from hal.contracts.vision import Frame, Image
from hal.errors import DeviceError


class _Drain:
    """Belongs to one opening, so that a thread which wakes after it was given up does no harm."""

    def __init__(self, pictures: Callable[[], Pictures]) -> None:
        self._backlog: Backlog[Picture] = Backlog()
        self._lock = threading.Lock()
        self._error: Exception | None = None
        self._wanted = True
        self._changed = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._taken_at = -math.inf
        self._thread = DaemonThread(partial(self._run, pictures), "camera")

    async def wait(self) -> None:
        while not self._backlog:
            if self._error:
                raise self._error
            self._changed.clear()
            await self._changed.wait()

    async def take(self) -> tuple[Picture, float]:
        work_s = self._loop.time() - self._taken_at
        await self.wait()
        self._taken_at = self._loop.time()
        with self._lock:
            return self._backlog.take(self._taken_at, work_s)

    async def close(self, limit_s: float) -> None:
        self._wanted = False
        await self._thread.wait_briefly(limit_s)

    def _run(self, pictures: Callable[[], Pictures]) -> None:
        try:
            with contextlib.closing(pictures()) as source:
                previous = Picture(b"")
                for picture in source:
                    if not self._wanted:
                        return
                    before, previous = previous, picture
                    if picture.captured_at is not None and picture.captured_at == before.captured_at:
                        if isinstance(before.content, bytes) and picture.content == before.content:
                            continue  # A snapshot that was fetched twice.
                        picture = Picture(picture.content)  # A clock that stands still tells nothing.
                    with self._lock:
                        self._backlog.add(picture, self._loop.time())
                    call_in_loop(self._loop, self._changed.set)
        except Exception as error:
            self._error = error
            call_in_loop(self._loop, self._changed.set)


class ThreadedCamera:
    """Entering waits for the first picture."""

    def __init__(
        self,
        name: str,
        pictures: Callable[[], Pictures],
        *,
        open_limit_s: float = 8.0,
        close_limit_s: float = 0.5,
    ) -> None:
        self.name = name
        self.open_limit_s = open_limit_s
        self._close_limit_s = close_limit_s
        self._pictures = pictures

    async def __aenter__(self) -> Self:
        # Once glibc has freed a block this large, it stops returning each frame's memory to the kernel.
        # Faulting that memory in again took as long as decoding.
        np.empty(8 << 20, np.uint8)
        async with contextlib.AsyncExitStack() as stack:
            self._drain = _Drain(self._pictures)
            stack.push_async_callback(self._drain.close, self._close_limit_s)
            try:
                async with asyncio.timeout(self.open_limit_s):
                    await self._drain.wait()
            except TimeoutError:
                raise DeviceError(
                    f"Camera {self.name} gave no picture in {self.open_limit_s:g} s.",
                    "check its cable or address; `rc-async devices` lists the cameras here.",
                ) from None
            self._offload = await stack.enter_async_context(ThreadOffload())
            self._held = stack.pop_all()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._held.aclose()

    async def read(self) -> Frame:
        while True:
            picture, received_at = await self._drain.take()
            content = picture.content
            # Decoding here, not in the drain, spends nothing on frames that a slow detector skips.
            image = await self._offload(partial(_decode, content)) if isinstance(content, bytes) else content
            if image is not None:
                return Frame(image, received_at, picture.captured_at)


def _decode(jpeg: bytes) -> Image | None:
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    return cast(Image | None, cv2.imdecode(np.frombuffer(jpeg, np.uint8), flags))
