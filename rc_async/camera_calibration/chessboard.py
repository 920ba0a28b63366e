"""Finding a chessboard in a picture."""

from typing import NamedTuple

import cv2
import numpy as np

from hal.contracts.vision import Image
from rc_async.geometry.arena import Floats

_SEARCH_SIDES_PX = (1280, 640, 2560)
"""A photo is searched smaller for speed, and a board far away is only found enlarged."""


class Board(NamedTuple):
    """By default, the printed sheet."""

    columns: int = 9
    rows: int = 6
    """Of inner corners, where four squares meet."""
    square_m: float = 0.025

    @property
    def corners_m(self) -> Floats:
        """Row by row, measured from its centre."""
        points = np.indices((self.rows, self.columns))[::-1].reshape(2, -1).T
        return np.asarray((points - points.mean(axis=0)) * self.square_m)


def find_corners(image: Image, board: Board) -> Floats | None:
    """In the order of `corners_m`. y is clockwise from x, and if the ends differ, black comes first."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    for side_px in _SEARCH_SIDES_PX:
        scale = side_px / max(grey.shape)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        searched = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
        is_found, found, layout = cv2.findChessboardCornersSBWithMeta(
            searched, board[:2], cv2.CALIB_CB_EXHAUSTIVE | cv2.CALIB_CB_LARGER
        )
        if is_found and layout.shape == (board.rows, board.columns):
            grid = (np.reshape(found, (board.rows, board.columns, 2)).astype(float) + 0.5) / scale - 0.5
            return _sharpened(grey, _upright(grey, grid)).reshape(-1, 2)
    return None


def _upright(grey: np.ndarray, grid: Floats) -> Floats:
    (across_x, across_y), (down_x, down_y) = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if across_x * down_y < across_y * down_x:
        grid = grid[::-1]

    def lightness(corners: Floats) -> float:
        """Of the squares that have the first one's colour."""
        x, y = np.rint((corners[:-1:2, :-1:2] + corners[1::2, 1::2]) / 2).astype(int).reshape(-1, 2).T
        return float(grey[y, x].mean())

    turned = grid[::-1, ::-1]
    if sum(grid.shape[:2]) % 2:
        return min(grid, turned, key=lightness)
    return min(grid, turned, key=lambda corners: float(corners[0, 0].sum()))


def _sharpened(grey: np.ndarray, grid: Floats) -> Floats:
    """Small squares leave no room for the window, and keep what the search found."""
    spacing = min(float(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min()) for axis in (0, 1))
    reach = min(int(0.4 * spacing), 25)
    if reach < 4:
        return grid
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 30, 0.005)
    corners = cv2.cornerSubPix(
        grey, grid.reshape(-1, 1, 2).astype(np.float32), (reach, reach), (-1, -1), until
    )
    return np.asarray(corners, float).reshape(grid.shape)
