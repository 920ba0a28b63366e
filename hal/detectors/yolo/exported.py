"""Runs a YOLOv8, YOLO11 or YOLO26 model that was exported as ONNX, TFLite or OpenVINO IR."""

from pathlib import Path

import numpy as np

from hal.contracts.inference import Runtime, Tensor
from hal.contracts.vision import Detection, Image
from hal.detectors.yolo.export_metadata import read_metadata
from hal.detectors.yolo.framing import Framing
from hal.errors import InputError
from hal.runtimes.model_folder import Signature

_BORDER = 114
_BOX_TASKS = ("detect", "obb", "pose", "segment")
_FINAL_ROWS = 300
_NORMALISED_BELOW = 4.0
"""Boxes come from all over the input, so in pixels some number among them is always larger than this."""


class ExportedYoloDetector:
    """The output has a column for each place: centre x, centre y, width, height, and each class's score.

    Exported with NMS, it has a row for each object: left, top, right, bottom, score and class.
    Pose and segmentation models add numbers after those, which are ignored. An oriented box always
    has a centre and a size, and then its angle.
    """

    def __init__(self, path: Path, runtime: Runtime) -> None:
        self._network = network = runtime.load(path)
        metadata = read_metadata(path)
        if metadata.task not in _BOX_TASKS:
            raise InputError(
                f"{path}: its task is {metadata.task!r}, which gives no boxes and so no position. Export a"
                f" model for one of these: {', '.join(_BOX_TASKS)}."
            )
        self._is_oriented = metadata.task == "obb"
        source, signature = network.input_shape, Signature(network.input_shape, tuple(network.output_shapes))
        wrong = f"{path}: wrong shape for a YOLOv8 or YOLO11 detector. It is {signature}, and should"
        tables = [
            i for i, shape in enumerate(network.output_shapes) if len(shape) == 3 and min(shape[1:]) > 0
        ]
        if len(source) != 4 or source[0] != 1 or not {source[1], source[3]} & {1, 3}:
            raise InputError(f"{wrong} take one image")
        if len(tables) != 1:
            raise InputError(f"{wrong} give [1, 4 + classes, boxes]. A classifier gives no position.")
        self._channels_first = source[3] not in (1, 3)
        self._height, self._width, self._channels = (
            (*source[2:], source[1]) if self._channels_first else source[1:]
        )
        self._output = tables[0]

        _, rows, columns = network.output_shapes[self._output]
        places = sum((self._height // stride) * (self._width // stride) for stride in (8, 16, 32))
        if rows == 3 * places:
            raise InputError(f"{wrong} have {places} boxes. This looks like YOLOv5 or YOLOv7, with anchors.")
        # Not every export says so.
        looks_final = rows == _FINAL_ROWS != places and (columns == 6 or not metadata.class_names)
        self._has_final_boxes = columns >= 6 and (metadata.has_final_boxes or looks_final)
        if self._has_final_boxes:
            if not metadata.class_names:
                raise InputError(
                    f"{path}: its classes are unknown. Put the export's metadata.yaml beside it."
                )
            self._box_per_row, self.class_names = True, metadata.class_names
            return
        named = 4 + len(metadata.class_names)
        self._box_per_row = rows != named and (columns == named or (columns < rows and columns != places))
        numbers = columns if self._box_per_row else rows
        self.class_names = metadata.class_names or tuple(str(label) for label in range(numbers - 4))
        spare = numbers - 4 - len(self.class_names)
        if not self.class_names or spare < 0 or (spare and metadata.task == "detect"):
            raise InputError(f"{wrong} give [1, 4 + {len(self.class_names) or 'classes'}, boxes]")
        if not metadata.class_names and not self._gives_only_scores():
            raise InputError(
                f"{path}: it names no classes, and not all of the {numbers - 4} numbers after each box are"
                " class scores. A pose, segmentation or oriented-box model adds keypoints, masks or an angle."
                " Put a metadata.yaml beside it, with lines such as `task: pose` and `names: [person]`."
            )

    def detect_all(self, image: Image, min_score: float) -> list[Detection]:
        framing = Framing(image, self._height, self._width, _BORDER)
        table = self._run(framing.tensor(self._channels))
        if self._has_final_boxes:
            found = np.flatnonzero((table[4] >= min_score) & (table[4] > 0))
            scores, labels = table[4, found], np.rint(table[5, found]).astype(np.intp)
        else:
            by_class = table[4 : 4 + len(self.class_names)]
            found = np.flatnonzero(by_class.max(axis=0) >= min_score)
            scores, labels = by_class[:, found].max(0), by_class[:, found].argmax(0)
        boxes = table[:4, found]
        if table[:4].max() < _NORMALISED_BELOW:
            boxes = boxes * np.array([[self._width], [self._height]] * 2, np.float32)
        if self._is_oriented:
            cos, sin = abs(np.cos(table[-1, found])), abs(np.sin(table[-1, found]))
            boxes[2:] = cos * boxes[2:] + sin * boxes[[3, 2]]  # The upright box around it.
        elif self._has_final_boxes:
            boxes = np.vstack([(boxes[:2] + boxes[2:]) / 2, boxes[2:] - boxes[:2]])
        return framing.detections(boxes.T, scores, labels)

    def _run(self, tensor: Tensor) -> Tensor:
        """With a column for each box."""
        outputs = self._network(tensor.transpose(0, 3, 1, 2) if self._channels_first else tensor)
        return np.asarray(outputs[self._output][0].T if self._box_per_row else outputs[self._output][0])

    def _gives_only_scores(self) -> bool:
        """In a blank picture, scores lie from 0 to 1, and are mostly about as low as the first class's."""
        blank = np.full((1, self._height, self._width, self._channels), _BORDER / 255, np.float32)
        numbers = self._run(blank)[4:]
        typical = np.median(numbers, axis=1)
        return bool((abs(numbers - 0.5) < 0.51).all() and (typical < 10 * typical[0] + 0.02).all())
