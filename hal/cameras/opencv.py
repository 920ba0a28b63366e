"""USB cameras and video streams, through OpenCV."""

import contextlib
import itertools
import os
import sys
from pathlib import Path
from typing import cast

import cv2

from hal.cameras.picture import Picture, Pictures
from hal.cameras.redact import redact
from hal.cameras.settings import SILENCE_LIMIT_S, CameraSettings
from hal.contracts.vision import Image
from hal.errors import DeviceError

_SETTLING_S = 1.5
"""How long the camera may focus and meter by itself before both are fixed."""
_V4L2_MANUAL_EXPOSURE = 1
_V4L2_EXPOSURE_UNIT_MS = 0.1


def stream_pictures(url: str) -> Pictures:
    _silence_opencv()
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
                f"Camera {redact(url)} cannot be opened.",
                "check the address and the login in a video player.",
            )
        while True:
            # RTP carries each frame's time. For other streams FFmpeg may make one up from a nominal rate.
            yield _read(capture, redact(url), stamped=url.startswith("rtsp"))
    finally:
        capture.release()


def usb_pictures(source: int | str, settings: CameraSettings) -> Pictures:
    _silence_opencv()
    capture = cv2.VideoCapture(source, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
    with contextlib.ExitStack() as stack:
        stack.callback(capture.release)
        if not capture.isOpened():
            raise _explain_failure(source)
        if settings.width * settings.height > 640 * 480:  # USB 2 is too slow for larger raw frames.
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        for count in itertools.count():
            if count == round(_SETTLING_S * settings.fps):
                _fix_focus_and_exposure(capture, settings, stack)
            # V4L2 gives the driver's time. The other systems' backends do not promise a capture time.
            yield _read(capture, str(source), stamped=sys.platform == "linux")


def _fix_focus_and_exposure(
    capture: cv2.VideoCapture, settings: CameraSettings, undo: contextlib.ExitStack
) -> None:
    def change(control: int, value: float) -> bool:
        before = capture.get(control)
        if allowed := capture.set(control, value):
            undo.callback(capture.set, control, before)  # A camera keeps its controls for the next program.
        return allowed

    if settings.lock_focus:
        change(cv2.CAP_PROP_AUTOFOCUS, 0)
    longest = settings.max_exposure_ms / _V4L2_EXPOSURE_UNIT_MS
    too_long = sys.platform == "linux" and 0 < longest < capture.get(cv2.CAP_PROP_EXPOSURE)
    if too_long and change(cv2.CAP_PROP_AUTO_EXPOSURE, _V4L2_MANUAL_EXPOSURE):
        change(cv2.CAP_PROP_EXPOSURE, round(longest))


def _read(capture: cv2.VideoCapture, name: str, *, stamped: bool) -> Picture:
    with contextlib.suppress(cv2.error):
        got, image = capture.read()
        if got:
            stamp_ms = capture.get(cv2.CAP_PROP_POS_MSEC) if stamped else 0  # 0 also when it is unknown.
            return Picture(cast(Image, image), stamp_ms / 1000 if stamp_ms > 0 else None)
    raise DeviceError(f"Camera {name} stopped giving pictures.", "check its cable or its network.")


def _explain_failure(source: int | str) -> DeviceError:
    node = Path(f"/dev/video{source}" if isinstance(source, int) else source)
    if sys.platform == "linux" and not node.exists():
        return DeviceError(
            f"There is no camera {source}.",
            "plug one in and choose it from `rc-async devices`, or give a phone's stream as --camera URL.",
        )
    if sys.platform == "linux" and not os.access(node, os.R_OK | os.W_OK):
        advice = "join the video group (sudo usermod -aG video $USER), then log in again."
    else:
        advice = "close other programs that use it, or choose another from `rc-async devices`."
    return DeviceError(f"Camera {source} cannot be opened.", advice)


def _silence_opencv() -> None:
    """OpenCV and FFmpeg print addresses, password included, straight to the terminal."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
