"""Reading Darknet's .cfg and .weights files."""

import math
import struct
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hal.contracts.inference import Tensor
from hal.errors import InputError
from hal.files.text_file import read_text


@dataclass
class Section:
    """Its getters raise `ValueError`, to which the caller adds the file and the line."""

    name: str
    line: int
    options: dict[str, str] = field(default_factory=dict)

    def numbers(self, key: str, default: str | None = None) -> list[float]:
        text = self.options.get(key, default)
        if text is None:
            raise ValueError(f"{key} is missing")
        try:
            numbers = [float(item) for item in text.strip(",").split(",")]
        except ValueError:
            numbers = [math.nan]
        if not all(map(math.isfinite, numbers)):
            raise ValueError(f"{key}={text} is not a number")
        return numbers

    def whole(self, key: str, default: int | None = None, least: int = 1, most: int = 8192) -> int:
        value = self.numbers(key, None if default is None else str(default))[0]
        if not least <= value <= most or value % 1:
            raise ValueError(f"{key}={value:g} must be a whole number from {least} to {most}")
        return int(value)


def read_sections(path: Path) -> list[Section]:
    sections: list[Section] = []
    for number, raw in enumerate(read_text(path).splitlines(), 1):
        line = "".join(raw.partition("#")[0].lower().split())
        if line.startswith("[") and line.endswith("]"):
            sections.append(Section(line[1:-1], number))
        elif sections and "=" in line and not line.startswith(";"):
            sections[-1].options.setdefault(*line.split("=", 1))  # Darknet takes the first too.
        elif line and not line.startswith(";"):
            raise InputError(f"{path}, line {number}: expected [section] or key=value, not {raw[:40]!r}")
    if not sections or sections[0].name not in ("net", "network"):
        raise InputError(f"{path}: a Darknet .cfg file begins with [net]")
    return sections


class Weights:
    """The numbers of a .weights file, handed out in order."""

    def __init__(self, path: Path, cfg: Path) -> None:
        self._path, self._cfg = path, cfg
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        self._content = path.read_bytes()
        if self._content.startswith((b"version https://git-lfs", b"<!", b"<html")):
            raise InputError(f"{path}: this is a Git LFS pointer or a web page, not the weights themselves")
        major, minor = struct.unpack("<2i", self._content[:8].ljust(8, b"\0"))
        # After the three version numbers comes a count of images seen, of 64 bits since version 0.2.
        self._offset = 20 if 10 * major + minor >= 2 else 16

    def take(self, *shape: int) -> Tensor:
        count = math.prod(shape)
        if self._offset + 4 * count > len(self._content):
            raise InputError(
                f"{self._path}: truncated, or the weights of another network. It ends after"
                f" {len(self._content):,} bytes, and {self._cfg.name} needs more."
            )
        values = np.frombuffer(self._content, "<f4", count, self._offset)
        self._offset += 4 * count
        if not np.isfinite(values).all():
            raise InputError(f"{self._path}: some weights are not finite, as when training has diverged")
        return values.reshape(shape)

    def check_used_up(self) -> None:
        if spare := len(self._content) - self._offset:
            raise InputError(
                f"{self._path}: it has {spare:,} bytes more than {self._cfg.name} needs. Do they match?"
            )
