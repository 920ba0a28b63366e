"""Capping a V4L2 camera's exposure time, against motion blur."""

import contextlib
import statistics
from collections import deque

import cv2

from hal.cameras.opencv import set_control
from hal.contracts.vision import Image

_MANUAL = 1
_UNIT_MS = 0.1
_FRAMES_JUDGED = 3
"""Their median ignores the odd frame that a change of mode may spoil."""
_BRIGHTER = 1.15
"""More than flicker and things that pass can explain."""
_TOO_DARK = 20
"""A mean level, of 255. A blurred picture is of more use."""


class ExposureCap:
    """While they expose automatically, many webcams report a constant time. So the picture is the judge.

    The cap is tried. If the picture is ever brighter than the camera had made it, the camera's own
    exposure is the shorter one, and the camera gets its control back.
    """

    def __init__(self, capture: cv2.VideoCapture, longest_ms: float) -> None:
        self._capture = capture
        self._longest = max(round(longest_ms / _UNIT_MS), 1)
        self._levels: deque[float] = deque(maxlen=_FRAMES_JUDGED)
        self._own_level: float | None = None
        self._undo = contextlib.ExitStack()

    def see(self, image: Image) -> None:
        self._levels.append(float(image[::16, ::16].mean()))
        level = statistics.median(self._levels)
        if self._own_level is not None and not _TOO_DARK <= level <= _BRIGHTER * self._own_level:
            self.lift()

    def apply(self) -> None:
        capture = self._capture
        is_manual = capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) == _MANUAL
        if is_manual and capture.get(cv2.CAP_PROP_EXPOSURE) <= self._longest:
            return
        self._own_level = statistics.median(self._levels)
        if not (
            set_control(capture, cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL, self._undo)
            and set_control(capture, cv2.CAP_PROP_EXPOSURE, self._longest, self._undo)
        ):
            self.lift()

    def lift(self) -> None:
        self._own_level = None
        self._undo.close()
