"""A calibration made at another resolution."""

from hal.errors import InputError
from rc_async.config.floor import FloorConfig, LensConfig
from rc_async.geometry.plane import Point

_SAME_SHAPE = 0.005


def rescaled_lens(lens: LensConfig, frame_size: tuple[int, int]) -> LensConfig:
    scale = _scale("lens", lens.frame_size, frame_size)
    focal_px = (lens.focal_px[0] * scale[0], lens.focal_px[1] * scale[1])
    changes = {"frame_size": frame_size, "focal_px": focal_px, "centre_px": _moved(lens.centre_px, scale)}
    return lens.model_copy(update=changes)


def rescaled_floor(floor: FloorConfig, frame_size: tuple[int, int]) -> FloorConfig:
    scale = _scale("floor", floor.frame_size, frame_size)
    points_px = tuple(_moved(point, scale) for point in floor.points_px)
    return floor.model_copy(update={"frame_size": frame_size, "points_px": points_px})


def _scale(what: str, old: tuple[int, int], new: tuple[int, int]) -> Point:
    across, down = new[0] / old[0], new[1] / old[1]
    if abs(across / down - 1) > _SAME_SHAPE:
        raise InputError(
            f"The {what} was calibrated at {old[0]}×{old[1]}, and the picture is {new[0]}×{new[1]}: another "
            f"shape, so another view. Go back to that size, or run calibrate-{what} again, or with --forget."
        )
    return across, down


def _moved(point: Point, scale: Point) -> Point:
    """Whole numbers are pixel centres, so what stays fixed is the corner at (-0.5, -0.5)."""
    return (point[0] + 0.5) * scale[0] - 0.5, (point[1] + 0.5) * scale[1] - 0.5
