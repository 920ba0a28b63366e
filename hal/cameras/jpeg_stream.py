"""Cutting JPEGs out of a byte stream, whatever lies between them.

Cameras break the multipart rules in many ways, so boundaries are ignored and headers are optional.
"""

import re
from collections.abc import Iterable, Iterator

from hal.cameras.picture import Picture
from hal.errors import DeviceError

LARGEST_JPEG_BYTES = 32 << 20
LONGEST_SIDE_PX = 8192
JPEG_START, JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"

# In compressed data, FF is followed only by a stuffed 00, a restart marker or more FF.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_CODE, _END_CODE = 0xD8, 0xD9
_SIZE_CODES = (0xC0, 0xC1, 0xC2)
_LONGEST_HEADERS_BYTES = 2048
_LENGTH = re.compile(rb"(?i)\nContent-Length: *(\d{1,9})\s")
_STAMP = re.compile(rb"(?i)\nX-Timestamp: *([\d.]+)\s")
_AFTER_PART = re.compile(rb"[\r\n]{0,4}(--|-?\Z)")


def split_jpegs(chunks: Iterable[bytes]) -> Iterator[Picture]:
    """Each is given as soon as its end marker has come, or else the length that its headers state.

    One that was cut short is skipped.
    """
    pending = bytearray()
    position = 0  # Where the search for a marker goes on; 0 between JPEGs.
    length, stamp = 0, None
    for chunk in chunks:
        pending += chunk
        while True:
            if not position:
                start = pending.find(JPEG_START)
                if start < 0:
                    del pending[:-_LONGEST_HEADERS_BYTES]
                    break
                length, stamp = _read_headers(pending[:start])
                del pending[:start]
                position = 2
            # A length is wrong if more of the picture is seen to follow it.
            complete = 0 < length <= len(pending) and _AFTER_PART.match(pending, length) is not None
            marker = _MARKER.search(pending, position, length if complete else len(pending))
            if not marker and complete:
                yield Picture(bytes(pending[:length]) + JPEG_END, stamp)
                del pending[:length]
                position = 0
                continue
            if not marker:
                position = max(position, len(pending) - 1)
                break
            code, end = marker[0][1], marker.end()
            if code == _END_CODE:
                yield Picture(bytes(pending[:end]), stamp)
                del pending[:end]
                position = 0
            elif code == _START_CODE:
                length, stamp = _read_headers(pending[: marker.start()])
                del pending[: marker.start()]
                position = 2
            elif len(pending) < end + 7:
                position = marker.start()
                break
            else:
                if code in _SIZE_CODES:
                    _check_size(pending[end + 3 : end + 7])
                # Segments are skipped by their length, because one may hold a whole thumbnail.
                position = end + int.from_bytes(pending[end : end + 2])
        if len(pending) > LARGEST_JPEG_BYTES:
            raise DeviceError(f"The camera sent a frame of over {LARGEST_JPEG_BYTES >> 20} MB.")


def read_stamp(x_timestamp: str) -> float | None:
    """Seconds, as ESP32-CAM and mjpg-streamer write them. Others send a whole number, in no agreed unit."""
    return (float(x_timestamp) or None) if re.fullmatch(r"[0-9]{1,11}\.[0-9]+ *", x_timestamp) else None


def _read_headers(before: bytearray) -> tuple[int, float | None]:
    """The length, or 0, and the capture time, from the last block of headers."""
    headers = b"\n" + before[-_LONGEST_HEADERS_BYTES:].rstrip().rpartition(b"\r\n\r\n")[2] + b"\n"
    length, stamp = _LENGTH.search(headers), _STAMP.search(headers)
    return int(length[1]) if length else 0, read_stamp(stamp[1].decode()) if stamp else None


def _check_size(height_and_width: bytearray) -> None:
    height, width = int.from_bytes(height_and_width[:2]), int.from_bytes(height_and_width[2:])
    if max(height, width) > LONGEST_SIDE_PX:
        raise DeviceError(
            f"The camera sent a {width}×{height} frame; the limit is {LONGEST_SIDE_PX} px a side."
        )
