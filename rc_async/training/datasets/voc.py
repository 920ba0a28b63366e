"""Pascal VOC XML, as labelImg, Roboflow, CVAT and Label Studio write it: a file for each image."""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

from hal.errors import InputError
from hal.files.text_file import read_lines, read_text
from rc_async.training.datasets.annotations import Annotation, Box, ImageIndex, upright_box
from rc_async.training.datasets.files import MAX_TEXT_MB
from rc_async.training.datasets.layouts import split_named


def read_voc(files: Sequence[Path], index: ImageIndex) -> list[Annotation]:
    """Of all the dataset's files, those that are VOC's."""
    splits = _image_sets(files)
    found = (_read(file, index, splits.get(file.stem)) for file in files if file.suffix.lower() == ".xml")
    return list(filter(None, found))


def _image_sets(files: Sequence[Path]) -> dict[str, str]:
    """By each image's stem. The lists of single classes, such as dog_val.txt, are passed over."""
    lists = [
        (split, file)
        for file in files
        if "ImageSets" in file.parts and file.parent.name in ("ImageSets", "Main")
        if (split := split_named(Path(file.stem)))
    ]
    return {
        PureWindowsPath(line).name: split for split, file in lists for line in read_lines(file, MAX_TEXT_MB)
    }


def _read(path: Path, index: ImageIndex, split: str | None) -> Annotation | None:
    try:
        root = ElementTree.fromstring(read_text(path, MAX_TEXT_MB).strip() or "<annotation/>")
        if root.tag != "annotation":
            return None
        size = float(root.findtext("size/width") or 0), float(root.findtext("size/height") or 0)
        objects = [(_text(each, "name"), _box(each)) for each in root.findall("object")]
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path}: not valid Pascal VOC XML: {error}") from error
    # The file's own name comes first: renaming a pair of files leaves the old name inside.
    written = PureWindowsPath((root.findtext("filename") or "").strip())
    image = index.find(path, str(written.parent / f"{path.stem}{written.suffix or '.jpg'}"), str(written))
    return Annotation(path, image, size, objects, split) if image else None


def _box(element: ElementTree.Element) -> Box:
    left, top, right, bottom = (
        float(_text(element, f"bndbox/{key}")) for key in ("xmin", "ymin", "xmax", "ymax")
    )
    rotation_deg = float(element.findtext("attributes/attribute[name='rotation']/value") or 0)
    return upright_box(left, top, right - left, bottom - top, rotation_deg)


def _text(element: ElementTree.Element, key: str) -> str:
    if not (text := (element.findtext(key) or "").strip()):
        raise ValueError(f"an object has no {key}")
    return text
