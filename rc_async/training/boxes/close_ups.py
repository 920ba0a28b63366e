"""Training examples for the close-up's network, and its loss."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from hal.detectors.boxes import encode, overlap
from hal.detectors.close_up import CELL_PLACES, EDGE_CELLS, MIRRORED_EDGES, SIDE_PX, cut, frame
from rc_async.training.boxes.crops import recolour
from rc_async.training.boxes.loss import Example, reach_overlap
from rc_async.training.fit import Batch

_BATCH = 48
_LIGHTINGS = 8
_SAME_OBJECT_OVERLAP = 0.3
_TYPICAL_ERROR = 0.02
"""Of an edge, as a share of its box's side."""
_USELESS_OVERLAP, _PERFECT_OVERLAP = 0.2, 0.95


class CloseUps:
    """Of the labels, and of the boxes that the first network found, its mistakes included."""

    def __init__(
        self, photos: Sequence[Example], found: Sequence[NDArray[np.float32]], variety: float
    ) -> None:
        self._photos, self._variety = photos, variety
        parts = []
        for number, (photo, proposed) in enumerate(zip(photos, found, strict=True)):
            if len(photo.boxes):
                truths = photo.boxes.astype(np.float32)
                boxes = np.vstack([truths, proposed])
                overlaps = overlap(boxes[:, None], truths)
                nearest, is_object = overlaps.argmax(1), overlaps.max(1) > _SAME_OBJECT_OVERLAP
                # A label lacks the errors that a found box has already.
                shakes = np.where(np.arange(len(boxes)) < len(truths), 1.3, 0.5)
                numbers = np.full(len(boxes), number)
                parts.append((numbers, boxes, shakes, truths[nearest], photo.labels[nearest], is_object))
        self._columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        self._cumulative_odds = np.cumsum(np.where(self._columns[-1], 1, 0.5))

    def batch(self, rng: np.random.Generator) -> Batch:
        """Pictures; true boxes, in shares of them; labels; and whether each picture is of an object."""
        drawn = np.searchsorted(self._cumulative_odds, rng.random(_BATCH) * self._cumulative_odds[-1])
        numbers, boxes, shakes, truths, labels, is_object = (column[drawn] for column in self._columns)
        sides = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
        errors = rng.laplace(0, shakes[:, None] * (_TYPICAL_ERROR * sides + 0.5))
        frames = frame(boxes + errors.clip(-0.3 * sides, 0.3 * sides))
        mirrored = rng.random(_BATCH) < 0.5
        for edges in frames, truths:
            edges[mirrored] = edges[mirrored][:, MIRRORED_EDGES]
        shares = (truths - np.tile(frames[:, :2], 2)) / np.tile(frames[:, 2:] - frames[:, :2], 2)
        column = np.vstack(
            [cut(self._photos[n].image, each) for n, each in zip(numbers, frames, strict=True)]
        )
        relit = np.vstack([recolour(rng, part, self._variety) for part in np.split(column, _LIGHTINGS)])
        pictures = torch.from_numpy(encode(relit)).view(_BATCH, SIDE_PX, SIDE_PX, 3).permute(0, 3, 1, 2)
        return pictures, *map(torch.from_numpy, (shares.astype(np.float32), labels, is_object))


def close_up_loss(
    outputs: Sequence[Tensor], truths: Tensor, labels: Tensor, is_object: Tensor
) -> dict[str, Tensor]:
    cells, verdicts = outputs[0].flatten(2), outputs[1].mean((2, 3))
    places = cells.new_tensor(CELL_PLACES.T) + cells[:, 4:]
    boxes = (cells[:, :4].softmax(2) * places).sum(2) / EDGE_CELLS
    errors = (boxes - truths).abs() / (truths[:, 2:] - truths[:, :2]).repeat(1, 2).clamp(min=1 / SIDE_PX)
    outward = boxes.new_tensor([-1, -1, 1, 1])
    overlaps = reach_overlap(boxes.detach() * outward, truths * outward)
    fits = ((overlaps - _USELESS_OVERLAP) / (_PERFECT_OVERLAP - _USELESS_OVERLAP)).clamp(0, 1) * is_object
    weights = is_object / is_object.sum().clamp(min=1)
    return {
        # The logarithm keeps the pull on edges that are nearly right, and spares those that nothing shows.
        "close-up edges": weights @ torch.log1p(errors / _TYPICAL_ERROR).sum(1) / 2,
        "close-up fit": 2 * binary_cross_entropy_with_logits(verdicts[:, 0], fits),
        "close-up class": 2 * weights @ cross_entropy(verdicts[:, 1:], labels, reduction="none"),
    }
