"""From light to a sighting: cameras, detectors and sources of sightings.

Pixels have their origin at the top left, y down, and whole numbers at pixel centres. Headings are
radians clockwise from +x, as the image shows them.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height × width × 3, in OpenCV's BGR order."""

_Result = TypeVar("_Result")


@dataclass(frozen=True, slots=True)
class Frame:
    image: Image
    received_at: float
    captured_at: float | None = None
    """The source's own stamp, if it has one: seconds on its steady clock, from any origin."""


@dataclass(frozen=True, slots=True)
class Detection:
    """One object in one image. For a tag, `width` and `height` are both the side of its black square."""

    x: float
    y: float
    width: float
    height: float
    score: float
    heading_rad: float | None = None
    label: int = 0


@dataclass(frozen=True, slots=True)
class Sighting:
    """Where the vehicle was seen, at some time in the past."""

    x: float
    y: float
    frame_size: tuple[int, int] = (640, 480)
    heading_rad: float | None = None
    score: float = 1.0
    size_px: float | None = None
    age_s: float = 0.0
    """The part of the delay that the source could measure."""
    repeated: bool = False
    """Its picture or message was exactly the previous one: a still scene, or a frozen source."""
    captured_at: float | None = None
    """The source's own stamp, if it has one: seconds on its steady clock, from any origin."""


class Camera(Protocol):
    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *exc_info: object) -> None: ...

    async def read(self) -> Frame:
        """Wait for a frame not yet returned, and give the newest. Raises `DeviceError` once it is lost.

        Frames that arrive together may all be given, in order, to a reader that keeps up with them.
        A camera can be entered again after it was left.
        """


class Detector(Protocol):
    """Blocking, and called from one thread at a time."""

    def detect(self, image: Image) -> Detection | None:
        """Find the vehicle, preferring the one that the previous image showed."""

    def forget(self) -> None:
        """The next image is unrelated to the previous one."""


class BoxDetector(Protocol):
    @property
    def class_names(self) -> tuple[str, ...]: ...

    def detect_all(self, image: Image, min_score: float) -> list[Detection]:
        """Every object of every class, best first."""


class SightingSource(Protocol):
    async def __aenter__(self) -> Self: ...

    async def __aexit__(self, *exc_info: object) -> None: ...

    async def next_sighting(self) -> Sighting:
        """Wait until the vehicle is seen. All numbers are finite."""

    def reopen(self) -> None:
        """Start afresh: the source keeps repeating itself though the vehicle has moved."""

    @property
    def silence_cause(self) -> str:
        """In plain words, why no sighting comes at present."""


class Offload(Protocol):
    """Runs blocking work without holding up the event loop."""

    def __call__(self, work: Callable[[], _Result], /) -> Awaitable[_Result]: ...
