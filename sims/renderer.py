"""What a camera sees of the vehicle on its floor."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from hal.detectors.tag_marker import CELLS_PER_SIDE, tag_cells
from sims.floor import make_floor
from sims.pose import Pose

Homography = NDArray[np.float64]

_CELL_TEXELS = 24
_SPRITE_CELLS = 14
_SPRITE_TEXELS = _SPRITE_CELLS * _CELL_TEXELS
_LENS_BLUR_PX = 0.6
_NOISE_OFFSETS = 65536


class Renderer:
    """Poses are on the floor; `floor_to_image` places a camera that is not straight overhead."""

    def __init__(
        self,
        *,
        seed: int,
        size: tuple[int, int] = (640, 480),
        tag_px: float = 38,
        tag_id: int = 0,
        floor_to_image: Homography | None = None,
        floor: Image | None = None,
        noise_levels: float = 2.5,
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._size = size
        self._texel_px = tag_px / (CELLS_PER_SIDE * _CELL_TEXELS)
        self._sprite = _vehicle_sprite(tag_id, _LENS_BLUR_PX / self._texel_px)
        self._floor_to_image = np.eye(3) if floor_to_image is None else np.asarray(floor_to_image, float)
        self._floor = np.asarray(
            cv2.warpPerspective(
                make_floor(self._rng, size) if floor is None else floor,
                self._floor_to_image,
                size,
                borderMode=cv2.BORDER_REFLECT,
            ),
            np.uint8,
        )
        # Each frame takes its noise from another offset in one long strip.
        noise = self._rng.standard_normal(self._floor.size + _NOISE_OFFSETS, np.float32)
        noise *= noise_levels
        self._noise = np.rint(noise, out=noise).clip(-127, 127, out=noise).astype(np.int8)
        self._noise_offset = 0

    def render(self, pose: Pose, *later: Pose) -> Image:
        """With more poses, the shutter stays open while the vehicle moves through them all."""
        image = self._floor.copy()
        self._draw_vehicle(image, self._exposure([pose, *later]))
        self._noise_offset = (
            self._noise_offset + int(self._rng.integers(1, _NOISE_OFFSETS))
        ) % _NOISE_OFFSETS
        noise = self._noise[self._noise_offset :][: image.size].reshape(image.shape)
        cv2.add(image, noise, image, dtype=cv2.CV_8U)
        return image

    def _exposure(self, poses: Sequence[Pose]) -> list[Homography]:
        """Where the sprite lies at evenly spaced instants, about a pixel apart."""
        path = np.array(poses, float)
        path[:, 2] = np.unwrap(path[:, 2])
        x_px, y_px, turn_rad = np.ptp(path, axis=0)
        smear_px = math.hypot(x_px, y_px) + turn_rad * self._texel_px * _SPRITE_TEXELS / 4
        count = min(1 + int(smear_px), 24)
        instants = (np.arange(count) + 0.5) / count * (len(path) - 1)
        columns = [np.interp(instants, np.arange(len(path)), column) for column in path.T]
        return [self._sprite_to_image(Pose(*values)) for values in zip(*columns, strict=True)]

    def _sprite_to_image(self, pose: Pose) -> Homography:
        cos, sin = self._texel_px * math.cos(pose.heading_rad), self._texel_px * math.sin(pose.heading_rad)
        to_floor = np.array([[-sin, -cos, pose.x], [cos, -sin, pose.y], [0, 0, 1]])
        to_floor[:2, 2] -= to_floor[:2, :2].sum(axis=1) * (_SPRITE_TEXELS - 1) / 2
        return np.asarray(self._floor_to_image @ to_floor)

    def _draw_vehicle(self, image: Image, placements: list[Homography]) -> None:
        corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1]]], float) * _SPRITE_TEXELS
        reach = np.concatenate([cv2.perspectiveTransform(corners, placed)[0] for placed in placements])
        left, top = np.clip(reach.min(axis=0), 0, self._size).astype(int).tolist()
        right, bottom = np.clip(reach.max(axis=0) + 1, 0, self._size).astype(int).tolist()
        patch = image[top:bottom, left:right]
        if patch.size == 0:
            return
        to_patch = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        light = np.zeros((*patch.shape[:2], 4), np.float32)
        for placed in placements:
            cv2.accumulate(cv2.warpPerspective(self._sprite, to_patch @ placed, patch.shape[1::-1]), light)
        light /= len(placements)
        patch[:] = cv2.convertScaleAbs(light[..., :3] + patch * (1 - light[..., 3:] / 255))


def _vehicle_sprite(tag_id: int, blur_texels: float) -> Image:
    """The vehicle facing up with the tag at its centre: colours multiplied by opacity, then opacity."""
    sprite = np.zeros((_SPRITE_TEXELS, _SPRITE_TEXELS, 4), np.uint8)

    def paint(left: float, top: float, right: float, bottom: float, bgra: tuple[int, ...]) -> None:
        x0, y0, x1, y1 = (round((_SPRITE_CELLS / 2 + at) * _CELL_TEXELS) for at in (left, top, right, bottom))
        sprite[y0:y1, x0:x1] = bgra

    paint(-5, -6, 5, 5.6, (0, 0, 0, 60))  # The shadow.
    paint(-5.9, -1, 5.9, 3.6, (30, 30, 32, 255))  # The wheels.
    paint(-4.5, -5.6, 4.5, 5.1, (130, 80, 35, 255))
    paint(-1.5, -6, 1.5, -4.6, (40, 45, 190, 255))
    paint(-4, -4, 4, 4, (228, 232, 234, 255))
    paint(-3, -3, 3, 3, (28, 27, 27, 255))
    for row, column in np.argwhere(tag_cells(tag_id)) - CELLS_PER_SIDE // 2:
        paint(column, row, column + 1, row + 1, (228, 232, 234, 255))
    return np.asarray(cv2.GaussianBlur(sprite, (0, 0), blur_texels), np.uint8)
