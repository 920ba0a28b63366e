"""How large a path's file may be."""

from pathlib import Path

from hal.errors import InputError

MOST_POINTS = 50_000
LARGEST_FILE_MB = 5


def check_point_count(count: int, file: Path) -> None:
    if count > MOST_POINTS:
        raise InputError(f"{file}: it has more than the limit of {MOST_POINTS:,} points. Simplify the path.")
