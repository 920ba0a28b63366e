"""USB and built-in cameras, through OpenCV."""

import contextlib
import itertools
import os
import sys
from functools import partial
from pathlib import Path
from typing import Self

import cv2

from hal.cameras.exposure import ExposureCap
from hal.cameras.opencv import read_image, read_stamp, set_control, silence_opencv
from hal.cameras.picture import Picture, Pictures
from hal.cameras.settings import CameraSettings
from hal.cameras.threaded import ThreadedCamera
from hal.errors import DeviceError

_SETTLING_S = 1.5
"""How long the camera may focus and meter by itself before both are fixed."""
_OPEN_LIMIT_S = 30.0
"""Windows' Media Foundation can take 4 s to open a camera, and as long again for each setting."""
_PERMISSION_ADVICE = {
    "darwin": "allow your terminal in System Settings > Privacy & Security > Camera, and run this again.",
    "win32": "let desktop apps use it in Settings > Privacy & security > Camera.",
}


class UsbCamera(ThreadedCamera):
    def __init__(self, source: int | str, settings: CameraSettings) -> None:
        super().__init__(str(source), partial(usb_pictures, source, settings), open_limit_s=_OPEN_LIMIT_S)
        self._source = source
        self._must_ask = sys.platform == "darwin"

    async def __aenter__(self) -> Self:
        if self._must_ask:
            # OpenCV can show macOS's request for permission only from the main thread. That blocks the
            # event loop, so it is done once, before the vehicle moves.
            self._must_ask = False
            _open(self._source).release()
        return await super().__aenter__()


def usb_pictures(source: int | str, settings: CameraSettings) -> Pictures:
    on_v4l2 = sys.platform == "linux"
    with contextlib.ExitStack() as stack:
        capture = _open(source)
        stack.callback(capture.release)
        if not capture.isOpened():
            raise _explain_failure(source)
        _set_format(capture, settings)
        cap = ExposureCap(capture, settings.max_exposure_ms)
        stack.callback(cap.lift)
        for count in itertools.count(1):
            image = read_image(capture, str(source))
            # V4L2 gives the driver's time. The other systems' backends do not promise a capture time.
            yield Picture(image, read_stamp(capture) if on_v4l2 else None)
            cap.see(image)
            if count == round(_SETTLING_S * settings.fps):
                if settings.lock_focus:
                    set_control(capture, cv2.CAP_PROP_AUTOFOCUS, 0, stack)
                if settings.max_exposure_ms and on_v4l2:
                    cap.apply()


def _open(source: int | str) -> cv2.VideoCapture:
    silence_opencv()
    return cv2.VideoCapture(source, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)


def _set_format(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    """Each change restarts the camera, so none is made without need."""
    if settings.width * settings.height > 640 * 480:  # USB 2 is too slow for larger raw frames.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    if size != (settings.width, settings.height):
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    if capture.get(cv2.CAP_PROP_FPS) != settings.fps:
        capture.set(cv2.CAP_PROP_FPS, settings.fps)


def _explain_failure(source: int | str) -> DeviceError:
    node = Path(f"/dev/video{source}" if isinstance(source, int) else source)
    if sys.platform == "linux" and not node.exists():
        return DeviceError(
            f"There is no camera {source}.",
            "plug one in and choose it from `rc-async devices`, or give a phone's stream as --camera URL.",
        )
    advice = "close other programs that use it, or choose another from `rc-async devices`."
    if sys.platform == "linux" and not os.access(node, os.R_OK | os.W_OK):
        advice = "join the video group (sudo usermod -aG video $USER), then log in again."
    elif sys.platform in _PERMISSION_ADVICE:
        advice = f"{_PERMISSION_ADVICE[sys.platform]} If it is allowed already, {advice}"
    return DeviceError(f"Camera {source} cannot be opened.", advice)
