"""From the stored figures to the map between the picture and the floor."""

from collections.abc import Sequence

import numpy as np

from hal.errors import InputError
from rc_async.config.floor import FloorConfig, LensConfig
from rc_async.config.loading import checked
from rc_async.config.run import Config
from rc_async.geometry.arena import Floats
from rc_async.geometry.floor import CalibratedFloor, Floor
from rc_async.geometry.homography import fit_homography, jacobian, project
from rc_async.geometry.lens import Lens, make_lens
from rc_async.geometry.parallax import beneath_the_tag
from rc_async.geometry.plane import Point
from rc_async.geometry.rescaling import rescaled_floor, rescaled_lens

_MOST_FORESHORTENING = 6.0
_FURTHEST_MIDDLE = 3.0
_WORST_MISFIT_PER_WIDTH = 0.03


def floor_for(config: Config, frame_size: tuple[int, int]) -> Floor:
    """Raises `InputError` for a calibration that makes no sense, or does not fit a picture of this size."""
    if not (config.floor or config.lens):
        return Floor()
    lens_config = config.lens and rescaled_lens(config.lens, frame_size)
    lens = make_lens(lens_config) if lens_config else None
    middle = ((frame_size[0] - 1) / 2, (frame_size[1] - 1) / 2)
    if not config.floor:
        return CalibratedFloor(lens, np.eye(3), np.eye(3), None, middle)
    return _surveyed_floor(rescaled_floor(config.floor, frame_size), lens_config, lens, middle)


def with_floor_points(
    config: Config,
    frame_size: tuple[int, int],
    points_px: Sequence[Point],
    points_m: Sequence[Point],
    *,
    tag_height_m: float = 0.0,
    camera_height_m: float | None = None,
) -> Config:
    """The config, with its floor set from four or more points on the ground. Raises `InputError`.

    The vehicle's calibration is dropped, because its lengths are in the old floor's units.
    """
    values = {"frame_size": frame_size, "points_px": points_px, "points_m": points_m}
    heights = {"tag_height_m": tag_height_m, "camera_height_m": camera_height_m}
    floor = checked(FloorConfig, values | heights, "floor")
    for x, y in floor.points_px:
        if not (-1 < x < frame_size[0] and -1 < y < frame_size[1]):
            raise InputError("The point ({:g}, {:g}) is outside the {}×{} picture.".format(x, y, *frame_size))
    config = config.model_copy(update={"floor": floor, "calibration": None})
    floor_for(config, frame_size)
    return config


def undistorted(points: Sequence[Point], lens: Lens | None) -> Floats:
    return np.array([lens.undistort(point) for point in points] if lens else points, float)


def distorted(points: Floats, lens: Lens | None) -> Floats:
    return np.array([lens.distort(point) for point in points.tolist()]) if lens else points


def _surveyed_floor(
    floor: FloorConfig, lens_config: LensConfig | None, lens: Lens | None, middle: Point
) -> CalibratedFloor:
    for x, y in floor.points_px:
        if lens and not lens.covers((x, y)):
            raise InputError(f"The point ({x:g}, {y:g}) is too far out for the lens's calibration.")
    pixels, places = undistorted(floor.points_px, lens), np.array(floor.points_m)
    to_pixels = fit_homography(places, pixels)
    misfits = np.hypot(*(distorted(project(to_pixels, places), lens) - floor.points_px).T)
    if misfits.max() > _WORST_MISFIT_PER_WIDTH * floor.frame_size[0]:
        raise InputError(f"The floor's points disagree by up to {misfits.max():.0f} px. Measure them again.")
    ground = np.asarray(np.linalg.inv(to_pixels), float)
    origin = undistorted([middle], lens)[0]
    if _FURTHEST_MIDDLE * ground[2] @ (*origin, 1) < ground[2] @ (*pixels.mean(axis=0), 1):
        # The middle of the picture is near the horizon, or over it.
        middle = tuple(np.mean(floor.points_px, axis=0).tolist())
        origin = undistorted([middle], lens)[0]
    ground /= ground[2] @ (*origin, 1)
    tag_plane = beneath_the_tag(to_pixels, floor, lens_config) @ ground
    metres = _metres_to_units(tag_plane, origin)
    return CalibratedFloor(lens, metres @ tag_plane, metres @ ground, metres, middle)


def _metres_to_units(pixels_to_metres: Floats, origin: Floats) -> Floats:
    """The similarity that leaves the floor as like the picture as it can be at this pixel."""
    left, stretches, right = np.linalg.svd(jacobian(pixels_to_metres, origin))
    if stretches[0] > _MOST_FORESHORTENING * stretches[1]:
        raise InputError("By these points the floor is seen almost edge-on. Check them, or raise the camera.")
    similarity = np.eye(3)
    similarity[:2, :2] = (left @ right).T / np.sqrt(stretches.prod())
    similarity[:2, 2] = origin - similarity[:2, :2] @ project(pixels_to_metres, origin[None])[0]
    return similarity
