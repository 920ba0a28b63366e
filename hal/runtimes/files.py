"""What every runtime checks before it loads a file."""

from pathlib import Path

from hal.errors import InputError


def check_loadable(path: Path, runtime_name: str, suffixes: tuple[str, ...]) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: {runtime_name} reads only {', '.join(suffixes)} files")


def unreadable(path: Path, runtime_name: str, error: Exception | str) -> InputError:
    return InputError(
        f"{path}: {runtime_name} cannot load it. Is it truncated or damaged? ({cause_of(error)})"
    )


def cause_of(error: Exception | str) -> str:
    """The libraries' messages begin with their own source lines, and end with the cause."""
    return str(error).strip().rpartition("\n")[2]


def check_one_input(path: Path, count: int) -> None:
    if count != 1:
        raise InputError(f"{path}: the network has {count} inputs, and it must have one")
