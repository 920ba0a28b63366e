"""What a camera's blocking reader gives."""

from collections.abc import Generator
from dataclasses import dataclass

from hal.contracts.vision import Image


@dataclass(frozen=True, slots=True)
class Picture:
    content: Image | bytes
    """An image, or an image file yet to be decoded."""
    captured_at: float | None = None


Pictures = Generator[Picture, None, None]
"""It blocks, and ends only by raising `DeviceError` or being closed."""
