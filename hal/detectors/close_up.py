"""A box detector that looks again at each of its boxes, enlarged, for the exact edges and the class."""

import cv2
import numpy as np

from hal.contracts.inference import Runtime, Tensor
from hal.contracts.vision import Image
from hal.detectors.boxes import PADDING, BoxNetDetector, Candidates, encode, sigmoid, softmax
from hal.runtimes.model_folder import ModelFolder, Signature

NETWORK = "close_up"
SIDE_PX = 64
EDGE_CELLS = 16
VERDICT_CELLS = 4
FAINTEST = 0.04
"""The score from which a box earns a close-up."""
MIRRORED_EDGES = [2, 1, 0, 3]

_MARGIN_SHARE = 0.15
_MARGIN_PX = 4
_FIRST_LOOK_WEIGHT = 0.3

_ACROSS, _DOWN = np.meshgrid(*[np.arange(EDGE_CELLS, dtype=np.float32) + 0.5] * 2)
CELL_PLACES: Tensor = np.stack([_ACROSS, _DOWN] * 2, axis=-1).reshape(-1, 4)
"""For each cell, its centre's coordinate along the axis of the left, top, right and bottom edge."""


class CloseUpDetector(BoxNetDetector):
    """The close-up's network has two outputs.

    In each fine cell: four logits that the box's left, top, right and bottom pass there, and how far off.
    In each coarse cell: the logit of how well the new box fits, and those of the classes.
    """

    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        super().__init__(model, runtime)
        outputs = (1, EDGE_CELLS, EDGE_CELLS, 8), (1, VERDICT_CELLS, VERDICT_CELLS, 1 + len(self.class_names))
        self._close_up = model.load(NETWORK, runtime, Signature((1, SIDE_PX, SIDE_PX, 3), outputs))

    def find(self, fitted: Image, min_score: float) -> Candidates:
        first = super().find(fitted, FAINTEST)
        if not len(first.boxes):
            return first
        boxes, verdicts = self._look_both_ways(fitted, first.boxes)
        next_boxes, next_verdicts = self._look_both_ways(fitted, boxes)
        boxes, verdicts = (boxes + next_boxes) / 2, (verdicts + next_verdicts) / 2
        strengths = first.strengths**_FIRST_LOOK_WEIGHT * sigmoid(verdicts[:, 0]) ** (1 - _FIRST_LOOK_WEIGHT)
        return Candidates(boxes, strengths, (first.logits + verdicts[:, 1:]) / 2).best(min_score)

    def _look_both_ways(self, fitted: Image, around: Tensor) -> tuple[Tensor, Tensor]:
        frames = frame(around)
        boxes, verdicts = self._look(fitted, frames)
        mirror_boxes, mirror_verdicts = self._look(fitted, frames[:, MIRRORED_EDGES])
        return (boxes + mirror_boxes[:, MIRRORED_EDGES]) / 2, (verdicts + mirror_verdicts) / 2

    def _look(self, fitted: Image, frames: Tensor) -> tuple[Tensor, Tensor]:
        outputs = [self._close_up(encode(cut(fitted, each))[None]) for each in frames]
        cells, verdicts = (np.concatenate(output) for output in zip(*outputs, strict=True))
        cells = cells.reshape(len(frames), -1, 8)
        shares = (softmax(cells[..., :4]) * (CELL_PLACES + cells[..., 4:])).sum(1) / EDGE_CELLS
        boxes = np.tile(frames[:, :2], 2) + shares * np.tile(frames[:, 2:] - frames[:, :2], 2)
        return boxes, verdicts.mean((1, 2))


def frame(boxes: Tensor) -> Tensor:
    """What the close-up of each box shows."""
    margins = (boxes[:, 2:] - boxes[:, :2]) * _MARGIN_SHARE + _MARGIN_PX
    return np.hstack([boxes[:, :2] - margins, boxes[:, 2:] + margins])


def cut(image: Image, edges: Tensor) -> Image:
    """Stretched to a square. With left and right exchanged, it is mirrored."""
    left, top, right, bottom = edges.tolist()
    across, down = (right - left) / SIDE_PX, (bottom - top) / SIDE_PX
    # OpenCV counts from the centres of pixels, and boxes from their edges.
    source = np.array([[across, 0, left + across / 2 - 0.5], [0, down, top + down / 2 - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(image, source, (SIDE_PX,) * 2, flags=flags, borderValue=PADDING), np.uint8
    )
