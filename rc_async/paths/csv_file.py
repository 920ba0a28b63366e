"""A path as a table of pixels."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.geometry.plane import Point
from rc_async.paths.limits import LARGEST_FILE_MB, check_point_count

_DELIMITERS = "\t;|,"
"""The comma is last, since it may be a decimal mark."""
_SAMPLE_LINES = 200
_AXIS = re.compile(r"#?\s*([xy])(?:[\s_(\[]+(?:px|pixels?)[)\]]?)?", re.IGNORECASE)
_ADVICE = "Put a header above the points that names the two columns of pixels x and y."


class _Layout(NamedTuple):
    x: int
    y: int
    width: int


def read_csv_path(file: Path) -> list[Point]:
    points: list[Point] = []
    layout: _Layout | None = None
    heading: list[str] = []
    for line, cells in _rows(file):
        if not layout and (layout := _named_columns(cells, file, line)):
            continue
        if cells[0].startswith("# "):  # #1 may be a label, and #DIV/0! is a mistake.
            continue
        if not layout:
            if all(_number(cell) is None for cell in cells):
                heading = cells
                continue
            layout = _unnamed_columns(cells, heading, file, line)
        x_text, y_text = (cells[index] if index < len(cells) else "" for index in layout[:2])
        if not (x_text or y_text):  # As `track` writes a frame in which it saw nothing.
            continue
        x, y = _number(x_text), _number(y_text)
        if x is None or y is None:
            raise InputError(
                f"{file}, line {line}: x and y must be numbers, not {x_text!r:.30} and {y_text!r:.30}"
            )
        if any(_number(cell) is not None for cell in cells[layout.width :]):
            raise InputError(
                f"{file}, line {line}: it has more numbers than the first row has columns. "
                "With decimal commas, separate the columns by semicolons."
            )
        points.append((x, y))
        check_point_count(len(points), file)
    if len(set(points)) < 2:
        raise InputError(f"{file}: a path needs two or more different points, each a row such as 480,100")
    return points


def _rows(file: Path) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, with their line numbers."""
    text = read_text(file, LARGEST_FILE_MB)
    sample = [line for line in text.lstrip().split("\n", _SAMPLE_LINES)[:-1] if line.strip()] or [text]
    # csv.Sniffer takes decimal commas for delimiters, and fails on a title row.
    delimiter = next(
        (mark for mark in _DELIMITERS if 2 * sum(mark in line for line in sample) > len(sample)), None
    )
    delimiter = delimiter or ("," if "," in sample[-1] else " ")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in filter(None, reader):
            cells = [cell.strip() for cell in row]
            if cells[:1] == ["#"] and delimiter == " ":
                cells[:2] = [" ".join(cells[:2])]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num}: not valid CSV: {error}") from None


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _named_columns(cells: list[str], file: Path, line: int) -> _Layout | None:
    names = [(axis := _AXIS.fullmatch(cell)) and axis[1].lower() for cell in cells]
    if "x" not in names or "y" not in names:
        return None
    if names.count("x") + names.count("y") > 2:
        raise InputError(f"{file}, line {line}: x or y names more than one column. Keep one of each.")
    return _Layout(names.index("x"), names.index("y"), len(cells))


def _unnamed_columns(cells: list[str], heading: list[str], file: Path, line: int) -> _Layout:
    """Without names, only a pair of numbers side by side is beyond doubt."""
    columns = [index for index, cell in enumerate(cells) if _number(cell) is not None]
    if len(columns) != 2 or columns[1] != columns[0] + 1:
        raise InputError(f"{file}, line {line}: it is not clear which two numbers are x and y. {_ADVICE}")
    x, y = columns
    if len(heading) > y and heading[x] and heading[y]:
        raise InputError(
            f"{file}: its columns are named {heading[x]!r:.30} and {heading[y]!r:.30}. {_ADVICE}"
        )
    return _Layout(x, y, y + 1)
