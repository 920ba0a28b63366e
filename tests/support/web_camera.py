"""A web server on loopback that answers as a test tells it to."""

import asyncio
import contextlib

import cv2
import numpy as np

GREY = np.full((48, 64, 3), 90, np.uint8)
JPEG = cv2.imencode(".jpg", GREY)[1].tobytes()


@contextlib.asynccontextmanager
async def web_server(respond, tls=None):
    """It closes each connection after one answer."""

    async def serve(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(EOFError, OSError):
            writer.write(respond(await reader.readuntil(b"\r\n\r\n")))

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        await asyncio.sleep(0.05)  # For the last connection to close.
