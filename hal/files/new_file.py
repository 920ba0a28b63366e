"""Choosing and checking an output's name before any work is done."""

import secrets
from datetime import datetime
from pathlib import Path

from hal.errors import InputError


def default_output(kind: str, suffix: str = "") -> Path:
    """Runs that start in the same second get different names."""
    return Path(f"runs/{kind}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}{suffix}")


def check_new(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if path.exists():
        raise InputError(f"{path}: it exists already. Remove it, or choose another name.")
