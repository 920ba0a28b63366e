"""The detector that `learn` trains: one network, with one prediction for each cell of 8×8 pixels.

Boxes here are (left, top, right, bottom), with whole numbers at the edges of pixels.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

from hal.contracts.inference import Runtime, Tensor
from hal.contracts.vision import Detection, Image
from hal.errors import InputError
from hal.runtimes.model_folder import ModelFolder, Signature

KIND = NETWORK = "boxes"
STRIDE_PX = 8
REACH_UNIT_PX = 16
PADDING = (114, 114, 114)

CENTRE = 0
"""The logit that an object's centre is in the cell."""
FIT = 1
"""The logit of the overlap that the cell expects between its box and the true one."""
REACH = slice(2, 6)
"""From the cell's centre to the box's left, top, right and bottom."""
CLASSES = slice(6, None)

_MAX_OBJECTS = 100
_SAME_OBJECT_OVERLAP = 0.5
_RUNNER_UP_SHARE = 0.25
"""Of its score. That keeps it too faint to be shown or followed."""
# On a log scale, a change in the light's strength or colour is nearly an offset, which filters can ignore.
_LEVELS = np.log((np.arange(256, dtype=np.float32) + 32) / 128)


class Candidates(NamedTuple):
    boxes: Tensor
    strengths: Tensor
    """That there is an object, and that its box is good."""
    logits: Tensor
    """Of the classes."""

    @property
    def scores_by_class(self) -> Tensor:
        return np.asarray(self.strengths[:, None] * softmax(self.logits))

    def best(self, min_score: float) -> Self:
        """One for each object, the surest first."""
        corner_and_size = np.hstack([self.boxes[:, :2], self.boxes[:, 2:] - self.boxes[:, :2]])
        kept = cv2.dnn.NMSBoxes(
            corner_and_size.tolist(), self.scores_by_class.max(1).tolist(), min_score, _SAME_OBJECT_OVERLAP
        )
        return type(self)(*(part[list(kept)[:_MAX_OBJECTS]] for part in self))


class BoxNetDetector:
    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self.class_names = tuple(map(str, model.setting("class_names")))
        self._network = model.load(NETWORK, runtime)
        found = Signature(self._network.input_shape, tuple(self._network.output_shapes))
        height, width = (*found.input_shape, 0, 0)[1:3]
        cells = (1, height // STRIDE_PX, width // STRIDE_PX, CLASSES.start + len(self.class_names))
        if found != Signature((1, height, width, 3), (cells,)):
            raise InputError(f"{model.path}: a network of {found} cannot give the classes {self.class_names}")
        self._size = width, height

    def detect_all(self, image: Image, min_score: float) -> list[Detection]:
        """A box whose class is in doubt comes a second time, faintly, as its next likeliest class."""
        fitted, zoom = letterbox(image, self._size)
        found = self.find(fitted, min_score)
        boxes = (found.boxes / np.tile(zoom, 2)).clip(0, image.shape[1::-1] * 2)
        detections = [
            Detection((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2, x1 - x0, y1 - y0, score, label=label)
            for (x0, y0, x1, y1), scores in zip(boxes.tolist(), found.scores_by_class, strict=True)
            for label, share in zip(np.argsort(-scores).tolist(), (1, _RUNNER_UP_SHARE), strict=False)
            if x1 > x0 and y1 > y0 and (score := share * float(scores[label])) >= min_score
        ]
        return sorted(detections, key=lambda detection: -detection.score)

    def find(self, fitted: Image, min_score: float) -> Candidates:
        """In a picture of the network's own size."""
        return _decode(self._network(encode(fitted)[None])[0][0], min_score)


def encode(image: Image) -> Tensor:
    return np.asarray(cv2.LUT(image, _LEVELS), np.float32)


def letterbox(image: Image, size: tuple[int, int]) -> tuple[Image, tuple[float, float]]:
    """The image at the top left of one of `size`, and by how much it was scaled across and down."""
    height, width = image.shape[:2]
    scaled = rescale(image, min(size[0] / width, size[1] / height))
    below, beside = size[1] - scaled.shape[0], size[0] - scaled.shape[1]
    padded = cv2.copyMakeBorder(scaled, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=PADDING)
    return np.asarray(padded, np.uint8), (scaled.shape[1] / width, scaled.shape[0] / height)


def rescale(image: Image, zoom: float) -> Image:
    """Halving first avoids aliasing, and is several times as fast as INTER_AREA at an odd ratio."""
    size = max(1, round(image.shape[1] * zoom)), max(1, round(image.shape[0] * zoom))
    while image.shape[1] > 1.5 * size[0] and min(image.shape[:2]) > 1:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)), np.uint8)
    return np.asarray(cv2.resize(image, size), np.uint8)


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """Intersection over union, along the last axis."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    shared = sides.clip(0).prod(-1)
    areas = sum((box[..., 2:] - box[..., :2]).clip(0).prod(-1) for box in (first, second))
    return np.asarray(shared / (areas - shared + 1e-6), np.float32)


def _decode(cells: Tensor, min_score: float) -> Candidates:
    """Each peak's box and class are a vote among the nine cells around it."""
    strength = sigmoid(cells[..., CENTRE]) * np.sqrt(sigmoid(cells[..., FIT]))
    peaks = np.argwhere((strength >= min_score) & (strength == cv2.dilate(strength, np.ones((3, 3)))))
    peaks = peaks[np.argsort(-strength[*peaks.T], kind="stable")[: 3 * _MAX_OBJECTS]]
    around = (peaks[:, None] + np.argwhere(np.ones((3, 3))) - 1).clip(0, np.array(strength.shape) - 1)
    voters = cells[around[..., 0], around[..., 1]]
    centres = np.tile((around[..., ::-1] + 0.5) * STRIDE_PX, 2)
    proposed = (centres + voters[..., REACH] * [-1, -1, 1, 1] * REACH_UNIT_PX).astype(np.float32)
    agrees = overlap(proposed, proposed[:, 4:5]) > _SAME_OBJECT_OVERLAP
    votes = (strength[around[..., 0], around[..., 1]] ** 2 * agrees + 1e-12)[..., None]
    votes /= votes.sum(1, keepdims=True)
    boxes, logits = (votes * proposed).sum(1), (votes * voters[..., CLASSES]).sum(1)
    return Candidates(boxes, strength[*peaks.T], logits).best(min_score)


def softmax(logits: Tensor) -> Tensor:
    """Along the second axis."""
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True), np.float32)


def sigmoid(logits: Tensor) -> Tensor:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits), np.float32)
