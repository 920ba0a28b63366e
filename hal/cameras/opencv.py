"""Video streams through OpenCV, and the calls that USB cameras share with them."""

import contextlib
import os
from typing import cast

import cv2

from hal.addresses.redact import redact_address
from hal.cameras.picture import Picture, Pictures
from hal.cameras.settings import SILENCE_LIMIT_S
from hal.contracts.vision import Image
from hal.errors import DeviceError


def stream_pictures(url: str) -> Pictures:
    name = redact_address(url)
    silence_opencv()
    os.environ.setdefault(
        "OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_flags;prefer_tcp|flags;low_delay|analyzeduration;500000"
    )
    limit_ms = round(1000 * SILENCE_LIMIT_S)
    options = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, limit_ms, cv2.CAP_PROP_READ_TIMEOUT_MSEC, limit_ms]
    options += [cv2.CAP_PROP_N_THREADS, 1]  # Each further decoding thread holds back one more frame.
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, options)
    try:
        if not capture.isOpened():
            raise DeviceError(
                f"Camera {name} cannot be opened.", "check the address and the login in a video player."
            )
        while True:
            image = read_image(capture, name)
            # RTP carries each frame's time. For other streams FFmpeg may make one up from a nominal rate.
            yield Picture(image, read_stamp(capture) if url.startswith("rtsp") else None)
    finally:
        capture.release()


def read_image(capture: cv2.VideoCapture, name: str) -> Image:
    with contextlib.suppress(cv2.error):
        got, image = capture.read()
        if got:
            return cast(Image, image)
    raise DeviceError(f"Camera {name} stopped giving pictures.", "check its cable or its network.")


def read_stamp(capture: cv2.VideoCapture) -> float | None:
    """Of the last image, in seconds."""
    stamp_ms = capture.get(cv2.CAP_PROP_POS_MSEC)
    return stamp_ms / 1000 if stamp_ms > 0 else None


def set_control(capture: cv2.VideoCapture, control: int, value: float, undo: contextlib.ExitStack) -> bool:
    """A camera keeps its controls for the next program, so each change is undone."""
    before = capture.get(control)
    if allowed := capture.set(control, value):
        undo.callback(capture.set, control, before)
    return allowed


def silence_opencv() -> None:
    """OpenCV and FFmpeg print addresses, password included, straight to the terminal."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
