"""COCO JSON, as COCO itself, Roboflow, CVAT and Label Studio write it."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.training.datasets.annotations import Annotation, Box, ImageIndex, upright_box
from rc_async.training.datasets.layouts import split_named

MAX_JSON_MB = 200


def read_coco(path: Path, index: ImageIndex) -> tuple[list[str], list[Annotation]]:
    """The class names and the annotations. None of either for JSON of another kind."""
    text = read_text(path, MAX_JSON_MB)
    if '"annotations"' not in text and '"images"' not in text:
        return [], []
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or not {"images", "annotations", "categories"} <= set(content):
            return [], []
        return _read(content, path, index)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}: not valid COCO JSON: the key {error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not valid COCO JSON: {error}") from error


def _read(content: dict[str, Any], path: Path, index: ImageIndex) -> tuple[list[str], list[Annotation]]:
    names = {str(category["id"]): str(category["name"]).strip() for category in content["categories"]}
    images = {str(image["id"]): image for image in content["images"]}
    if len(images) < len(content["images"]) or len(names) < len(content["categories"]):
        raise ValueError("two images, or two categories, have the same id")
    objects = defaultdict(list)
    for entry in content["annotations"]:
        for key, known in (("image_id", images), ("category_id", names)):
            if str(entry[key]) not in known:
                raise ValueError(f"annotation {entry.get('id')} has the unknown {key} {entry[key]}")
        # A crowd is many objects in one box. CVAT, known by its attributes, marks every mask as one.
        if entry.get("iscrowd") not in (1, "1") or "attributes" in entry:
            objects[str(entry["image_id"])].append((names[str(entry["category_id"])], _box(entry)))

    # Label Studio shows a photo upright, but writes the size that it is stored in.
    is_upright = "Label Studio" in str(content.get("info"))
    split = split_named(path.parent.relative_to(index.root), path.stem)
    annotations = []
    for key, image in images.items():
        if file := index.find(path, image["file_name"]):
            size = float(image.get("width") or 0), float(image.get("height") or 0)
            annotations.append(Annotation(path, file, size, objects[key], split, is_upright))
    # Roboflow lists the parent of all classes as one more class.
    used = {name for found in objects.values() for name, _ in found}
    parents = {each.get("supercategory") for each in content["categories"]}
    return [name for name in names.values() if name in used or name not in parents], annotations


def _box(entry: dict[str, Any]) -> Box:
    if entry.get("bbox"):
        if len(entry["bbox"]) != 4:
            raise ValueError(f"annotation {entry.get('id')} has a bbox that is not [x, y, width, height]")
        left, top, width, height = map(float, entry["bbox"])
        return upright_box(
            left, top, width, height, float((entry.get("attributes") or {}).get("rotation", 0))
        )
    if not entry.get("segmentation") or not isinstance(entry["segmentation"], list):
        raise ValueError(f"annotation {entry.get('id')} has neither a bbox nor a polygon")
    values = [float(value) for polygon in entry["segmentation"] for value in polygon]
    left, top = min(values[::2]), min(values[1::2])
    return upright_box(left, top, max(values[::2]) - left, max(values[1::2]) - top)
