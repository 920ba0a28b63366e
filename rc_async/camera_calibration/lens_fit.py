"""The lens, from a chessboard seen in several poses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hal.errors import InputError
from rc_async.camera_calibration.chessboard import Board
from rc_async.config.floor import LensConfig, LensModel
from rc_async.geometry.arena import Floats
from rc_async.geometry.lens import make_lens

LEAST_VIEWS, MOST_VIEWS = 3, 100

_PLAIN = cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST
_PINHOLE_FLAGS = (_PLAIN | cv2.CALIB_FIX_K2, _PLAIN, cv2.CALIB_FIX_K3, 0)
"""From one coefficient to five."""
_FISHEYE_COEFFICIENTS = (1, 2, 4)
_FISHEYE_GUESSES_PER_WIDTH = (0.22, 0.35, 0.6)
"""Of the focal length. OpenCV's solver diverges unless it starts near it."""
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-5)
_WIDE_RAD = math.radians(60)
"""A pinhole's polynomial cannot be extrapolated to corners further than this from the axis."""
_WORTH_A_COEFFICIENT = 1.15
_WORST_ERROR_PER_WIDTH = 0.003
_LEAST_TURN_DEG = 10.0
_MOST_FOCAL_SIGMA = 0.05


class LensFit(NamedTuple):
    lens: LensConfig
    error_px: float
    """The RMS distance of the corners from where the model puts them."""
    reach: float
    """How far the boards came from the picture's centre towards its corners, as a share."""


class _Solution(NamedTuple):
    error_px: float
    matrix: Floats
    distortion: Floats
    rotations: Sequence[Floats]
    focal_sigma_px: float


def fit_lens(
    views: list[Floats], board: Board, frame_size: tuple[int, int], model: LensModel | None = None
) -> LensFit:
    """The simplest model that fits, since a richer one goes wild wherever no board was seen."""
    if len(views) < LEAST_VIEWS:
        raise InputError(
            f"The lens needs {LEAST_VIEWS} or more views of the board, and there are {len(views)}."
        )
    flat = np.pad(board.corners_m, ((0, 0), (0, 1)))
    solutions: list[tuple[LensModel, _Solution]] = []
    if model != "fisheye":
        solutions += [("pinhole", solution) for solution in _solve_pinhole(flat, views, frame_size)]
    if model != "pinhole":
        solutions += [("fisheye", solution) for solution in _solve_fisheye(flat, views, frame_size)]
    fits = [fit for kind, solution in solutions if (fit := _checked(kind, solution, views, frame_size))]
    if not fits:
        raise InputError(
            "These views do not pin the lens down. Tilt the board in several ways, and take it into the "
            "picture's corners."
        )
    best = min(fits, key=lambda fit: fit.error_px)
    if best.error_px > _WORST_ERROR_PER_WIDTH * max(frame_size):
        raise InputError(
            f"No lens fits these views: {best.error_px:.1f} px are left over. "
            "Keep the board flat and the zoom fixed."
        )
    if math.hypot(*frame_size) / 2 > _WIDE_RAD * best.lens.focal_px[0]:
        fits.sort(key=lambda fit: np.count_nonzero(fit.lens.distortion))
    return next(fit for fit in fits if fit.error_px <= _WORTH_A_COEFFICIENT * best.error_px)


def _solve_pinhole(flat: Floats, views: list[Floats], frame_size: tuple[int, int]) -> list[_Solution]:
    boards, seen = [flat.astype(np.float32)] * len(views), [view.astype(np.float32) for view in views]
    solutions = []
    for flags in _PINHOLE_FLAGS:
        try:
            error_px, matrix, distortion, rotations, _, sigmas, _, _ = cv2.calibrateCameraExtended(
                boards, seen, frame_size, np.eye(3), np.zeros(5), flags=flags
            )
        except cv2.error:
            continue
        solutions.append(_Solution(error_px, matrix, distortion, rotations, sigmas.ravel()[0]))  # type: ignore[arg-type]
    return solutions


def _solve_fisheye(flat: Floats, views: list[Floats], frame_size: tuple[int, int]) -> list[_Solution]:
    """Each model starts from the solution of the one before."""
    (width, height), solutions = frame_size, []
    guesses = [
        np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        for focal in max(frame_size) * np.array(_FISHEYE_GUESSES_PER_WIDTH)
    ]
    for count in _FISHEYE_COEFFICIENTS:
        found = [solution for guess in guesses if (solution := _refine_fisheye(flat, views, guess, count))]
        if found:
            solutions.append(min(found, key=lambda solution: solution.error_px))
            guesses = [solutions[-1].matrix]
    return solutions


def _refine_fisheye(flat: Floats, views: list[Floats], guess: Floats, count: int) -> _Solution | None:
    fisheye = cv2.fisheye
    fixed = (fisheye.CALIB_FIX_K1, fisheye.CALIB_FIX_K2, fisheye.CALIB_FIX_K3, fisheye.CALIB_FIX_K4)[count:]
    flags = fisheye.CALIB_USE_INTRINSIC_GUESS | fisheye.CALIB_RECOMPUTE_EXTRINSIC | fisheye.CALIB_FIX_SKEW
    boards, seen = [flat[None]] * len(views), [np.ascontiguousarray(view[None]) for view in views]
    try:
        error_px, matrix, distortion, rotations, shifts = fisheye.calibrate(
            boards, seen, (0, 0), guess.copy(), np.zeros(4), flags=flags | sum(fixed), criteria=_UNTIL
        )
        information = np.zeros((4 + count, 4 + count))
        for pose in zip(rotations, shifts, strict=True):
            # The columns are the focal lengths, the centre, the four coefficients, and then the pose.
            jacobian = fisheye.projectPoints(flat[None], *pose, matrix, distortion)[1]
            by_lens, by_pose = jacobian[:, : 4 + count], jacobian[:, 8:14]
            unexplained = by_lens - by_pose @ np.linalg.lstsq(by_pose, by_lens)[0]
            information += unexplained.T @ unexplained
        sigma_px = error_px * math.sqrt(np.linalg.inv(information)[0, 0] / 2)
    except (cv2.error, ValueError):
        return None
    return _Solution(error_px, matrix, distortion, rotations, sigma_px) if math.isfinite(sigma_px) else None  # type: ignore[arg-type]


def _checked(
    model: LensModel, solution: _Solution, views: list[Floats], frame_size: tuple[int, int]
) -> LensFit | None:
    try:
        config = LensConfig(
            model=model,
            frame_size=frame_size,
            focal_px=np.diag(solution.matrix)[:2].round(3).tolist(),
            centre_px=solution.matrix[:2, 2].round(3).tolist(),
            distortion=tuple(solution.distortion.ravel().round(7).tolist()),
        )
        # A fisheye's corners may be black, or look backwards.
        if make_lens(config).valid_share < 1 and model == "pinhole":
            return None
    except ValueError:
        return None
    normals = np.array([cv2.Rodrigues(rotation)[0][:, 2] for rotation in solution.rotations])
    is_varied = (normals @ normals.T).min() < np.cos(np.radians(_LEAST_TURN_DEG))
    if not (is_varied and solution.focal_sigma_px < _MOST_FOCAL_SIGMA * config.focal_px[0]):
        return None
    half = np.array(frame_size) / 2
    reach = np.hypot(*(np.concatenate(views) - half).T).max() / np.hypot(*half)
    return LensFit(config, solution.error_px, float(reach))
