"""Parallax: how far a raised tag seems to lie from the spot beneath it, given the camera's position."""

import numpy as np

from hal.errors import InputError
from rc_async.config.floor import FloorConfig, LensConfig
from rc_async.geometry.arena import Floats

_FOCALS_PER_WIDTH = np.geomspace(0.2, 20, 1500)


def beneath_the_tag(metres_to_pixels: Floats, floor: FloorConfig, lens: LensConfig | None) -> Floats:
    """The map, in metres, from where the line of sight through the tag meets the ground to under the tag."""
    if not floor.tag_height_m:
        return np.eye(3)
    x, y, height = _standpoint(metres_to_pixels, floor, lens)
    share = floor.tag_height_m / (floor.camera_height_m or height)
    if share > 0.8:
        raise InputError(
            f"A tag {floor.tag_height_m:g} m high is too near the camera's height. Both are in metres."
        )
    return np.array([[1 - share, 0, share * x], [0, 1 - share, share * y], [0, 0, 1]])


def _standpoint(metres_to_pixels: Floats, floor: FloorConfig, lens: LensConfig | None) -> Floats:
    """With no lens calibrated, the focal length is the one that best fits a square grid and the height."""
    width, height = floor.frame_size
    if lens:
        focals, centre = np.array([lens.focal_px]), lens.centre_px
    elif floor.camera_height_m:
        focals, centre = np.outer(_FOCALS_PER_WIDTH, (width, width)), ((width - 1) / 2, (height - 1) / 2)
    else:
        raise InputError(
            "To allow for the tag's height, give the camera's height too, or calibrate the lens."
        )
    rays = np.tile(metres_to_pixels, (len(focals), 1, 1))
    rays[:, :2] = (rays[:, :2] - np.outer(centre, metres_to_pixels[2])) / focals[:, :, None]
    left, lengths, right = np.linalg.svd(rays[:, :, :2], full_matrices=False)
    axes = left @ right
    axes = np.dstack([axes, np.cross(axes[:, :, 0], axes[:, :, 1])])
    # Measured from amid the points, where the fit is surest.
    middle = np.mean(floor.points_m, axis=0)
    places = -np.einsum("nij,ni->nj", axes, rays @ (*middle, 1)) / lengths.mean(axis=1)[:, None]
    places[:, :2] += middle
    places[:, 2] = np.abs(places[:, 2])
    misfits = (
        np.log(lengths[:, 0] / lengths[:, 1]) ** 2 + np.log(places[:, 2] / (floor.camera_height_m or 1)) ** 2
    )
    return np.asarray(places[misfits.argmin()])
