"""Writing a file so that it is either whole or not there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hal.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write, of the same name. It takes the place of `path` unless the block raises."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, and a file is needed")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(dir=path.parent, prefix=".unfinished-")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
    with staging as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)
