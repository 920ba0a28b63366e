"""Checking, before long work, that its results will have somewhere to go."""

import tempfile
from pathlib import Path

from hal.errors import InputError


def check_output_folder(folder: Path, *patterns: str, advice: str = "Choose another folder.") -> None:
    """Nothing in it may match the glob patterns. With `*` it must be empty. It need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and a folder is needed")
    for pattern in patterns:
        if taken := next(folder.glob(pattern), None):
            raise InputError(f"{taken}: it exists already. {advice}")
    try:
        tempfile.TemporaryFile(dir=next(filter(Path.exists, (folder, *folder.parents)))).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
