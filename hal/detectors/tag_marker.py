"""The tag: a marker of OpenCV's `DICT_4X4_50`, with its top edge forward."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.errors import InputError

TAG_COUNT = 50
CELLS_PER_SIDE = 6
"""Four of the code, and the black frame."""


def tag_dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def check_tag_id(tag_id: int) -> None:
    if not 0 <= tag_id < TAG_COUNT:
        raise InputError(f"There is no tag {tag_id}: the ids run from 0 to {TAG_COUNT - 1}.")


def tag_cells(tag_id: int) -> NDArray[np.bool_]:
    """Which cells are white, row by row from the top."""
    check_tag_id(tag_id)
    return np.asarray(cv2.aruco.generateImageMarker(tag_dictionary(), tag_id, CELLS_PER_SIDE)) > 0


SYMMETRIES = np.array(
    [
        [[cos * mirror, -sin, 0], [sin * mirror, cos, 0], [0, 0, 1]]
        for mirror in (1, -1)
        for cos, sin in ((1, 0), (0, 1), (-1, 0), (0, -1))
    ],
    float,
)
"""The eight ways to turn and mirror a square about its centre. The first leaves it as it is."""


def symmetries(cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """How the cells look once moved by each of `SYMMETRIES`."""
    return np.array([np.rot90(side, -turns) for side in (cells, cells[:, ::-1]) for turns in range(4)])
