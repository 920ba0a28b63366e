"""YOLO label files: a line for each object."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.training.datasets.files import MAX_TEXT_MB

MAX_CLASSES = 1000
_ROUNDING = 0.01
"""Labelling tools let a box slip a little past the edge."""
_FORM = "CLASS X Y WIDTH HEIGHT"


Labels = tuple[NDArray[np.float64], NDArray[np.int64]]
"""Rows of left, top, right and bottom as shares of the image, and each one's class."""


def read_labels(path: Path, classes: int, keypoint_numbers: int = 0) -> Labels:
    """A polygon gives its bounds. In a pose dataset, so many numbers follow the box, and are ignored."""
    objects = []
    for number, line in enumerate(read_text(path, MAX_TEXT_MB).splitlines(), start=1):
        if fields := line.partition("#")[0].split():
            try:
                objects.append(_parse(_without_keypoints(fields, keypoint_numbers), classes))
            except ValueError as error:
                is_long = len(fields) > 6 and not keypoint_numbers
                hint = ". If these are keypoints, data.yaml needs a kpt_shape" * is_long
                raise InputError(f"{path}, line {number}: {error}{hint}") from error
    return tidy_labels(objects)


def tidy_labels(objects: Iterable[tuple[float, ...]]) -> Labels:
    """From rows of class, left, top, right and bottom: cut to the image, and each once."""
    rows = np.array(list(dict.fromkeys(objects))).reshape(-1, 5)
    boxes = rows[:, 1:].clip(0, 1)
    # A stray click in a labelling tool leaves a box with no area.
    real = (boxes[:, 2:] > boxes[:, :2]).all(1)
    return boxes[real], rows[real, 0].astype(np.int64)


def _without_keypoints(fields: list[str], count: int) -> list[str]:
    if count and len(fields) not in (5, 5 + count):
        raise ValueError(f"it has {len(fields)} numbers, and kpt_shape asks for {5 + count}")
    return fields[:5] if count else fields


def _parse(fields: list[str], classes: int) -> tuple[float, ...]:
    try:
        label, *values = map(float, fields)
    except ValueError:
        line = " ".join(fields)[:80]
        raise ValueError(f"{line!r} is not {_FORM}, as numbers with spaces and decimal points") from None
    if len(values) < 4 or len(values) % 2:
        raise ValueError(f"it has {len(fields)} numbers, and should have 5: {_FORM}")
    if not label.is_integer() or not 0 <= label < classes:
        raise ValueError(f"the class {fields[0]} is out of range. The classes are 0 to {classes - 1}")
    for text, value in zip(fields[1:], values, strict=True):
        if not -_ROUNDING <= value <= 1 + _ROUNDING:
            raise ValueError(f"{text} is out of range. Positions and sizes are shares of the image, 0 to 1")
    if len(values) > 4:
        return label, min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    x, y, width, height = values
    if min(width, height) < 0:
        raise ValueError(f"the size {min(width, height)} is out of range, for it is negative")
    return label, x - width / 2, y - height / 2, x + width / 2, y + height / 2
