"""Results that take minutes to make, kept in the user's cache folder."""

import contextlib
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from hal.files.atomic_file import replacing

Arrays = Mapping[str, Any]


def cache_folder() -> Path:
    return user_cache_path("rc-async") / "viewpoint"


def cached_arrays(file: Path, make: Callable[[], Arrays]) -> Arrays:
    """A file that is absent or damaged is made again."""
    with contextlib.suppress(EOFError, OSError, ValueError, zipfile.BadZipFile), file.open("rb") as saved:
        return dict(np.load(saved))
    arrays = make()
    with replacing(file) as unfinished:
        np.savez(unfinished, **arrays)
    return arrays
