"""Finding a dataset's files, though it was made on another machine."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from hal.errors import InputError
from hal.runtimes.model_folder import MANIFEST
from hal.video.footage import select_images

MAX_FILES = 200_000
MAX_PHOTOS = 20_000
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
    return select_images(walk(folder))


def check_count(dataset: Path, images: int) -> None:
    if images > MAX_PHOTOS:
        raise InputError(f"{dataset}: its {images:,} images are past the limit of {MAX_PHOTOS:,}")


class PathResolver:
    """Looks paths up as Windows and macOS do, in any letter case. Each folder is listed once."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, Path]] = {}

    def find(self, base: Path, parts: Iterable[str]) -> Path | None:
        for part in parts:
            if part == "..":
                base = base.parent
            elif os.path.exists(base / part):  # noqa: PTH110 (Path.exists raises for a name too long)
                base /= part
            elif match := self._listing(base).get(folded(part)):
                base = match
            else:
                return None
        return base

    def within(self, written: str, bases: Sequence[Path]) -> Path | None:
        """The longest tail of the path that exists under a base: its start is often another machine's.

        It never leads out of the bases. Roboflow writes ../train/images for a folder beside its data.yaml.
        """
        path = _parsed(written)
        parts = [part for part in (path.parts[1:] if path.anchor else path.parts) if part != ".."]
        tails = [parts[first:] for first in range(len(parts) or 1)]
        found = (self.find(base, tail) for tail in tails for base in bases)
        named = (base for base in bases if folded(base.name) == folded(path.name))
        return next(filter(None, found), None) or next(named, None)

    def as_written(self, written: str, bases: Sequence[Path]) -> Path | None:
        """The whole path, wherever it leads."""
        path = _parsed(written)
        if path.anchor:
            here = Path(path.as_posix())
            return self.find(Path(here.anchor), here.parts[1:]) if here.is_absolute() else None
        return next(filter(None, (self.find(base, path.parts) for base in bases)), None)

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
            self._listings[folder] = {folded(path.name): path for path in folder.glob("*")}
        return self._listings[folder]


def _parsed(written: str) -> PureWindowsPath:
    return PureWindowsPath(written.strip().strip('"'))  # Takes both kinds of slash.


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
