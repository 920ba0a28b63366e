"""From a camera's picture to the selector's small one."""

from dataclasses import dataclass

import cv2
import numpy as np

from hal.contracts.viewpoint import DISTANCES_M, View
from hal.contracts.vision import Image


@dataclass(frozen=True)
class Preprocessor:
    side_px: int
    zoomed: bool
    """Keep less of a farther picture, so that every view shows the same ground."""

    def zoom(self, view: View) -> float:
        return view.distance_m / DISTANCES_M[0] if self.zoomed else 1.0

    def __call__(self, image: Image, view: View) -> Image:
        height, width = image.shape[:2]
        side = max(1, round(min(height, width) / self.zoom(view)))
        top, left = (height - side) // 2, (width - side) // 2
        return self.shrink(image[top : top + side, left : left + side])

    def shrink(self, square: Image) -> Image:
        # Halving is many times as fast as INTER_AREA at an odd ratio, and averages as well.
        while len(square) >= 4 * self.side_px:
            square = np.asarray(cv2.resize(square, (len(square) // 2,) * 2), np.uint8)
        return np.asarray(cv2.resize(square, (self.side_px,) * 2, interpolation=cv2.INTER_AREA), np.uint8)
