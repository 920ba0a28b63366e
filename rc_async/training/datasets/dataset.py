"""A set of labelled photos, split for training and testing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Detection
from hal.errors import InputError
from rc_async.training.datasets.annotated import read_annotated
from rc_async.training.datasets.files import PathResolver, check_count
from rc_async.training.datasets.labels import MAX_CLASSES, Labels, read_labels, tidy_labels
from rc_async.training.datasets.layouts import Layout, find_layout

_HOLD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class Photo:
    path: Path
    boxes: NDArray[np.float64]
    """Rows of left, top, right and bottom, as shares of the image after its EXIF rotation."""
    labels: NDArray[np.int64]

    def objects(self, width: int, height: int) -> list[Detection]:
        """As a perfect detector would report them."""
        boxes = (self.boxes * [width, height, width, height]).tolist()
        return [
            Detection((x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2, x1 - x0, y1 - y0, 1.0, label=label)
            for (x0, y0, x1, y1), label in zip(boxes, self.labels.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class Dataset:
    class_names: tuple[str, ...]
    training: Sequence[Photo]
    held_out: Sequence[Photo]
    warnings: Sequence[str] = ()


def read_dataset(path: Path) -> Dataset:
    """`path` is a folder, a data.yaml, a Darknet .data file or a COCO file. No image is decoded."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    # Not `resolve`: the labels of a linked images folder lie beside the link.
    layout, labelled = _read_any(Path(os.path.abspath(path)))  # noqa: PTH100
    photos = {image: Photo(image, *labelled[image]) for image in layout.training + layout.held_out}
    if not photos:
        raise InputError(f"{path}: no images found")
    labels = np.concatenate([photo.labels for photo in photos.values()])
    if not len(labels):
        raise InputError(
            f"{path}: no labels found. They may be YOLO .txt files, COCO JSON or Pascal VOC XML. To learn"
            " with no labels, give a video."
        )
    training, held_out = _split(photos, set(layout.held_out))
    if not any(len(photo.labels) for photo in training):
        raise InputError(f"{path}: none of the training images has a label")
    names = layout.class_names or tuple(map(str, range(labels.max() + 1)))
    return Dataset(names, training, held_out, list(dict.fromkeys(layout.warnings)))


def _read_any(path: Path) -> tuple[Layout, dict[Path, Labels]]:
    """YOLO's labels if most images have them, and otherwise COCO's or Pascal VOC's, if there are any."""
    if path.is_file() and path.suffix.lower() == ".json":
        if annotated := read_annotated(path):
            return annotated
        raise InputError(f"{path}: not COCO JSON, which has images, annotations and categories")
    resolver = PathResolver()
    layout = find_layout(path, resolver)
    files = {image: resolver.label_file(image) for image in layout.training + layout.held_out}
    bare = [image for image, file in files.items() if file is None]
    if 2 * len(bare) >= len(files) and (annotated := read_annotated(path if path.is_dir() else path.parent)):
        return annotated
    check_count(path, len(files))
    layout.warn("Taken as background, having no label file", bare)
    classes = len(layout.class_names) or MAX_CLASSES
    return layout, {
        image: read_labels(file, classes, layout.keypoint_numbers) if file else tidy_labels([])
        for image, file in files.items()
    }


def _split(photos: dict[Path, Photo], declared: set[Path]) -> tuple[list[Photo], list[Photo]]:
    """The dataset's own split, unless it has none or, like Yolo_mark, tests on its training set."""
    ordered = sorted(photos.values(), key=lambda photo: (photo.path.name.casefold(), photo.path))
    if len(declared) == len(photos) or not any(len(photos[image].labels) for image in declared):
        # Every fifth of photos sorted by their rarest class, so that each class has its share.
        counts = np.bincount(np.concatenate([photo.labels for photo in ordered]))
        by_class = sorted(ordered, key=lambda p: min(((counts[i], i) for i in p.labels), default=(np.inf, 0)))
        declared = {photo.path for photo in by_class[2::_HOLD_OUT_ONE_IN]}
    return [p for p in ordered if p.path not in declared], [p for p in ordered if p.path in declared]
