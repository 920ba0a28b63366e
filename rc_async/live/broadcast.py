"""Sending the newest state and picture to each viewer, at that viewer's own pace."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import structlog
from aiohttp.web import WebSocketResponse
from pydantic_core import to_json

from hal.contracts.vision import Frame, Offload
from rc_async.live.view import View
from rc_async.pictures.jpeg import encode_jpeg

_DETECTION_S = 0.012
_REST_S = 0.035
_QUIET_S = 0.25
_AFTER_FAILURE_S = 1.0
_MOST_UNSENT_REPLIES = 32
_JPEG_QUALITY, _WIDEST_PX = 70, 960


@dataclass(eq=False)
class Viewer:
    """Only replies queue for it. A picture is sent on request, so none goes stale in a socket's buffer."""

    socket: WebSocketResponse
    wants_picture: bool = False
    state: str = ""
    picture: bytes = b""
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    new_replies: deque[str] = field(default_factory=partial(deque, maxlen=_MOST_UNSENT_REPLIES))
    _due_replies: deque[str] = field(default_factory=partial(deque, maxlen=_MOST_UNSENT_REPLIES))

    def show(self, state: str) -> None:
        """A reply follows the first state that shows its order's effect."""
        self.state = state
        self._due_replies += self.new_replies
        self.new_replies.clear()
        self.has_news.set()

    async def feed(self) -> None:
        while True:
            await self.has_news.wait()
            self.has_news.clear()
            texts, picture, self.picture = [self.state, *self._due_replies], self.picture, b""
            self._due_replies.clear()
            if picture:
                await self.socket.send_bytes(picture)
            for text in texts:
                await self.socket.send_str(text)


class Broadcast:
    def __init__(self, view: View, describe: Callable[[], object], offload: Offload) -> None:
        self.viewers: set[Viewer] = set()
        self._view, self._describe, self._offload = view, describe, offload
        self._encoded: Frame | None = None

    async def run(self) -> None:
        clock = asyncio.get_running_loop().time
        while True:
            await self._view.news.sleep_until(clock() + _QUIET_S)
            await asyncio.sleep(_DETECTION_S)  # A picture is best shown with its own sighting.
            try:
                await self._share_picture()
                self.share_state()
            except Exception:  # The server must live on, for the stop button.
                structlog.get_logger().exception("The live page could not be updated")
                await asyncio.sleep(_AFTER_FAILURE_S)
            await asyncio.sleep(_REST_S)

    def share_state(self) -> None:
        if self.viewers:
            state = to_json(self._describe(), fallback=float, inf_nan_mode="null").decode()
            for viewer in self.viewers:
                viewer.show(state)

    async def _share_picture(self) -> None:
        frame = self._view.frame
        if not frame or frame is self._encoded or not any(viewer.wants_picture for viewer in self.viewers):
            return
        self._encoded = frame
        picture = await self._offload(partial(encode_jpeg, frame.image, _JPEG_QUALITY, _WIDEST_PX))
        for viewer in self.viewers:
            if viewer.wants_picture:
                viewer.picture, viewer.wants_picture = picture, False
