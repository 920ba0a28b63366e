"""What the page needs from whoever assembles the run."""

from collections.abc import Sequence
from typing import Protocol

from hal.contracts.vision import Image
from rc_async.config.run import Config
from rc_async.geometry.plane import Point


class Simulation(Protocol):
    put_back_at: float
    """When the vehicle was last put back at the start."""

    @property
    def rectangle(self) -> tuple[list[Point], tuple[float, float]]:
        """One on the simulated floor: its corners in the picture, and its sides in metres."""

    @property
    def is_demo_driving(self) -> bool: ...

    def start_demo(self, first_lap: Sequence[Point] | None = None) -> None: ...

    def end_demo(self) -> None: ...

    def set_delay(self, delay_ms: float) -> None: ...

    def put_back(self) -> None: ...

    def keep_in_view(self) -> None: ...

    def close(self) -> None: ...


class Store(Protocol):
    """Keeps things for later runs. Its methods block, and may raise `InputError` or `OSError`."""

    def has_unsaved_zones(self, config: Config) -> bool:
        """This one does not block."""

    def save_zones(self, config: Config, frame_size: tuple[int, int]) -> None: ...

    def save_floor(self, config: Config, image: Image | None) -> None: ...

    def restore_floor(self, config: Config) -> None:
        """Bring back what the last `save_floor` replaced."""
