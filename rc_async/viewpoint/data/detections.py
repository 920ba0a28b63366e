"""What a detector finds in every view of some scenes. Each view is detected once, and kept in the cache."""

import glob
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Runtime
from hal.contracts.viewpoint import GRID
from hal.contracts.vision import BoxDetector, Detection, Image
from hal.detectors.loading import load_box_detector
from hal.errors import InputError
from hal.runtimes.model_folder import MANIFEST
from hal.video.footage import read_image
from rc_async.training.boxes.evaluation import MIN_SCORE, CocoMatches, Precision
from rc_async.training.datasets.dataset import Photo
from rc_async.viewpoint.data.cache import cache_folder, cached_arrays
from rc_async.viewpoint.data.photos import ScenePhotos
from rc_async.viewpoint.data.score import detection_score, with_hidden
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.progress import tracked

_MODEL_SUFFIXES = (".bin", ".cfg", ".onnx", ".tflite", ".weights", ".xml")
_PICTURE_MEMORY_BYTES = 500_000_000


class ViewDetections:
    """`truths`, `found` and `scores` go by scene, then by view."""

    def __init__(self, photos: ScenePhotos, detector_path: Path, runtime: Runtime) -> None:
        self.photos = photos
        detector = load_box_detector(detector_path, runtime)
        labels = _labels_by_name(detector_path, detector.class_names, photos.class_names)
        self.detector_digest = _digest(_model_files(detector_path))
        self.truths: list[list[list[Detection]]] = []
        self.found: list[list[list[Detection]]] = []
        for scene in tracked(photos.scenes, "Detecting"):
            sizes, found = self._detections(scene, detector)
            self.truths.append(
                with_hidden([photo.objects(*size) for photo, size in zip(scene, sizes, strict=True)])
            )
            self.found.append(
                [[replace(b, label=labels[b.label]) for b in v if b.label in labels] for v in found]
            )
        self.scores = self.measure(detection_score)
        self._pictures: dict[Preprocessor, Callable[[int, int], Image]] = {}

    def measure(self, of_view: Callable[[list[Detection], list[Detection]], float]) -> NDArray[np.float64]:
        """By scene and view, from what was found there and the truth."""
        by_scene = zip(self.found, self.truths, strict=True)
        return np.array([list(map(of_view, found, truths)) for found, truths in by_scene])

    def pictures(self, preprocess: Preprocessor) -> Callable[[int, int], Image]:
        """By scene and view, as a selector sees them. As many as memory allows are decoded only once."""

        @lru_cache(_PICTURE_MEMORY_BYTES // (3 * preprocess.side_px**2))
        def picture(scene: int, view: int) -> Image:
            return preprocess(read_image(self.photos.scenes[scene][view].path), GRID[view])

        return self._pictures.setdefault(preprocess, picture)

    def precision(self, views: NDArray[np.intp], scenes: Sequence[int] | None = None) -> Precision:
        """COCO AP over these views of each scene, or of some scenes. A view counts each time it is named."""
        images = views + len(GRID) * np.arange(len(self.scores))[:, None]
        return self._matches.precision(images[slice(None) if scenes is None else scenes].ravel().tolist())

    @cached_property
    def _matches(self) -> CocoMatches:
        truths, found = ([view for scene in boxes for view in scene] for boxes in (self.truths, self.found))
        return CocoMatches(truths, found, self.photos.class_names)

    def _detections(
        self, scene: Sequence[Photo], detector: BoxDetector
    ) -> tuple[list[list[int]], list[list[Detection]]]:
        def detect() -> dict[str, NDArray[np.generic]]:
            sizes, rows = [], []
            for view, photo in enumerate(scene):
                image = read_image(photo.path)
                sizes.append(image.shape[1::-1])
                rows += [(view, b.label, *astuple(b)[:5]) for b in detector.detect_all(image, MIN_SCORE)]
            return {"sizes": np.array(sizes), "boxes": np.array(rows, np.float32)}

        name = f"{self.detector_digest}-{_digest(photo.path for photo in scene)}.npz"
        arrays = cached_arrays(cache_folder() / "detections-v2" / name, detect)
        found: list[list[Detection]] = [[] for _ in scene]
        for view, label, x, y, width, height, score in arrays["boxes"].tolist():
            found[int(view)].append(Detection(x, y, width, height, score, label=int(label)))
        return arrays["sizes"].tolist(), found


def _labels_by_name(path: Path, detected: Sequence[str], labelled: Sequence[str]) -> dict[int, int]:
    """From the detector's class numbers to the dataset's. Classes that have only numbers go by those."""
    if any(all(name.isdecimal() for name in names) for names in (detected, labelled)):
        detected, labelled = ([str(n) for n in range(len(names))] for names in (detected, labelled))
    known = [name.casefold() for name in detected]
    if missing := [name for name in labelled if name.casefold() not in known]:
        raise InputError(f"{path}: this detector lacks the scenes' classes {', '.join(missing)}")
    return {known.index(name.casefold()): label for label, name in enumerate(labelled)}


def _model_files(path: Path) -> list[Path]:
    folder = path if path.is_dir() else path.parent
    whole = path.is_dir() or path.name == MANIFEST
    files = folder.rglob("*") if whole else folder.glob(f"{glob.escape(path.stem)}.*")
    return sorted(file for file in files if file.suffix.lower() in _MODEL_SUFFIXES)


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]
