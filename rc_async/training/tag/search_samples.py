"""What the search network learns from: patches of a pyramid's levels, and where markers lie in them."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hal.detectors.tag_marker import CELLS_PER_SIDE
from hal.detectors.tag_reader import side_px
from hal.detectors.tag_search import (
    CHANNELS,
    FINEST_SCALE,
    STRIDE_PX,
    TYPICAL_SIDE_PX,
    encode,
    finest_level,
    halve,
)
from rc_async.training.fit import Batch
from rc_async.training.heatmap import heatmap_loss
from rc_async.training.tag.pool import Pool
from sims.scenes.markers import Grey, Marker
from sims.scenes.scene import SceneMaker

_BATCH = 48
_PATCH_CELLS = 9
_WANTED_SIDES_PX = (8.3, 24)
_TOLERATED_SIDES_PX = (6, 32)
_LEFT_OUT = 0.99

_Targets = NDArray[np.float32]
"""For each cell: the heat, the other channels of the output, and how much those count."""


class SearchSamples:
    def __init__(self, rng: np.random.Generator, scenes: SceneMaker) -> None:
        self._rng = rng
        self._scenes = scenes
        self._pool = Pool(rng, self._levels, uses=5)

    def __call__(self, step: int) -> Batch:
        patches, targets = [], []
        for level, level_targets in self._pool.draw(_BATCH):
            row, column = self._rng.integers(len(level) // STRIDE_PX - _PATCH_CELLS + 1, size=2).tolist()
            patch = level[row * STRIDE_PX :, column * STRIDE_PX :]
            patches.append(encode(patch[: _PATCH_CELLS * STRIDE_PX, : _PATCH_CELLS * STRIDE_PX]))
            targets.append(level_targets[row : row + _PATCH_CELLS, column : column + _PATCH_CELLS])
        return torch.from_numpy(np.stack(patches))[:, None], torch.from_numpy(np.stack(targets))

    def _levels(self) -> Iterator[tuple[Grey, _Targets]]:
        """A scene at three scales, and its mirror image about the diagonal; then backdrops."""
        scene = self._scenes.make(most_markers=int(self._rng.integers(9)))
        swap = np.eye(3)[[1, 0, 2]]
        swapped = [Marker(marker.cells, swap @ marker.to_image) for marker in scene.markers]
        for image, markers in ((scene.image, scene.markers), (scene.image.T.copy(), swapped)):
            for level, scale in ((image, 1), (finest_level(image), FINEST_SCALE), (halve(image), 2)):
                yield level, _targets(markers, math.ceil(len(level) / STRIDE_PX), scale)
        for _ in range(3):
            backdrop = self._scenes.backdrop()
            yield backdrop, _targets([], len(backdrop) // STRIDE_PX, 1)


def _targets(markers: list[Marker], cell_count: int, scale: float) -> _Targets:
    targets = np.zeros((cell_count, cell_count, CHANNELS + 1), np.float32)
    rows, columns = np.indices((cell_count, cell_count)) + 0.5
    for marker in markers:
        placement = marker.placement
        side = side_px(placement) / scale
        if not _TOLERATED_SIDES_PX[0] < side < _TOLERATED_SIDES_PX[1]:
            continue
        x, y = (placement[:2, 2] + 0.5) / scale / STRIDE_PX
        distance = np.hypot(x - columns, y - rows)
        heat = np.minimum(np.exp(1.2 * (0.5 - distance**2)), _LEFT_OUT)
        targets[..., 0] = np.maximum(targets[..., 0], heat)
        if len(marker.cells) != CELLS_PER_SIDE or marker.cells[0, 0]:
            continue
        near = distance < 0.95
        (a, b), (c, d) = placement[:2, :2] * [np.sign(np.linalg.det(placement)), 1]
        angle = 4 * math.atan2(c - b, a + d)
        targets[near, 1], targets[near, 2] = x - columns[near], y - rows[near]
        targets[near, 3:] = math.log(side / TYPICAL_SIDE_PX), math.cos(angle), math.sin(angle), 0.3
        if _WANTED_SIDES_PX[0] < side < _WANTED_SIDES_PX[1]:
            targets[near, -1] = 1
            targets[int(y), int(x), 0] = 1
    return targets


def search_loss(output: Tensor, targets: Tensor) -> dict[str, Tensor]:
    output = output.permute(0, 2, 3, 1)
    weights = targets[..., -1:]
    errors = (output[..., 1:] - targets[..., 1:-1]).abs() * output.new_tensor([1, 1, 2, 0.4, 0.4])
    return {
        "heat": heatmap_loss(output[..., 0], targets[..., 0]),
        "shape": (errors * weights).sum() / weights.sum().clamp(min=1),
    }
