"""While no tag is found, which parts of each new picture are worth searching again."""

import cv2
import numpy as np
from numpy.typing import NDArray

FRAMES_PER_ROUND = 12
"""A part that stays the same still has its turn this often, for a tag so faint that it was missed."""

_LEAST_CHANGE = 6
"""In grey levels. A thumbnail averages the sensor's noise down to well under this."""


class ChangeDetector:
    def __init__(self) -> None:
        self._known: NDArray[np.uint8] = np.zeros((0, 0), np.uint8)
        self._changed: NDArray[np.bool_] = np.zeros((0, 0), np.bool_)
        self._frames = self._parts = 0

    def see(self, thumbnail: NDArray[np.uint8]) -> None:
        if thumbnail.shape != self._known.shape:
            self._known, self._changed = thumbnail, np.ones(thumbnail.shape, np.bool_)
        else:
            self._changed = cv2.absdiff(thumbnail, self._known) > _LEAST_CHANGE
            # The rest keeps its old level, so that a slow change adds up until it counts.
            np.copyto(self._known, thumbnail, where=self._changed)
        self._frames, self._parts = self._frames + 1, 0

    def is_due(self, left: float, top: float, right: float, bottom: float) -> bool:
        """In the thumbnail's pixels. Ask about the same parts, in the same order, for every picture."""
        self._parts += 1
        if (self._parts - self._frames) % FRAMES_PER_ROUND == 0:
            return True
        return bool(
            self._changed[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1].any()
        )
