"""Which images a dataset has, which of them are held out, and what its classes are called."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from hal.errors import InputError
from hal.files.text_file import read_lines, read_text
from hal.video.footage import select_images
from rc_async.training.datasets.files import MAX_TEXT_MB, PathResolver, images_under, walk

_DESCRIPTION_SUFFIXES = (".yaml", ".yml", ".data")
_VALIDATION = ("val", "valid", "validation")
_NAME_FILES = ("classes.txt", "labels.txt", "names.txt", "_darknet.labels")
_SETTINGS_FOLDERS = ("cfg", "config", "configs", "data")
"""Darknet and YOLOv5 keep descriptions there, with paths that start at the folder above."""


@dataclass
class Layout:
    training: list[Path] = field(default_factory=list)
    held_out: list[Path] = field(default_factory=list)
    class_names: tuple[str, ...] = ()
    keypoint_numbers: int = 0
    """How many follow each box in a pose dataset's labels."""
    warnings: list[str] = field(default_factory=list)

    def divide(self, splits: Mapping[Path, str | None]) -> None:
        """The validation images are held out, or else the test images."""
        held_out = "val" if "val" in splits.values() else "test"
        self.training = [image for image, split in splits.items() if split in ("train", None)]
        self.held_out = [image for image, split in splits.items() if split == held_out]

    def warn(self, what: str, cases: Sequence[object]) -> None:
        if cases:
            self.warnings.append(f"{what}: {len(cases)}, such as {cases[0]}")


def split_named(folder: Path, file_stem: str = "") -> str | None:
    """As valid/, train2017/ and instances_val.json name theirs: "train", "val" or "test"."""
    words = [part.lower().rstrip("0123456789") for part in folder.parts] + re.findall(
        "[a-z]+", file_stem.lower()
    )
    splits = ("val" if word in _VALIDATION else word for word in reversed(words))
    return next((split for split in splits if split in ("train", "val", "test")), None)


