"""From a path's file to the pixels to drive through."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from hal.errors import InputError
from rc_async.geometry.arena import Arena, Floats
from rc_async.geometry.floor import Floor
from rc_async.geometry.plane import Point
from rc_async.paths.csv_file import read_csv_path
from rc_async.paths.fitting import fitted

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", "")


@dataclass(frozen=True)
class PathFile:
    points: Floats
    is_drawing: bool
    """A drawing has no place or size of its own."""

    def in_field(self, arena: Arena, floor: Floor) -> list[Point]:
        """In pixels. A drawing keeps its shape on the floor, however the camera sees it."""
        if self.is_drawing:
            return [floor.to_image((x, y)) for x, y in fitted(self.points, arena).tolist()]
        return [(x, y) for x, y in self.points.tolist()]


def read_path(file: str | PathLike[str]) -> PathFile:
    """Raises `InputError`."""
    file = Path(file)
    if file.suffix.lower() == ".svg":
        from rc_async.paths.svg_file import read_svg_path

        return PathFile(read_svg_path(file), is_drawing=True)
    if file.suffix.lower() not in _TABLE_SUFFIXES:
        raise InputError(f"{file}: a path is a .csv or an .svg file. Save it as one of those.")
    return PathFile(np.array(read_csv_path(file)), is_drawing=False)
