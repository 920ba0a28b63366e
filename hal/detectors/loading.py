"""From what `--model` points at to a detector. Each kind is imported only when it is used."""

import tempfile
from pathlib import Path

from hal.contracts.inference import Runtime
from hal.contracts.vision import BoxDetector, Detector
from hal.detectors.box_follower import BoxFollower
from hal.detectors.yolo.files import DARKNET_SUFFIXES, model_file, partner
from hal.errors import InputError
from hal.runtimes.model_folder import MANIFEST, ModelFolder

_BOX_KINDS = ("boxes", "darknet")


def load_detector(path: Path, runtime: Runtime, class_name: str | None = None) -> Detector:
    """`class_name` is the name or number of the class that is the vehicle. Without it, any class is."""
    model = _own_model(path, "tag", *_BOX_KINDS)
    if model is None or model.kind != "tag":
        return BoxFollower(load_box_detector(path, runtime), class_name)
    if class_name is not None:
        raise InputError(f"{path}: a tag detector has no classes, so {class_name!r} cannot be chosen")
    from hal.detectors.tag import TagDetector

    return TagDetector(model, runtime)


def load_box_detector(path: Path, runtime: Runtime) -> BoxDetector:
    """A model folder, a Darknet file, a YOLO export, or a folder that holds one of those two."""
    model = _own_model(path, *_BOX_KINDS)
    if model is None:
        return _load_foreign(model_file(path, runtime.suffixes), runtime)
    if model.kind == "darknet":
        from hal.detectors.yolo.darknet import DarknetDetector

        return DarknetDetector(model, runtime)
    from hal.detectors import boxes, close_up

    kind = close_up.CloseUpDetector if close_up.NETWORK in model.networks else boxes.BoxNetDetector
    return kind(model, runtime)


def _own_model(path: Path, *kinds: str) -> ModelFolder | None:
    """Naming any file of a model folder names the folder."""
    folder = path.parent if path.is_file() else path
    if not (folder / MANIFEST).is_file():
        return None
    model = ModelFolder.open(folder, *kinds)
    return model if path == folder or path.name == MANIFEST or path.stem in model.networks else None


def _load_foreign(file: Path, runtime: Runtime) -> BoxDetector:
    if file.suffix.lower() not in DARKNET_SUFFIXES:
        from hal.detectors.yolo.exported import ExportedYoloDetector

        return ExportedYoloDetector(file, runtime)
    from hal.detectors.yolo.darknet_convert import convert_darknet
    from hal.graphs.folder_writer import SUFFIXES

    suffix = next((suffix for suffix in SUFFIXES if suffix in runtime.suffixes), runtime.suffixes[0])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        convert_darknet(partner(file, ".cfg"), partner(file, ".weights"), Path(folder), suffixes=[suffix])
        return load_box_detector(Path(folder), runtime)
