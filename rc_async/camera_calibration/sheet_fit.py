"""Points of the floor, from the sheet laid on it in one place or several."""

from typing import NamedTuple

import numpy as np

from hal.errors import InputError
from rc_async.camera_calibration.chessboard import Board
from rc_async.camera_calibration.photos import Views
from rc_async.config.floor import LensConfig
from rc_async.geometry.arena import Floats
from rc_async.geometry.homography import fit_homography, project
from rc_async.geometry.lens import make_lens
from rc_async.geometry.mapping import distorted, undistorted
from rc_async.geometry.plane import Point
from rc_async.geometry.rescaling import rescaled_lens

MOST_PLACES = 20

_ROUNDS = 12
_NUDGE = 1e-6
_WORST_ERROR_PER_WIDTH = 0.002


class SheetFit(NamedTuple):
    points_px: list[Point]
    points_m: list[Point]
    """Four of each, from the fit to all the corners. The first sheet's centre is the origin."""
    error_px: float


def fit_sheets(views: Views, board: Board, lens_config: LensConfig | None) -> SheetFit:
    """One sheet is small beside the field. More of them, each lying anyhow, fix the perspective better."""
    lens = make_lens(rescaled_lens(lens_config, views.frame_size)) if lens_config else None
    seen = [undistorted(view.tolist(), lens) for view in views.corners]
    to_pixels = fit_homography(board.corners_m, seen[0])
    poses = [_pose(project(np.asarray(np.linalg.inv(to_pixels), float), view), board) for view in seen[1:]]
    unknowns = np.concatenate([to_pixels.ravel()[:8] / to_pixels[2, 2], *poses])
    # Errors count in the camera's own pixels, since undistorting magnifies those at a wide lens's edge.
    corners = np.concatenate(seen)
    to_image = np.dstack([distorted(corners + step, lens) - distorted(corners, lens) for step in np.eye(2)])

    def misses(values: Floats) -> Floats:
        shown = project(np.append(values[:8], 1).reshape(3, 3), _laid(values[8:], board))
        return np.asarray(np.einsum("nij,nj->ni", to_image, shown - corners).ravel())

    for _ in range(_ROUNDS):
        missed = misses(unknowns)
        slopes = np.array([misses(unknowns + nudge) - missed for nudge in _NUDGE * np.eye(len(unknowns))])
        unknowns = unknowns - np.linalg.lstsq(slopes.T / _NUDGE, missed)[0]
    error_px = float(np.sqrt(2 * np.mean(misses(unknowns) ** 2)))
    if not error_px < _WORST_ERROR_PER_WIDTH * max(views.frame_size):
        raise InputError(
            f"No flat floor fits the sheet: {error_px:.1f} px are left over. It must lie flat, and the "
            "camera must not move between photos. Calibrate a wide lens first."
        )
    outermost = board.corners_m[[0, board.columns - 1, -1, -board.columns]]
    pixels = project(np.append(unknowns[:8], 1).reshape(3, 3), outermost)
    return SheetFit(_rounded(distorted(pixels, lens).tolist()), _rounded(outermost.tolist()), error_px)


def _pose(places: Floats, board: Board) -> Floats:
    """Its x, y and angle."""
    turn = np.vdot(board.corners_m @ (1, 1j), places @ (1, 1j))
    return np.append(places.mean(axis=0), np.angle(turn))


def _laid(poses: Floats, board: Board) -> Floats:
    x, y, angle = np.append(np.zeros(3), poses).reshape(-1, 3).T[:, :, None]
    places = (x + 1j * y + np.exp(1j * angle) * (board.corners_m @ (1, 1j))).ravel()
    return np.column_stack([places.real, places.imag])


def _rounded(points: list[Point]) -> list[Point]:
    return [(round(x, 6), round(y, 6)) for x, y in points]
