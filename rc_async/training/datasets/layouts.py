"""Which images a dataset has, which of them are held out, and what its classes are called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from hal.errors import InputError
from hal.footage import is_image
from hal.text_file import read_lines, read_text
from rc_async.training.datasets.files import MAX_TEXT_MB, Finder, images_under, walk

_DESCRIPTION_SUFFIXES = (".yaml", ".yml", ".data")
_VALIDATION = ("val", "valid", "validation")
_NAME_FILES = ("classes.txt", "labels.txt", "names.txt", "_darknet.labels")


@dataclass
class Layout:
    training: list[Path] = field(default_factory=list)
    held_out: list[Path] = field(default_factory=list)
    class_names: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)


def is_dataset(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in _DESCRIPTION_SUFFIXES


def find_layout(path: Path, finder: Finder) -> Layout:
    """`path` is a folder, a data.yaml or a Darknet .data file."""
    if path.is_file():
        return _described(path, finder)
    files = walk(path)
    description = _shallowest(path, files, _is_description)
    if description:
        return _described(description, finder)
    names = _shallowest(path, files, _lists_names)
    if names is None and path.name.casefold() in ("images", "img"):
        names = _shallowest(path, sorted(path.parent.glob("*")), _lists_names)
    splits: dict[str, list[Path]] = {"train": [], "val": [], "test": []}
    for image in filter(is_image, files):
        folders = {part.casefold() for part in image.relative_to(path).parts}
        splits["val" if folders & {*_VALIDATION} else "test" if "test" in folders else "train"].append(image)
    return Layout(splits["train"], splits["val"] or splits["test"], tuple(read_lines(names)) if names else ())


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


def _described(path: Path, finder: Finder) -> Layout:
    entries = _read_entries(path)
    bases = [path.parent, path.parent.parent, path.parent.parent.parent]
    if entries.get("path") and (root := finder.locate(str(entries["path"]), bases)):
        bases.insert(0, root)
    layout = Layout(class_names=_class_names(path, entries, lambda written: finder.locate(written, bases)))

    def images_of(key: str) -> list[Path]:
        value = entries.get(key) or []
        images = []
        for written in map(str, value if isinstance(value, list) else [value]):
            source = finder.locate(written, bases)
            if source is None and key == "train":
                raise InputError(f"{path}: its training set {written} does not exist")
            if source is None:
                layout.warnings.append(f"{path}: its {key} set {written} does not exist")
            elif source.is_dir():
                images += images_under(source)
            else:
                images += _listed(source, finder, bases, layout.warnings)
        return images

    layout.training = images_of("train") if entries.get("train") else images_under(bases[0])
    layout.held_out = next(filter(None, map(images_of, (*_VALIDATION, "test"))), [])
    return layout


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


def _listed(listing: Path, finder: Finder, bases: list[Path], warnings: list[str]) -> list[Path]:
    found = {line: finder.locate(line, [listing.parent, *bases]) for line in read_lines(listing, MAX_TEXT_MB)}
    if missing := [line for line, image in found.items() if image is None]:
        warnings.append(f"{listing}: left out {len(missing)} that cannot be found, such as {missing[0]}")
    return [image for image in found.values() if image]
