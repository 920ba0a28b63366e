"""Checking an output's name before any work is done."""

from pathlib import Path

from hal.errors import InputError


def check_new(path: Path, *suffixes: str) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if path.exists():
        raise InputError(f"{path}: it exists already. Remove it, or choose another name.")