def is_dataset(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (*_DESCRIPTION_SUFFIXES, ".json")


def find_layout(path: Path, resolver: PathResolver) -> Layout:
    """`path` is a folder, a data.yaml or a Darknet .data file."""
    if path.is_file():
        return _described(path, path.parent, resolver)
    files = walk(path)
    description = _shallowest(path, files, _is_description)
    if description:
        return _described(description, path, resolver)
    names = _shallowest(path, files, _lists_names)
    if names is None and path.name.casefold() in ("images", "img"):
        names = _shallowest(path, sorted(path.parent.glob("*")), _lists_names)
    layout = Layout(class_names=tuple(read_lines(names)) if names else ())
    layout.divide({image: split_named(image.parent.relative_to(path)) for image in select_images(files)})
    return layout


def _is_description(path: Path) -> bool:
    if path.suffix.lower() not in _DESCRIPTION_SUFFIXES:
        return False
    return path.stem.lower() in ("data", "dataset", "obj") or "names" in read_text(path, MAX_TEXT_MB).lower()


def _lists_names(path: Path) -> bool:
    return path.suffix.lower() == ".names" or path.name.lower() in _NAME_FILES


def _shallowest(root: Path, files: Sequence[Path], wanted: Callable[[Path], bool]) -> Path | None:
    matches = list(filter(wanted, files))
    depth = min((len(path.parts) for path in matches), default=0)
    matches = [path for path in matches if len(path.parts) == depth]
    if len({tuple(read_lines(path)) for path in matches}) > 1:
        rivals = " and ".join(str(path) for path in matches)
        raise InputError(f"{root}: {rivals} differ. Remove one, or give the .yaml or .data file itself.")
    return matches[0] if matches else None


def _described(path: Path, root: Path, resolver: PathResolver) -> Layout:
    """`root` is the dataset's folder, which holds the description `path`."""
    entries = _read_entries(path)
    layout = Layout(keypoint_numbers=_keypoint_numbers(path, entries))
    inside = [folder for folder in path.parents if folder.is_relative_to(root)]
    starts = [path.parent, path.parent.parent] if path.parent.name in _SETTINGS_FOLDERS else [path.parent]
    sets = {key: _as_list(entries.get(key)) for key in ("train", *_VALIDATION, "test")}
    written = [each for values in sets.values() for each in values]
    if prefix := str(entries.get("path") or ""):
        inside = [*filter(None, [resolver.within(prefix, inside)]), *inside]
        if declared := resolver.as_written(prefix, starts):
            starts = [declared]
            if not any(resolver.within(each, inside) for each in written):
                inside = [declared]
    may_leave = True

    def locate(paths: Sequence[str], beside: Sequence[Path] = ()) -> dict[str, Path | None]:
        """Outside the dataset's folder only if it has none of them, nor the training images."""
        near = {each: resolver.within(each, [*beside, *inside]) for each in paths}
        far = {each: resolver.as_written(each, [*beside, *starts]) for each in paths}
        if may_leave and not any(near.values()):
            return far
        passed_over = [file for each, file in far.items() if file and not _is_same(file, near[each])]
        layout.warn(f"{path}: paths not followed, as the dataset's own files are in {inside[0]}", passed_over)
        return near

    layout.class_names = _class_names(path, entries, lambda names: locate([names])[names])
    sources = locate(written)

    def images_of(key: str) -> list[Path]:
        images = []
        for each in sets[key]:
            if (source := sources[each]) is None:
                problem = f"{path}: its {key} set {each} does not exist in {inside[0]}"
                if key == "train":
                    raise InputError(problem)
                layout.warnings.append(problem)
            elif source.is_dir():
                images += images_under(source)
            else:
                listed = locate(read_lines(source, MAX_TEXT_MB), [source.parent])
                missing = [line for line, image in listed.items() if image is None]
                layout.warn(f"{source}: left out, as they cannot be found", missing)
                images += filter(None, listed.values())
        return images

    layout.training = images_of("train") if sets["train"] else images_under(inside[0])
    may_leave = not all(image.is_relative_to(root) for image in layout.training)
    layout.held_out = next(filter(None, map(images_of, (*_VALIDATION, "test"))), [])
    return layout


def _as_list(value: object) -> list[str]:
    return list(map(str, value if isinstance(value, list) else filter(None, [value])))


def _is_same(file: Path, other: Path | None) -> bool:
    return other is not None and (file == other or file.samefile(other))


def _keypoint_numbers(path: Path, entries: dict[str, object]) -> int:
    match entries.get("kpt_shape"):
        case None | "":
            return 0
        case [str(points), "2" | "3" as numbers] if points.isdecimal():
            return int(points) * int(numbers)
        case other:
            raise InputError(f"{path}: its kpt_shape should be [KEYPOINTS, 2 or 3], not {other}")


def _read_entries(path: Path) -> dict[str, object]:
    if path.suffix.lower() == ".data":
        pairs = (line.partition("=") for line in read_lines(path))
        return {key.strip().lower(): value.strip() for key, _, value in pairs}
    try:
        # This loader leaves every value a string, so that a class called "no" or "007" keeps its name.
        entries = yaml.load(read_text(path, MAX_TEXT_MB), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(entries, dict):
        raise InputError(f"{path}: it should hold the keys train, val and names")
    return {key.lower(): value for key, value in entries.items() if value not in ("null", "~")}


def _class_names(
    path: Path, entries: dict[str, object], locate: Callable[[str], Path | None]
) -> tuple[str, ...]:
    names = entries.get("names") or []
    if isinstance(names, str):
        file = locate(names)
        if file is None:
            raise InputError(f"{path}: its names are neither a list nor a file that exists: {names}")
        names = read_lines(file)
    if isinstance(names, dict):
        if set(names) != set(map(str, range(len(names)))):
            raise InputError(f"{path}: its names should be numbered from 0 with no gap, not {list(names)}")
        names = [names[str(label)] for label in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{path}: its names should be a plain list")
    declared = entries.get("nc") or entries.get("classes")
    if names and declared and declared != str(len(names)):
        raise InputError(f"{path}: it declares {declared} classes, and has {len(names)} names")
    return tuple(names)
