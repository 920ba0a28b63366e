"""Finding a dataset's files, though it was made on another machine."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from hal.errors import InputError
from hal.footage import is_image
from hal.model_folder import MANIFEST

MAX_FILES = 200_000
MAX_TEXT_MB = 20
_IMAGE_FOLDERS = ("images", "jpegimages", "img", "imgs")


def walk(folder: Path) -> list[Path]:
    """In name order, without hidden files and model folders."""
    found: list[Path] = []
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in visited or MANIFEST in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
        if len(found) + len(visited) > MAX_FILES:
            raise InputError(f"{folder}: it holds more than the limit of {MAX_FILES:,} files")
    return sorted(found)


def images_under(folder: Path) -> list[Path]:
    return list(filter(is_image, walk(folder)))


class Finder:
    """Looks paths up as Windows and macOS do, in any letter case. Each folder is listed once."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, Path]] = {}

    def find(self, base: Path, parts: Iterable[str]) -> Path | None:
        for part in parts:
            if part == "..":
                base = base.parent
            elif os.path.exists(base / part):  # noqa: PTH110 (Path.exists raises for a name too long)
                base /= part
            elif match := self._listing(base).get(_folded(part)):
                base = match
            else:
                return None
        return base

    def locate(self, written: str, bases: Iterable[Path]) -> Path | None:
        """The longest tail of the path that exists under a base: its start is often another machine's."""
        path = PureWindowsPath(written.strip().strip('"'))  # Takes both kinds of slash.
        if Path(written).is_absolute() and os.path.exists(written):  # noqa: PTH110
            return Path(written)
        parts = [part for part in (path.parts[1:] if path.anchor else path.parts) if part != ".."]
        tails = [parts[first:] for first in range(len(parts) or 1)]
        # Roboflow writes ../train/images for a folder that lies beside its data.yaml.
        if ".." in path.parts:
            tails.insert(1, list(path.parts))
        return next((found for tail in tails for base in bases if (found := self.find(base, tail))), None)

    def label_file(self, image: Path) -> Path | None:
        return next(filter(None, self._label_candidates(image)), None)

    def _label_candidates(self, image: Path) -> Iterator[Path | None]:
        name = f"{image.stem}.txt"
        for folder in image.parents:
            if folder.name.casefold() in _IMAGE_FOLDERS:
                yield self.find(folder.parent, ["labels", *image.parent.relative_to(folder).parts, name])
        yield self.find(image.parent, [name])
        yield self.find(image.parent, ["labels", name])

    def _listing(self, folder: Path) -> dict[str, Path]:
        if folder not in self._listings:
            self._listings[folder] = {_folded(path.name): path for path in folder.glob("*")}
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
