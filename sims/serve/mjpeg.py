"""Pictures offered as an MJPEG stream, as a phone's webcam app does."""

import asyncio
import contextlib
from typing import Self

import cv2

from hal.contracts.vision import Image

_RESPONSE = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n%s\r\n%s\r\n"
_QUALITY = 85


class MjpegServer:
    """On a free loopback port. A viewer that falls behind misses frames."""

    url: str

    def __init__(self) -> None:
        self.watched = asyncio.Event()
        self._viewers: set[asyncio.StreamWriter] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._welcome, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/video"
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._server.close()
        for viewer in self._viewers:
            viewer.transport.abort()
        await asyncio.gather(*(viewer.wait_closed() for viewer in self._viewers), return_exceptions=True)

    def show(self, image: Image, captured_at: float | None = None) -> None:
        jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()
        stamp = b"" if captured_at is None else b"X-Timestamp: %.6f\r\n" % captured_at
        for viewer in self._viewers:
            if not viewer.is_closing() and not viewer.transport.get_write_buffer_size():
                viewer.write(_PART % (len(jpeg), stamp, jpeg))

    async def _welcome(self, reader: asyncio.StreamReader, viewer: asyncio.StreamWriter) -> None:
        with contextlib.closing(viewer), contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError):
            await reader.readuntil(b"\r\n\r\n")
            viewer.write(_RESPONSE)
            self._viewers.add(viewer)
            self.watched.set()
            while await reader.read(4096):
                pass
        self._viewers.discard(viewer)
        if not self._viewers:
            self.watched.clear()
