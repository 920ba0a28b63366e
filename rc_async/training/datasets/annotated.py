"""From a folder with COCO or Pascal VOC files to labels like YOLO's: shares of the upright image."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hal.errors import InputError
from hal.video.footage import ImageHeader, is_image, read_header
from rc_async.training.datasets.annotations import Annotation, ImageIndex
from rc_async.training.datasets.coco import read_coco
from rc_async.training.datasets.files import check_count, walk
from rc_async.training.datasets.labels import MAX_CLASSES, Labels, tidy_labels
from rc_async.training.datasets.layouts import Layout, split_named
from rc_async.training.datasets.voc import read_voc

_MASK_FOLDERS = {"SegmentationClass", "SegmentationObject"}


def read_annotated(path: Path) -> tuple[Layout, dict[Path, Labels]] | None:
    """`path` is a folder or a COCO file. None if it holds neither format."""
    root = path if path.is_dir() else path.parent
    if path.is_file() and root.name.casefold() == "annotations":
        root = root.parent
    files = walk(root)
    index = ImageIndex(root, [file for file in files if is_image(file) and not _MASK_FOLDERS & {*file.parts}])
    sources = [file for file in files if file.suffix.lower() == ".json"] if path.is_dir() else [path]
    coco = [read_coco(source, index) for source in sources]
    found = [annotation for _, annotations in coco for annotation in annotations]
    is_voc = not found and path.is_dir()
    found = read_voc(files, index) if is_voc else found
    if not found and index.missing:
        raise InputError(f"{path}: none of its labelled images is in {root}, such as {index.missing[0]}")
    if not found:
        return None

    by_image = _one_for_each_image(found)
    check_count(path, len(by_image))
    used = sorted({name for annotation in found for name, _ in annotation.objects})
    names = tuple(dict.fromkeys([*(name for names, _ in coco for name in names), *used]))
    if len(names) > MAX_CLASSES:
        raise InputError(f"{path}: its {len(names):,} classes are past the limit of {MAX_CLASSES:,}")
    layout = Layout(class_names=names)
    layout.warn("Left out, as the image cannot be found", index.missing)
    labels = _as_shares(list(by_image.values()), layout)

    others = [image for image in index.images if image not in by_image]
    # labelImg writes no file for a photo with nothing in it. A COCO file lists such photos too.
    folders = {image.parent for image in by_image} if is_voc else set()
    background = [image for image in others if image.parent in folders]
    layout.warn("Taken as background, having no label file", background)
    layout.warn(
        "Left out, as no label file lists them", [each for each in others if each.parent not in folders]
    )
    labels |= dict.fromkeys(background, tidy_labels([]))
    declared = {annotation.image: annotation.split for annotation in found if annotation.split}
    layout.divide(
        {image: declared.get(image) or split_named(image.parent.relative_to(root)) for image in labels}
    )
    return layout, labels


def _one_for_each_image(annotations: Iterable[Annotation]) -> dict[Path, Annotation]:
    """One file may repeat a part of another, as COCO's keypoints repeat its people."""
    fullest: dict[Path, Annotation] = {}
    for annotation in sorted(annotations, key=lambda each: -len(each.objects)):
        kept = fullest.setdefault(annotation.image, annotation)
        if not set(annotation.objects) <= set(kept.objects):
            raise InputError(
                f"{annotation.image}: {kept.source} and {annotation.source} label it differently. Remove one,"
                " or give the .json file itself."
            )
    return fullest


def _as_shares(annotations: Sequence[Annotation], layout: Layout) -> dict[Path, Labels]:
    headers = {annotation.image: read_header(annotation.image) for annotation in annotations}
    # Some tools show a photo as it is stored, without its EXIF rotation. Their size and boxes say so.
    sideways = [each for each in annotations if _has_stored_size(each, headers[each.image])]
    ignores_exif = bool(sideways) and all(
        not each.is_upright and (_pixels(each) <= 1.02 * np.tile(each.size, 2)).all() for each in sideways
    )
    numbers = {name: number for number, name in enumerate(layout.class_names)}
    labels, turned, outside = {}, [], []
    for annotation in annotations:
        header, boxes = headers[annotation.image], _pixels(annotation)
        size = annotation.size if all(0 < side < np.inf for side in annotation.size) else header.upright_size
        if _has_stored_size(annotation, header) and not ignores_exif:
            size = size[::-1]
        if len(boxes) and 0 < boxes.max() <= 1:
            raise InputError(f"{annotation.source}: the boxes of {annotation.image.name} are not in pixels")
        boxes /= np.tile(size, 2)
        if ignores_exif and (header.orientation < 5 or _has_stored_size(annotation, header)):
            boxes = _upright(boxes, header.orientation)
        elif size == header.upright_size[::-1] != header.upright_size:
            turned.append(annotation.image)
            continue
        if (boxes[:, :2] > 1).any() or (boxes[:, 2:] < 0).any():
            outside.append(annotation.image)
        rows = zip(annotation.objects, boxes.tolist(), strict=True)
        labels[annotation.image] = tidy_labels([(numbers[name], *box) for (name, _), box in rows])
    layout.warn("Left out, as they were turned after they were labelled", turned)
    layout.warn("Images with a box that lies outside them, and is dropped", outside)
    return labels


def _has_stored_size(annotation: Annotation, header: ImageHeader) -> bool:
    """As opposed to the upright one, which can be told only after a quarter turn."""
    width, height = annotation.size
    return header.orientation > 4 and (width - height) * (header.size[0] - header.size[1]) > 0


def _pixels(annotation: Annotation) -> NDArray[np.float64]:
    return np.array([box for _, box in annotation.objects], np.float64).reshape(-1, 4)


def _upright(shares: NDArray[np.float64], orientation: int) -> NDArray[np.float64]:
    corners = shares.reshape(-1, 2, 2)[..., :: -1 if orientation > 4 else 1]
    mirrored = [orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)]
    return np.sort(np.where(mirrored, 1 - corners, corners), axis=1).reshape(-1, 4)
