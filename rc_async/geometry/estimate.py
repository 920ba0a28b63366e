"""A position with its uncertainty, on the floor or in the image."""

from typing import NamedTuple


class Estimate(NamedTuple):
    x: float
    y: float
    heading_rad: float | None = None
    spread: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The xx, xy and yy of the position's covariance."""
