"""What COCO and Pascal VOC share: named boxes in pixels, on images that must be found by name."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from hal.errors import InputError
from rc_async.training.datasets.files import folded

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


@dataclass(frozen=True)
class Annotation:
    """Of one image."""

    source: Path
    image: Path
    size: tuple[float, float]
    """The width and height that the boxes refer to. Zeros if the file does not say."""
    objects: Sequence[tuple[str, Box]]
    split: str | None = None
    is_upright: bool = False
    """The labelling tool is known to have applied the EXIF rotation, whatever size it wrote."""


def upright_box(left: float, top: float, width: float, height: float, rotation_deg: float = 0) -> Box:
    """Around a box that is turned about its centre, as CVAT's may be."""
    if not math.isfinite(left + top + width + height + rotation_deg):
        raise ValueError("a box holds something that is not a finite number")
    cos, sin = abs(math.cos(math.radians(rotation_deg))), abs(math.sin(math.radians(rotation_deg)))
    x, y = left + width / 2, top + height / 2
    across, down = cos * abs(width) + sin * abs(height), sin * abs(width) + cos * abs(height)
    return x - across / 2, y - down / 2, x + across / 2, y + down / 2


class ImageIndex:
    """Finds the image that an annotation file means, since the paths in it are often another machine's."""

    def __init__(self, root: Path, images: Sequence[Path]) -> None:
        self.root, self.images = root, images
        self.missing: list[str] = []
        self._folders = {root}.union(*(folder.parents for folder in {image.parent / "_" for image in images}))
        self._by_stem = defaultdict(list)
        for image in images:
            self._by_stem[folded(image.stem)].append(image)

    def find(self, source: Path, *names: str) -> Path | None:
        """By the first of the names that any image has, in the nearest folder above `source` with images."""
        scope = next(folder for folder in source.parents if folder in self._folders)
        for written in map(PureWindowsPath, (*names, *map(unquote, names))):  # Takes both kinds of slash.
            alike = [
                path for path in self._by_stem.get(folded(written.stem), ()) if path.is_relative_to(scope)
            ]
            if alike:
                return alike[0] if len(alike) == 1 else self._likeliest(source, written, alike)
        self.missing.append(f"{names[0]} of {source}")
        return None

    def _likeliest(self, source: Path, written: PureWindowsPath, alike: Iterable[Path]) -> Path:
        def likeness(image: Path) -> tuple[bool, int, bool, int]:
            pairs = zip(reversed(image.parent.parts), reversed(written.parent.parts), strict=False)
            same_tail = [*(folded(ours) == folded(theirs) for ours, theirs in pairs), False].index(False)
            # annotations/instances_val2017.json goes with val2017/.
            shared_words = len(self._words(source.with_suffix("")) & self._words(image.parent))
            return (
                folded(image.name) == folded(written.name),
                same_tail,
                image.parent == source.parent,
                shared_words,
            )

        best, second, *_ = sorted(alike, key=likeness, reverse=True)
        if likeness(best) == likeness(second):
            raise InputError(f"{source}: its image {written.name} could be {best} or {second}. Remove one.")
        return best

    def _words(self, path: Path) -> set[str]:
        return set(re.findall(r"[^\W_]+", folded(str(path.relative_to(self.root)))))
