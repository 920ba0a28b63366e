"""A grid in metres over the camera's picture, by which users check a calibration."""

from pathlib import Path

import cv2
import numpy as np

from hal.contracts.vision import Image
from hal.files.atomic_file import replacing
from rc_async.config.run import Config, FieldConfig
from rc_async.geometry.arena import Arena, Floats
from rc_async.geometry.floor import Floor
from rc_async.geometry.mapping import floor_for
from rc_async.loop.field import make_arena

_SPACINGS_M = [digit * 10.0**power for power in range(-3, 6) for digit in (1, 2, 5)]
_MOST_LINES = 16
_GRID_BGR, _AXIS_BGR, _SHADE_BGR = (80, 255, 255), (80, 80, 255), (0, 0, 0)
_FRACTION_BITS = 4
_FURTHEST_PX = 1e5


def default_field(config: Config, frame_size: tuple[int, int]) -> tuple[Floor, Arena, Floats]:
    """With its corners in metres."""
    floor = floor_for(config, frame_size)
    arena = make_arena(FieldConfig(), floor, frame_size, None)
    return floor, arena, np.array([floor.to_metres(corner) for corner in arena.boundary])


def save_grid_picture(config: Config, image: Image, path: Path) -> float:
    """Gives the side of the grid's squares."""
    floor, arena, corners_m = default_field(config, (image.shape[1], image.shape[0]))
    spacing = next(side for side in _SPACINGS_M if np.ptp(corners_m, axis=0).max() <= _MOST_LINES * side)
    image, weight = image.copy(), max(round(image.shape[1] / 640), 1)

    def draw(start: Floats, end: Floats, *, is_axis: bool) -> None:
        places = np.array([floor.from_metres(point) for point in np.linspace(start, end, 200).tolist()])
        pixels = np.array([floor.to_ground(place) for place in places.tolist()])
        is_inside = (np.abs(pixels) < _FURTHEST_PX).all(axis=1) & (
            is_axis | (arena.clearance(*places.T) >= 0)
        )
        colour, width = (_AXIS_BGR, 3) if is_axis else (_GRID_BGR, 1)
        pieces = np.stack([pixels[:-1], pixels[1:]], axis=1)[is_inside[:-1] & is_inside[1:]]
        fixed = list(np.rint(pieces * 2**_FRACTION_BITS).astype(np.int32))
        cv2.polylines(image, fixed, False, colour, width * weight, cv2.LINE_AA, _FRACTION_BITS)

    least, most = corners_m.min(axis=0), corners_m.max(axis=0)
    for along in np.eye(2):
        across = 1 - along
        for line in np.arange(np.ceil(least @ across / spacing), most @ across / spacing):
            middle = line * spacing * across
            draw(middle + least * along, middle + most * along, is_axis=False)
    for name, along in zip("xy", np.eye(2), strict=True):
        draw(0 * along, 2 * spacing * along, is_axis=True)
        x, y = floor.to_ground(floor.from_metres((2 * spacing * along).tolist()))
        if 0 <= x < image.shape[1] and 0 <= y < image.shape[0]:
            corner, text = (round(x) + 5 * weight, round(y) - 5 * weight), f"{name} = {2 * spacing:g} m"
            (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, weight)
            cv2.rectangle(
                image, (corner[0], corner[1] + 3), (corner[0] + width, corner[1] - height), _SHADE_BGR, -1
            )
            cv2.putText(
                image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight, _GRID_BGR, weight, cv2.LINE_AA
            )
    with replacing(path) as staged:
        staged.write_bytes(cv2.imencode(".png", image)[1].tobytes())
    return spacing
