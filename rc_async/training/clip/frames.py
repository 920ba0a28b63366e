"""An even sample of a clip's frames, from a camera that stood still."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from hal.detectors.boxes import encode, rescale
from hal.errors import InputError
from hal.video.footage import open_video

MAX_FRAMES = 60_000
_MIN_FRAMES = 8
_MIN_SIDE_PX = 64
_KEPT_FRAMES = 400
_KEPT_SIDE_PX = 960

_WATCHED_SIDE_PX = 320
_GRID = 7
_TREMBLE_PX = 2.0
"""At that size. So much is taken out, and more is a camera that moves."""


def sample_frames(path: Path) -> list[Image]:
    footage = open_video(path)
    frames: list[Image] = []
    stride = 1 + ((footage.count or 1) - 1) // _KEPT_FRAMES
    for index, image in enumerate(footage.frames):
        if max(index, footage.count or 0) > MAX_FRAMES:
            raise InputError(f"{path}: longer than the limit of {MAX_FRAMES:,} frames. A minute is enough.")
        if index % stride == 0:
            frames.append(rescale(image, min(1, _KEPT_SIDE_PX / max(image.shape))))
        if len(frames) > 1.2 * _KEPT_FRAMES:  # The file did not tell its length.
            frames, stride = frames[::2], 2 * stride
    if len(frames) < _MIN_FRAMES:
        raise InputError(f"{path}: too short, at {len(frames)} frames. Film the vehicle for about a minute.")
    if min(frames[0].shape[:2]) < _MIN_SIDE_PX:
        raise InputError(f"{path}: the picture is too small. It needs {_MIN_SIDE_PX} px each way.")
    return frames


def steady_frames(frames: list[Image]) -> list[Image] | None:
    """Those taken from the camera's usual place, with its tremble taken out. None if it has no such place."""
    zoom = _WATCHED_SIDE_PX / max(frames[0].shape)
    details = np.stack([_detail(rescale(frame, zoom)) for frame in frames])
    usual = np.median(details[:: 1 + len(details) // 30], axis=0).astype(np.uint8)
    reference = min(details, key=lambda detail: cv2.norm(detail, usual, cv2.NORM_L1))
    landmarks = _landmarks(reference)
    moves = [_camera_move(reference, detail, landmarks) for detail in details]
    corners = np.array([[0, 0, 1], [*reference.shape[::-1], 1], [0, len(reference), 1]])
    away_px = np.array([np.nan if m is None else abs((m - np.eye(2, 3)) @ corners.T).max() for m in moves])
    steady, moved = away_px <= _TREMBLE_PX, away_px > _TREMBLE_PX
    if moved.sum() > 1.2 * steady.sum() + 2:
        return None
    # A blank floor, or a vehicle that hides most of it, leaves the camera's place unknown.
    kept = steady if moved.mean() > 0.1 else ~moved
    return [
        _put_back(frames[i], move * [1, 1, 1 / zoom]) if move is not None and away_px[i] > 0.25 else frames[i]
        for i, move in enumerate(moves)
        if kept[i]
    ]


def _camera_move(
    reference: NDArray[np.uint8], detail: NDArray[np.uint8], landmarks: NDArray[np.float32]
) -> NDArray[np.float64] | None:
    """Only if more of the picture agrees on it than a vehicle would cover."""
    quorum = _GRID**2 / 2
    if len(landmarks) < quorum:
        return None
    found = cv2.calcOpticalFlowPyrLK(reference, detail, landmarks, np.empty(0), winSize=(15, 15))[0]
    move, agreed = cv2.estimateAffinePartial2D(landmarks, found, ransacReprojThreshold=0.8, maxIters=60)
    return np.asarray(move, np.float64) if move is not None and agreed.sum() >= quorum else None


def _detail(image: Image) -> NDArray[np.uint8]:
    """The texture, whatever the light."""
    level = cv2.GaussianBlur(cv2.cvtColor(encode(image), cv2.COLOR_BGR2GRAY), (0, 0), 0.8)
    detail = 128 + 400 * (level - cv2.blur(level, (11, 11)))
    return np.asarray(detail.clip(0, 255), np.uint8)


def _landmarks(detail: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The best corner in each cell of a grid, if it has one."""
    corners = cv2.cornerMinEigenVal(detail, 7)
    rows, columns = (np.linspace(6, side - 6, _GRID + 1).astype(int) for side in detail.shape)
    found = []
    for row, column in np.ndindex(_GRID, _GRID):
        cell = corners[rows[row] : rows[row + 1], columns[column] : columns[column + 1]]
        if cell.size and cell.max() > 5e-5:
            found.append(np.add(cv2.minMaxLoc(cell)[3], (columns[column], rows[row])))
    return np.array(found, np.float32)


def _put_back(image: Image, move: NDArray[np.float64]) -> Image:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(image, move, image.shape[1::-1], None, flags, cv2.BORDER_REPLICATE), np.uint8
    )
