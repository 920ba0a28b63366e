"""What is asked of a camera."""

from dataclasses import dataclass

SILENCE_LIMIT_S = 4.0


@dataclass(frozen=True)
class CameraSettings:
    """For USB and CSI cameras, which may ignore any of it. A snapshot address is polled at `fps`."""

    width: int = 640
    height: int = 480
    fps: float = 15.0
    lock_focus: bool = True
    max_exposure_ms: float = 20.0
    """0 leaves the exposure alone."""
