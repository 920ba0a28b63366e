"""A lens that OpenCV, ROS or Kalibr has calibrated. Their files name the same things in many ways."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import yaml

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.config.floor import LensConfig, LensModel
from rc_async.config.loading import checked

SUFFIXES = (".yml", ".yaml", ".xml", ".json")

_MATRIX_KEYS = ("cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics")
_DISTORTION_KEYS = (
    *("distortioncoefficients", "distortioncoeffs", "distortion"),
    *("distcoeffs", "distcoeff", "distcoefs", "dist", "d"),
)
_SIZE_KEYS = ("imagesize", "cameraresolution", "resolution", "dim")
_MODEL_BY_NAME: dict[str, LensModel] = {
    **dict.fromkeys(["plumb_bob", "rational_polynomial", "radtan", "radial-tangential"], "pinhole"),
    **dict.fromkeys(["equidistant", "equi", "fisheye", "kannala_brandt"], "fisheye"),
}
_MOST_SKEW = 0.002
_MOST_NUMBERS = 16

Table = dict[str, object]


def read_lens_file(path: Path, frame_size: tuple[int, int] | None, model: LensModel | None) -> LensConfig:
    """The size and the model are for a file that does not say."""
    text = read_text(path)
    try:
        table = _camera_table(_parse(text, path.suffix.lower()))
        distortion = _numbers(table, _DISTORTION_KEYS)
        model = _model(table, model, len(distortion))
        values = _intrinsics(_numbers(table, _MATRIX_KEYS)) | {
            "model": model,
            "frame_size": _frame_size(table, frame_size),
            "distortion": _coefficients(distortion, model),
        }
    except (ValueError, yaml.YAMLError, ElementTree.ParseError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    return checked(LensConfig, values, str(path))


def _parse(text: str, suffix: str) -> object:
    if suffix == ".xml":
        return _from_xml(ElementTree.fromstring(text))
    if suffix == ".json":
        return json.loads(re.sub(r"(?<=\d)\.(?=[\s,\]])", ".0", text))  # OpenCV 3 wrote 1.0 as `1.`
    # OpenCV's `%YAML:1.0` is not YAML. This loader ignores its tags. `rostopic echo` gives many documents.
    return next(yaml.load_all(re.sub(r"^%YAML.*", "", text, flags=re.MULTILINE), yaml.BaseLoader), None)


def _from_xml(element: ElementTree.Element) -> object:
    if len(element):
        return {child.tag: _from_xml(child) for child in element}
    words = (element.text or "").replace('"', "").split()
    return words[0] if len(words) == 1 else words


def _camera_table(document: object) -> Table:
    """The whole file, or the one section of it that has a camera matrix."""
    sections = [document, *document.values()] if isinstance(document, dict) else []
    tables = [
        {re.sub(r"[\W_]", "", key.lower()): value for key, value in section.items()}
        for section in sections
        if isinstance(section, dict)
    ]
    cameras = [table for table in tables if table.keys() & _MATRIX_KEYS]
    if not cameras:
        raise ValueError("it has no camera_matrix, so it is not a lens calibration of OpenCV or ROS")
    if len(cameras) > 1:
        raise ValueError(f"it describes {len(cameras)} cameras. Copy the one that you use to its own file")
    return cameras[0]


def _numbers(table: Table, keys: tuple[str, ...]) -> list[float]:
    """A matrix is given row by row."""
    key = next((key for key in keys if key in table), "")
    value = table.get(key, [])
    value = value.get("data") if isinstance(value, dict) else value
    rows = value[:_MOST_NUMBERS] if isinstance(value, list) else [value]
    try:
        return [float(cell) for row in rows for cell in (row if isinstance(row, list) else [row])]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise ValueError(f"its '{key}' is not made of numbers") from None


def _intrinsics(numbers: list[float]) -> Table:
    match numbers:
        case [focal_x, focal_y, centre_x, centre_y]:
            pass
        case [focal_x, skew, centre_x, 0, focal_y, centre_y, 0, 0, 1] if focal_x:
            if abs(skew) > _MOST_SKEW * abs(focal_x):
                raise ValueError(f"its camera matrix has a skew of {skew:g}. Calibrate with no skew")
        case _ if not any(numbers[:8]):
            raise ValueError("its camera matrix is empty: that camera has not been calibrated")
        case _:
            raise ValueError("its camera matrix is not [fx, 0, cx, 0, fy, cy, 0, 0, 1]")
    return {"focal_px": (focal_x, focal_y), "centre_px": (centre_x, centre_y)}


def _frame_size(table: Table, given: tuple[int, int] | None) -> tuple[float, ...]:
    width, height = (_numbers(table, (f"image{side}", side)) for side in ("width", "height"))
    size = tuple(width + height or _numbers(table, _SIZE_KEYS)) or given
    if not size or len(size) != 2:
        raise ValueError("it does not say the size of the pictures. Give that, as --size 640x480")
    if given and size != given:
        raise ValueError("it is for pictures of {:g}×{:g}. Leave out --size".format(*size))
    return size


def _model(table: Table, given: LensModel | None, count: int) -> LensModel:
    projection, name = (
        value.lower() if isinstance(value := table.get(key), str) else ""
        for key in ("cameramodel", "distortionmodel")
    )
    if projection not in ("", "pinhole", "fisheye") or (name and name not in _MODEL_BY_NAME):
        known = "plumb_bob, rational_polynomial and equidistant"
        raise ValueError(f"its lens model, '{projection} {name}', is unknown. The known ones are {known}")
    stated = _MODEL_BY_NAME.get(name or projection)
    if "fisheyemodel" in table:
        stated = "fisheye" if table["fisheyemodel"] in ("1", "true", 1) else "pinhole"
    if stated and given and stated != given:
        raise ValueError(f"it describes a {stated} lens. Leave out --lens-model")
    if not (stated or given) and count == 4:
        raise ValueError(
            "its four distortion coefficients may be of either model. Give --lens-model fisheye if "
            "cv2.fisheye made them, and otherwise --lens-model pinhole"
        )
    return stated or given or "pinhole"


def _coefficients(numbers: list[float], model: LensModel) -> list[float]:
    if len(numbers) < 4:
        raise ValueError(f"it needs 4 or more distortion_coefficients, and has {len(numbers)}")
    count = 4 if model == "fisheye" else 8 if any(numbers[5:8]) else 5
    if any(numbers[count:]):
        raise ValueError(f"it has {len(numbers)} distortion coefficients, and only 4, 5 or 8 can be used")
    return [*numbers, 0.0, 0.0][:count]
