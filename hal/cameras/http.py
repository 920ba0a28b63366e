"""A web camera. MJPEG is read directly: skipped frames are not decoded, and a failure has a cause."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from functools import partial

from requests import Response

from hal.cameras.http_client import ADDRESS_ADVICE, CameraClient
from hal.cameras.jpeg_stream import JPEG_END, JPEG_START, LARGEST_JPEG_BYTES, read_stamp, split_jpegs
from hal.cameras.opencv import stream_pictures
from hal.cameras.picture import Picture, Pictures
from hal.cameras.settings import CameraSettings
from hal.errors import DeviceError

_CHUNK_BYTES = 1 << 18


def http_pictures(url: str, fps: float = CameraSettings.fps) -> Pictures:
    """An address that gives one picture a request is asked again and again, up to `fps` times a second."""
    with contextlib.closing(CameraClient(url)) as client:
        due_at = time.monotonic()
        while True:
            with client.get() as response:
                pictures = _pictures_in(response, client.name)
                if pictures is None:
                    break
                yield from pictures
            due_at = max(due_at + 1 / fps, now := time.monotonic())
            time.sleep(due_at - now)
    yield from stream_pictures(url.partition("#")[0])


def _pictures_in(response: Response, name: str) -> Iterator[Picture] | None:
    """None for other kinds of video."""
    kind = response.headers.get("Content-Type", "").strip().lower()
    if kind.startswith("text/html"):
        raise DeviceError(f"Camera {name} is a web page, not a stream.", ADDRESS_ADVICE)
    rest = iter(partial(response.raw.read1, _CHUNK_BYTES), b"")
    first = next(rest, b"")
    chunks = itertools.chain([first], rest)
    stamp = read_stamp(response.headers.get("X-Timestamp", ""))
    if kind.startswith("multipart/"):
        return _stream(chunks, name)
    if "jpeg" in kind or first.startswith(JPEG_START):
        return _snapshot(chunks, stamp, name)
    if kind.startswith("image/"):
        return iter([Picture(first + response.raw.read(LARGEST_JPEG_BYTES), stamp)])
    return None


def _stream(chunks: Iterator[bytes], name: str) -> Iterator[Picture]:
    yield from split_jpegs(chunks)
    raise DeviceError(f"Camera {name} ended its stream.", ADDRESS_ADVICE)


def _snapshot(chunks: Iterator[bytes], stamp: float | None, name: str) -> Iterator[Picture]:
    # The body's end ends a JPEG that has no marker of its own.
    pictures = split_jpegs(itertools.chain(chunks, [JPEG_END]))
    first = next(pictures, None)
    if first is None:
        raise DeviceError(f"Camera {name} answered with no picture.", ADDRESS_ADVICE)
    yield Picture(first.content, first.captured_at or stamp)
    yield from pictures  # Some cameras stream in this way too.
