"""Which detector the user's options ask for."""

from pathlib import Path

from hal.contracts.inference import Runtime
from hal.contracts.vision import Detector
from hal.detectors.aruco import ArucoDetector
from hal.detectors.loading import load_detector
from hal.errors import InputError
from hal.runtimes.choice import RuntimeName, open_runtime
from hal.runtimes.model_folder import ModelFolder
from rc_async.config.choices import DetectorName
from rc_async.models import TAG


def choose_detector(
    model: Path | None = None,
    *,
    tag_id: int | None = None,
    detector: DetectorName = "cnn",
    class_name: str | None = None,
    runtime: RuntimeName | Runtime | None = None,
    device: str | None = None,
) -> Detector:
    """The shipped network finds tag 0, and `cv2.aruco` the others unless a model is given."""
    if model is None and (detector == "aruco" or tag_id):
        if class_name is not None:
            raise InputError(f"Tags have no classes, so {class_name!r} cannot be chosen.")
        return ArucoDetector(tag_id or 0)
    if detector == "aruco":
        raise InputError(f"Choose either cv2.aruco or the model {model}, not both.")
    if model is not None and tag_id and ModelFolder.open(model).settings.get("tag_id") != tag_id:
        raise InputError(f"{model}: this model was not trained for tag {tag_id}")
    if runtime is None or isinstance(runtime, str):
        runtime = open_runtime(runtime, device)
    return load_detector(model or TAG, runtime, class_name)
