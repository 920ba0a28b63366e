"""Runs a converted Darknet model, such as YOLOv3-Tiny."""

import math

import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Runtime, Tensor
from hal.contracts.vision import Detection, Image
from hal.detectors.yolo.framing import Framing
from hal.errors import InputError
from hal.runtimes.model_folder import MANIFEST, ModelFolder

KIND = "darknet"
NETWORK = "yolo"
_BORDER = 128


class DarknetDetector:
    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self._network = model.load(NETWORK, runtime)
        self._border = _BORDER if model.setting("letterbox") else None
        names, heads = model.setting("class_names"), model.setting("heads")
        try:
            self.class_names = tuple(map(str, names))
            self._heads = [
                (np.array(h["anchors"], np.float32).reshape(-1, 2), float(h["scale_xy"])) for h in heads
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{model.path / MANIFEST}: the heads or class_names are damaged: {error!r}"
            ) from error
        channels = [len(anchors) * (5 + len(self.class_names)) for anchors, _ in self._heads]
        if channels != [shape[-1] for shape in self._network.output_shapes]:
            raise InputError(
                f"{model.path / MANIFEST}: the heads and class_names do not fit the network's shape"
            )

    def detect_all(self, image: Image, min_score: float) -> list[Detection]:
        _, height, width, channels = self._network.input_shape
        framing = Framing(image, height, width, self._border)
        outputs = self._network(framing.tensor(channels))
        found = [
            self._decode(output[0], *head, min_score)
            for output, head in zip(outputs, self._heads, strict=True)
        ]
        return framing.detections(*map(np.concatenate, zip(*found, strict=True)))

    def _decode(
        self, output: Tensor, anchors: Tensor, scale_xy: float, min_score: float
    ) -> tuple[Tensor, Tensor, NDArray[np.intp]]:
        """Each anchor of each cell has x, y, log width, log height, objectness and the classes."""
        cells = output.reshape(*output.shape[:2], len(anchors), -1)
        least = min(max(min_score, 1e-9), 1 - 1e-9)
        rows, columns, slots = np.nonzero(cells[..., 4] >= math.log(least / (1 - least)))
        raw = cells[rows, columns, slots]
        chances = (1 + np.tanh(raw / 2)) / 2
        _, height, width, _ = self._network.input_shape
        cell_px = (width / output.shape[1], height / output.shape[0])
        centres = (np.stack([columns, rows], axis=1) + 0.5 + scale_xy * (chances[:, :2] - 0.5)) * cell_px
        boxes = np.hstack([centres, anchors[slots] * np.exp(np.minimum(raw[:, 2:4], 10))], dtype=np.float32)
        scores = chances[:, 4:5] * chances[:, 5:]
        which, labels = np.nonzero(scores >= min_score)
        return boxes[which], scores[which, labels], labels
