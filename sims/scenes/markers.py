"""Printed markers, the tag and its look-alikes, as they lie in a scene."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.detectors.tag_marker import TAG_COUNT, symmetries, tag_cells

Grey = NDArray[np.uint8]
Cells = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Marker:
    cells: Cells
    """Which cells are white, the frame included."""
    to_image: NDArray[np.float64]
    """A homography from the marker's plane, where it spans -0.5 to 0.5 with its top edge at y = -0.5."""

    @property
    def placement(self) -> NDArray[np.float64]:
        """The affine map that agrees with `to_image` at the centre."""
        affine = self.to_image / self.to_image[2, 2]
        affine[:2, :2] -= np.outer(affine[:2, 2], affine[2, :2])
        affine[2, :2] = 0
        return np.asarray(affine)


class Patterns:
    """Draws the tag often, and otherwise the patterns that are most easily taken for it."""

    def __init__(self, tag_id: int) -> None:
        self.tag = tag_cells(tag_id)
        self.tag_views = symmetries(self.tag)
        self._others = [tag_cells(other) for other in range(TAG_COUNT) if other != tag_id]

    def draw(self, rng: np.random.Generator) -> Cells:
        kind = rng.random()
        if kind < 0.48:
            return self.tag
        if kind < 0.68:
            return self._others[rng.integers(len(self._others))]
        if kind < 0.78:
            code = self.tag[1:-1, 1:-1].copy()
            code.flat[rng.choice(code.size, rng.integers(2, 5), replace=False)] ^= True
            return np.pad(code, 1)
        if kind < 0.79:
            return ~self.tag
        count = 4 if kind < 0.87 else rng.choice([3, 5, 5, 5, 6, 6, 6, 7])
        return np.pad(rng.random((count, count)) < rng.uniform(0.3, 0.7), 1)


def place(rng: np.random.Generator, x: float, y: float, side_px: float) -> NDArray[np.float64]:
    """Any heading, mirrored or not, under a camera tilted by up to 55°."""
    tilt = rng.uniform(0, math.radians(55)) * (1 if rng.random() < 0.5 else 0.2)
    sides_per_distance = rng.uniform(0, 0.3) * rng.random()
    squash = math.sqrt(math.cos(tilt))
    tilted = np.array([[1 / squash, 0, 0], [0, squash, 0], [0, sides_per_distance * math.sin(tilt), 1]])
    to_image = np.array([[side_px, 0, x], [0, side_px, y], [0, 0, 1]])
    mirror = np.diag([rng.choice([-1, 1]), 1, 1])
    return np.asarray(to_image @ _any_turn(rng) @ tilted @ _any_turn(rng) @ mirror)


def _any_turn(rng: np.random.Generator) -> NDArray[np.float64]:
    angle = rng.uniform(0, math.tau)
    return np.array(
        [[math.cos(angle), -math.sin(angle), 0], [math.sin(angle), math.cos(angle), 0], [0, 0, 1]]
    )


def paint_card(rng: np.random.Generator, canvas: Grey, cells: Cells, to_canvas: NDArray[np.float64]) -> None:
    """The border may be wide, thin, uneven, of another shade, or cut off; the paper may be creased."""
    black, white = int(rng.uniform(0, 1) ** 2 * 80), int(rng.uniform(170, 255))
    side_px = math.sqrt(abs(np.linalg.det(to_canvas[:2, :2] - np.outer(to_canvas[:2, 2], to_canvas[2, :2]))))
    texels = math.ceil(side_px / len(cells))
    side = texels * len(cells)
    width = rng.uniform(0.1, 0.32) if rng.random() < 0.55 else rng.uniform(0, 0.1)
    widths = np.full(4, width) * (rng.uniform(0.2, 1.2, 4) if rng.random() < 0.4 else 1)
    top, bottom, left, right = (2 + widths * side).astype(int).tolist()
    border = white if rng.random() < 0.72 else int(rng.uniform(black, 255))
    card = np.full((top + side + bottom, left + side + right), border, np.uint8)
    ink = np.where(cells, white, black).astype(np.uint8)
    card[top : top + side, left : left + side] = ink.repeat(texels, 0).repeat(texels, 1)
    if texels >= 7 and rng.random() < 0.2:  # Ink that has spread, or light that has.
        spread = cv2.erode if rng.random() < 0.4 else cv2.dilate
        spread(card, np.ones((3, 3), np.uint8), card)
    if rng.random() < 0.25:
        _crease(rng, card)
    if rng.random() < 0.15:
        card = _bend(rng, card, (left + (side - 1) / 2, top + (side - 1) / 2), side)
    from_card = np.array([[1, 0, 0.5 - left - side / 2], [0, 1, 0.5 - top - side / 2], [0, 0, side]])
    cv2.warpPerspective(
        card, to_canvas @ from_card, canvas.shape[::-1], canvas, borderMode=cv2.BORDER_TRANSPARENT
    )


def _bend(rng: np.random.Generator, card: Grey, centre: tuple[float, float], side: int) -> Grey:
    """The centre stays where it is."""
    rows, columns = np.indices(card.shape, np.float32)
    angle = rng.uniform(0, math.pi)
    lift = ((columns - centre[0]) * math.cos(angle) + (rows - centre[1]) * math.sin(angle)) ** 2 / side
    right, down = rng.uniform(-0.15, 0.15, 2).tolist()
    bent = cv2.remap(
        card, columns + right * lift, rows + down * lift, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    return np.asarray(bent, np.uint8)


def _crease(rng: np.random.Generator, card: Grey) -> None:
    fold = rng.uniform(-0.5, 1.5, (3, 2)) * card.shape[::-1]
    shade = np.full_like(card, 255)
    cv2.fillConvexPoly(shade, fold.astype(np.int32), int(rng.uniform(150, 240)))
    cv2.multiply(card, shade, card, 1 / 255)
    cv2.polylines(card, [fold[:2].astype(np.int32)], False, int(rng.uniform(60, 200)))
