"""The live page and the recording."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from rc_async.config.section import FilePath, Section

_ADDRESS = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+)):([0-9]{1,5})", re.IGNORECASE)


def split_address(address: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address)
    if not match or int(match[3]) > 65535:
        raise ValueError("give HOST:PORT, such as 127.0.0.1:8000, or 0.0.0.0:8000 for the whole network")
    return match[1] or match[2], int(match[3])


def _checked_address(address: str) -> str:
    split_address(address)
    return address


def _checked_token(token: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,128}", token):
        raise ValueError("use 16 to 128 characters, each an English letter, a digit, - or _")
    return token


class UiConfig(Section):
    enabled: bool = True
    address: Annotated[str, AfterValidator(_checked_address)] | None = None
    """By default loopback, on the usual port or else a free one."""
    token: Annotated[str, AfterValidator(_checked_token)] | None = Field(
        default=None, exclude=True, repr=False
    )
    """By default none on loopback, and a new one for each run elsewhere."""
    stay: bool = False
    """Keep running after the route. The demo route repeats."""


class RecordingConfig(Section):
    enabled: bool = True
    file: FilePath | None = None
    folder: FilePath | None = None
    """Used when no file is named. By default, in the user's data folder."""
    budget_mb: float = Field(default=1000.0, ge=1, le=1e7)
    """The most that the folder's recordings may take together, or the named file alone."""
    frames: bool = False
