"""The first network: proposes marker-like squares, tile by tile over an image pyramid."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Network, Tensor
from hal.contracts.vision import Image
from hal.detectors.change_detector import ChangeDetector
from hal.detectors.tag_reader import Placement
from hal.runtimes.model_folder import Signature

STRIDE_PX = 8
TYPICAL_SIDE_PX = 16
"""Each level of the pyramid answers for the tags that are about this large in it."""
FINEST_SCALE = 4 / 3
"""Image pixels per pixel of the finest level. A 12 px tag still shows there, at 56 % of the work."""
CHANNELS = 6
"""For each cell: a logit, the offset in x and y, the size's logarithm, and cos and sin of 4 × the angle."""

_TILE_WIDTH, _TILE_HEIGHT = 176, 136
_MARGIN_PX = 8
_STEP_X, _STEP_Y = _TILE_WIDTH - 2 * _MARGIN_PX, _TILE_HEIGHT - 2 * _MARGIN_PX
SIGNATURE = Signature(
    (1, _TILE_HEIGHT, _TILE_WIDTH, 1), ((1, _TILE_HEIGHT // STRIDE_PX, _TILE_WIDTH // STRIDE_PX, CHANNELS),)
)

_WATCHED_DEPTH = 2
"""The smallest tag still covers a whole pixel of this level."""
_MIN_LOGIT = -1.5
_OTHER_GUESSES = ((-0.8, 0.66, 0), (-0.3, 0.8, math.pi / 4), (0, 1.3, 0))
_MOST_PER_TILE = 24
# On a logarithmic scale a tag in the shade has the contrast of one in the light.
_BRIGHTNESS = (2 * np.log((np.arange(256) + 12) / 110)).astype(np.float32)


class Candidate(NamedTuple):
    logit: float
    x: float
    y: float
    side_px: float
    angle_rad: float
    """Known only to within a quarter turn."""

    @property
    def placement(self) -> Placement:
        cos, sin = self.side_px * math.cos(self.angle_rad), self.side_px * math.sin(self.angle_rad)
        return np.array([[cos, -sin, self.x], [sin, cos, self.y], [0, 0, 1]])

    def guesses(self) -> Iterator[Placement]:
        """A strong candidate is worth trying at the sizes and angles that the search tends to mistake."""
        yield self.placement
        for min_logit, growth, turn_rad in _OTHER_GUESSES:
            if self.logit >= min_logit:
                yield self._replace(
                    side_px=self.side_px * growth, angle_rad=self.angle_rad + turn_rad
                ).placement


def encode(grey: NDArray[np.uint8]) -> Tensor:
    return np.asarray(cv2.LUT(grey, _BRIGHTNESS), np.float32)


def finest_level(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(grey, None, fx=1 / FINEST_SCALE, fy=1 / FINEST_SCALE), np.uint8)


def halve(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = grey.shape[0] // 2, grey.shape[1] // 2
    even = grey[: 2 * height, : 2 * width]
    return np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def decode(cells: Tensor, left: int = 0, top: int = 0, scale: float = 1) -> list[Candidate]:
    """The peaks of one tile's output, best first, in the pixels of the whole image."""
    logits = np.ascontiguousarray(cells[..., 0])
    if logits.max() < _MIN_LOGIT:
        return []
    peaks = (logits >= _MIN_LOGIT) & (logits == cv2.dilate(logits, np.ones((3, 3), np.uint8)))
    candidates = []
    for row, column in np.argwhere(peaks).tolist():
        logit, right, down, log_size, cos, sin = cells[row, column].tolist()
        x = (left + (column + 0.5 + right) * STRIDE_PX) * scale - 0.5
        y = (top + (row + 0.5 + down) * STRIDE_PX) * scale - 0.5
        side_px = TYPICAL_SIDE_PX * math.exp(log_size) * scale
        candidates.append(Candidate(logit, x, y, side_px, math.atan2(sin, cos) / 4))
    return sorted(candidates, reverse=True)[:_MOST_PER_TILE]


def search(network: Network, image: Image, changes: ChangeDetector) -> Iterator[list[Candidate]]:
    """The candidates of each level, best first. Coarse levels come first: they cost least."""
    levels = [finest_level(np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8))]
    while min(levels[-1].shape) >= 2 * TYPICAL_SIDE_PX:
        levels.append(halve(levels[-1]))
    watched = min(_WATCHED_DEPTH, len(levels) - 1)
    changes.see(levels[watched].copy())
    for depth, level in reversed(list(enumerate(levels))):
        corners = _tiles_due(level, changes, 2.0 ** (depth - watched))
        yield sorted(_search_tiles(network, level, corners, FINEST_SCALE * 2**depth), reverse=True)


def _tiles_due(level: NDArray[np.uint8], changes: ChangeDetector, zoom: float) -> list[tuple[int, int]]:
    """The left and top of each, without its margin. `zoom` leads from this level to the thumbnail."""
    height, width = level.shape
    return [
        (left, top)
        for top in range(0, height, _STEP_Y)
        for left in range(0, width, _STEP_X)
        if changes.is_due(
            (left - _MARGIN_PX) * zoom,
            (top - _MARGIN_PX) * zoom,
            (left + _STEP_X + _MARGIN_PX) * zoom,
            (top + _STEP_Y + _MARGIN_PX) * zoom,
        )
    ]


def _search_tiles(
    network: Network, level: NDArray[np.uint8], corners: list[tuple[int, int]], scale: float
) -> Iterator[Candidate]:
    height, width = level.shape
    below, beyond = -height % _STEP_Y + _MARGIN_PX, -width % _STEP_X + _MARGIN_PX
    padded = np.asarray(
        cv2.copyMakeBorder(level, _MARGIN_PX, below, _MARGIN_PX, beyond, cv2.BORDER_REPLICATE), np.uint8
    )
    skipped = _MARGIN_PX // STRIDE_PX
    for left, top in corners:
        tile = encode(padded[top : top + _TILE_HEIGHT, left : left + _TILE_WIDTH])
        cells = network(tile.reshape(SIGNATURE.input_shape))[0][0, skipped:-skipped, skipped:-skipped]
        rows, columns = math.ceil((height - top) / STRIDE_PX), math.ceil((width - left) / STRIDE_PX)
        yield from decode(cells[:rows, :columns], left, top, scale)
