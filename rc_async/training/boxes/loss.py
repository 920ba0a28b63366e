"""What each cell should say of a labelled picture, and the cost of saying otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from hal.contracts.vision import Image
from hal.detectors.boxes import CENTRE, CLASSES, FIT, REACH, REACH_UNIT_PX, STRIDE_PX, encode
from rc_async.training.fit import Batch
from rc_async.training.heatmap import heatmap_loss

_MIN_VISIBLE_SHARE = 0.4
_LEFT_OUT = 0.99


@dataclass(frozen=True)
class Example:
    image: Image
    boxes: NDArray[np.float64]
    """Rows of left, top, right and bottom, which may reach past the image."""
    labels: NDArray[np.int64]


def make_batch(examples: Sequence[Example]) -> Batch:
    images = torch.from_numpy(np.stack([encode(example.image) for example in examples]))
    targets = torch.from_numpy(np.stack([_targets(example) for example in examples]))
    return images.permute(0, 3, 1, 2), targets


def box_loss(output: Tensor, targets: Tensor) -> dict[str, Tensor]:
    cells = output.permute(0, 2, 3, 1)
    taught = targets[..., 1] > 0
    said, wanted = cells[taught], targets[taught]
    weights = wanted[:, 1] / wanted[:, 1].sum().clamp(min=1)
    reach, true_reach = said[:, REACH], wanted[:, 2:6]
    overlap = reach_overlap(reach, true_reach)
    # Unlike the overlap, this still pulls on a box that misses its object altogether.
    sides = (true_reach[:, :2] + true_reach[:, 2:]).clamp(min=0.5).repeat(1, 2)
    edge_error = ((reach - true_reach).abs() / sides).sum(1)
    fit_error = binary_cross_entropy_with_logits(said[:, FIT], overlap.detach(), reduction="none")
    return {
        "centre": heatmap_loss(cells[..., CENTRE], targets[..., 0]),
        "box": weights @ (2 * (1 - overlap) + edge_error),
        "fit": weights @ fit_error,
        "class": weights @ cross_entropy(said[:, CLASSES], wanted[:, 6].long(), reduction="none"),
    }


def reach_overlap(first: Tensor, second: Tensor) -> Tensor:
    """Intersection over union, of boxes given by how far they reach left, up, right and down from a point."""
    shared = _area(torch.minimum(first, second))
    return shared / (_area(first) + _area(second) - shared + 1e-6)


def _area(reach: Tensor) -> Tensor:
    width, height = (reach[:, :2] + reach[:, 2:]).clamp(min=0).unbind(1)
    return width * height


def _targets(example: Example) -> NDArray[np.float32]:
    """For each cell: the heat of centres, its weight in its object's loss, four reaches, and the label."""
    side_px = len(example.image)
    along = np.arange(STRIDE_PX / 2, side_px, STRIDE_PX)
    targets = np.zeros((len(along), len(along), 7), np.float32)
    heat, weight = targets[..., 0], targets[..., 1]
    clipped = example.boxes.clip(0, side_px)
    areas = (clipped[:, 2:] - clipped[:, :2]).prod(1)
    visible = areas / ((example.boxes[:, 2:] - example.boxes[:, :2]).prod(1) + 1e-9)
    for index in np.argsort(-areas)[: np.count_nonzero(areas)]:
        left, top, right, bottom = clipped[index]
        across, down = along - (left + right) / 2, along[:, None] - (top + bottom) / 2
        spread = max((right - left) / 6, 3.5), max((bottom - top) / 6, 3.5)
        bell = np.exp(-0.5 * (across / spread[0]) ** 2) * np.exp(-0.5 * (down / spread[1]) ** 2)
        if visible[index] < _MIN_VISIBLE_SHARE:
            heat[(bell > 0.05) & (heat < 1)] = _LEFT_OUT
            continue
        owned = (bell > 0.1) & ((bell > heat) | (weight == 0)) | (bell == bell.max())
        bell[(bell == bell.max()) | (bell > 0.6) & (across**2 + down**2 < 0.8 * STRIDE_PX**2)] = 1
        np.maximum(heat, bell, out=heat)
        rows, columns = owned.nonzero()
        x, y = along[columns], along[rows]
        weight[owned] = bell[owned] / bell[owned].sum()
        targets[owned, 2:6] = np.stack([x - left, y - top, right - x, bottom - y], 1) / REACH_UNIT_PX
        targets[owned, 6] = example.labels[index]
    return targets
