"""Reading a text file that a user wrote."""

from pathlib import Path

from hal.errors import InputError


def read_text(path: Path, limit_mb: int = 1) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit_mb * 10**6 + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again with that encoding.") from None
    if len(text) > limit_mb * 10**6:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")
    return text


def read_lines(path: Path, limit_mb: int = 1) -> list[str]:
    """Stripped, without the empty ones."""
    return [line.strip() for line in read_text(path, limit_mb).splitlines() if line.strip()]
