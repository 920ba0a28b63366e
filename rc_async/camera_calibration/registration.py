"""Whether the camera still sees what it saw when the floor was calibrated, and if not, how it has moved.

The picture is cut into cells, which vote. A person or a robot changes some of the cells, but only the camera
moves them all together. Cells are compared by normalised correlation of fine detail, which ignores lighting.
"""

from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from rc_async.geometry.arena import Floats
from rc_async.geometry.homography import project
from rc_async.geometry.lens import Lens

_Plane = NDArray[np.float32]

_WORKING_SIDE_PX, _CELL_PX, _SEARCH_PX = 320, 24, 12
_BAND_SIGMAS_PX = 0.8, 2.5
_DEADBAND_PX, _PEAK_RADIUS_PX = 1.0, 3
_DARK_LEVELS = 30.0
_LOG_BLACK, _RIM_PX = np.log(_DARK_LEVELS + 4), 15
_FAINTEST_CONTRAST = 0.003
_LIKE_CONTRAST = 2.5
_MATCH, _CLEARLY_BETTER = np.arctanh(0.45), 0.15
"""Correlations are Fisher-transformed, so that 0.98 is clearly better than 0.95."""
_LEAST_CELLS, _LEAST_AREA = 8, 0.2
_ECC_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)


class Verdict(Enum):
    SAME = auto()
    SHIFTED = auto()
    DIFFERENT = auto()
    UNKNOWN = auto()
    """Too dark, too plain or too crowded to tell."""


class Registration(NamedTuple):
    verdict: Verdict
    shift: Floats
    """The homography from the reference to this picture, both undistorted."""


class _Detail(NamedTuple):
    pattern: _Plane
    """Band-passed, and scaled to the same contrast everywhere."""
    contrast: Floats
    """Of each cell, before that."""


class ReferenceView:
    """It blocks. Give it successive pictures, of any one size."""

    def __init__(self, reference: Image, frame_size: tuple[int, int], lens: Lens | None) -> None:
        """The lens and the results are in the pixels of `frame_size`."""
        self._size = width, height = tuple(
            round(_WORKING_SIDE_PX * side / max(frame_size)) for side in frame_size
        )
        across, down = frame_size[0] / width, frame_size[1] / height
        self._to_frame = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        self._to_working = np.asarray(np.linalg.inv(self._to_frame), float)
        self._undistortion = self._undistortion_map(lens) if lens else None
        self._grid = rows, columns = height // _CELL_PX, width // _CELL_PX
        self._left, self._top = (width - columns * _CELL_PX) // 2, (height - rows * _CELL_PX) // 2
        self._corners = np.indices(self._grid)[::-1].reshape(2, -1).T * _CELL_PX + (self._left, self._top)
        self._reference = self._detail(reference)
        self._previous: _Detail | None = None
        self._settled_score = np.inf

    def register(self, image: Image, expected: Floats) -> Registration:
        """`SAME` means that the shift is the `expected` one."""
        detail = self._detail(image)
        previous, self._previous = self._previous, detail
        start = self._to_working @ expected @ self._to_frame
        staying = self._scores(detail, start)
        if staying.sum() > 0.9 * self._settled_score:
            self._settled_score = max(self._settled_score, staying.sum())
            return Registration(Verdict.SAME, expected)
        warp = self._best_warp(detail, start)
        moving = self._scores(detail, warp)
        # What is blurred by motion, or is only noise, does not repeat from one picture to the next.
        is_steady = self._correlations(detail.pattern, previous.pattern) > _MATCH if previous else False
        ratio = detail.contrast / self._reference.contrast
        is_comparable = is_steady & (ratio < _LIKE_CONTRAST) & (ratio > 1 / _LIKE_CONTRAST)
        is_comparable &= self._reference.contrast > _FAINTEST_CONTRAST

        def explains(scores: Floats) -> bool:
            matches = scores > _MATCH
            return self._is_widespread(matches) and 3 * matches.sum() >= is_comparable.sum()

        self._settled_score = np.inf
        if (
            self._outvotes(moving, staying)
            and explains(moving)
            and self._apart_px(warp, start) > _DEADBAND_PX
        ):
            rival = self._runner_up(detail, warp)
            if self._apart_px(warp, rival) > _PEAK_RADIUS_PX and not self._outvotes(
                moving, self._scores(detail, rival)
            ):
                return Registration(Verdict.DIFFERENT, expected)
            return Registration(Verdict.SHIFTED, self._to_frame @ warp @ self._to_working)
        if explains(staying):
            self._settled_score = staying.sum()
            return Registration(Verdict.SAME, expected)
        is_changed = self._is_widespread(is_comparable & (staying < _MATCH))
        return Registration(Verdict.DIFFERENT if is_changed else Verdict.UNKNOWN, expected)

    def _apart_px(self, warp: Floats, other: Floats) -> float:
        corners = self._corners.astype(float)
        apart_px = np.hypot(*np.subtract(project(warp, corners), project(other, corners)).T)
        return float(np.quantile(apart_px, 0.75))

    def _outvotes(self, scores: Floats, rival: Floats) -> bool:
        ayes = (scores > _MATCH) & (scores > rival + _CLEARLY_BETTER)
        noes = (rival > _MATCH) & (rival > scores + _CLEARLY_BETTER)
        return self._is_widespread(ayes) and ayes.sum() > 2 * noes.sum()

    def _runner_up(self, detail: _Detail, warp: Floats) -> Floats:
        """On tiles, that is the same warp but for one tile."""
        reach = 3 * _CELL_PX // 2
        padded = np.pad(self._unwarped(detail, warp), reach)
        peaks = cv2.matchTemplate(padded, self._reference.pattern, cv2.TM_CCORR)
        own = slice(reach - _PEAK_RADIUS_PX, reach + _PEAK_RADIUS_PX + 1)
        peaks[own, own] = -np.inf
        x, y = cv2.minMaxLoc(peaks)[3]
        return self._refined(detail, warp @ _translation(x - reach, y - reach))

    def _best_warp(self, detail: _Detail, start: Floats) -> Floats:
        """Tiles match at many shifts. Phase correlation and features look for what does not repeat."""
        (x, y), _ = cv2.phaseCorrelate(self._reference.pattern.copy(), detail.pattern.copy())
        guesses = [start, _translation(x, y)]
        guesses += [self._by_cells(detail, guess) for guess in guesses] + self._by_features(detail)
        warp = max(guesses, key=lambda guess: self._scores(detail, guess).sum())
        for improve in self._refined, self._by_cells, self._refined:
            warp = max(warp, improve(detail, warp), key=lambda guess: self._scores(detail, guess).sum())
        return warp

    def _by_cells(self, detail: _Detail, warp: Floats) -> Floats:
        """Each cell is searched for near where the warp puts it."""
        searched = np.pad(self._unwarped(detail, warp), _SEARCH_PX)
        found = []
        for (x, y), cell in zip(self._corners, self._cells(self._reference.pattern), strict=True):
            around = searched[y : y + _CELL_PX + 2 * _SEARCH_PX, x : x + _CELL_PX + 2 * _SEARCH_PX]
            _, peak, _, (right, down) = cv2.minMaxLoc(cv2.matchTemplate(around, cell, cv2.TM_CCOEFF_NORMED))
            if peak > np.tanh(_MATCH):
                found.append((x, y, x + right - _SEARCH_PX, y + down - _SEARCH_PX))
        fits = _fitted(np.reshape(found, (-1, 4)) + (_CELL_PX - 1) / 2)
        return warp @ fits[0] if fits else warp

    def _by_features(self, detail: _Detail) -> list[Floats]:
        orb = cv2.ORB.create(400, nlevels=2, edgeThreshold=16)
        (before, old), (after, new) = (
            orb.detectAndCompute(cv2.convertScaleAbs(np.maximum(each.pattern + 3, 0), alpha=42), None)
            for each in (self._reference, detail)
        )
        if min(len(before), len(after)) < _LEAST_CELLS:
            return []
        pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(old, new, 2)
        unique = [best for best, second in pairs if best.distance < 0.85 * second.distance]
        fits = _fitted(np.reshape([(*before[m.queryIdx].pt, *after[m.trainIdx].pt) for m in unique], (-1, 4)))
        return [self._by_cells(detail, fit) for fit in fits]

    def _refined(self, detail: _Detail, warp: Floats) -> Floats:
        """To a fraction of a pixel, on the cells that nothing hides."""
        shows = (self._scores(detail, warp) > _MATCH / 2).reshape(self._grid).astype(np.uint8)
        mask = np.zeros(detail.pattern.shape, np.uint8)
        self._gridded(mask)[:] = shows.repeat(_CELL_PX, 0).repeat(_CELL_PX, 1)
        try:
            back = np.linalg.inv(warp)
            back = (back / back[2, 2]).astype(np.float32)
            _, found = cv2.findTransformECC(
                detail.pattern, self._reference.pattern, back, cv2.MOTION_HOMOGRAPHY, _ECC_UNTIL, mask, 1
            )
            return np.asarray(np.linalg.inv(found), float)
        except (cv2.error, np.linalg.LinAlgError):  # It did not converge.
            return warp

    def _is_widespread(self, cells: NDArray[np.bool_]) -> bool:
        """Too far apart to be one thing lying on the floor, such as the sheet."""
        if cells.sum() < _LEAST_CELLS:
            return False
        hull = cv2.convexHull(self._corners[cells].astype(np.float32))
        return cv2.contourArea(hull) > _LEAST_AREA * self._size[0] * self._size[1]

    def _scores(self, detail: _Detail, warp: Floats) -> Floats:
        return self._correlations(self._reference.pattern, self._unwarped(detail, warp))

    def _correlations(self, one: _Plane, other: _Plane) -> Floats:
        """Band-passed cells have no mean to take away."""
        energy = self._cell_means(one * one) * self._cell_means(other * other)
        return np.arctanh(np.clip(self._cell_means(one * other) / np.sqrt(energy + 1e-3), 0, 0.995))

    def _unwarped(self, detail: _Detail, warp: Floats) -> _Plane:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(detail.pattern, warp, self._size, flags=flags), np.float32)

    def _detail(self, image: Image) -> _Detail:
        grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), self._size, interpolation=cv2.INTER_AREA)
        light: cv2.typing.MatLike = cv2.log(grey.astype(np.float32) + _DARK_LEVELS)
        if self._undistortion is not None:
            light = cv2.remap(
                light, self._undistortion, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
        fine, coarse = (
            np.asarray(cv2.GaussianBlur(light, (0, 0), sigma), np.float32) for sigma in _BAND_SIGMAS_PX
        )
        band = fine - coarse
        # Black bars, and the rim of a fisheye's circle, are fixed to the camera and would vote for no move.
        black = cv2.morphologyEx((light < _LOG_BLACK).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
        band[cv2.dilate(black, np.ones((_RIM_PX, _RIM_PX))) > 0] = 0
        energy = band * band
        pattern = band / np.sqrt(cv2.GaussianBlur(energy, (0, 0), _BAND_SIGMAS_PX[1]) + _FAINTEST_CONTRAST**2)
        return _Detail(pattern, np.sqrt(self._cell_means(energy)) + 1e-9)

    def _undistortion_map(self, lens: Lens) -> _Plane:
        """Worked out for the centres of coarser pixels, and interpolated."""
        coarse = np.array(self._size) // 4
        grid = (np.indices(coarse[::-1])[::-1].reshape(2, -1).T + 0.5) * self._size / coarse - 0.5
        shown = np.array([lens.distort(point) for point in project(self._to_frame, grid).tolist()])
        sources = project(self._to_working, shown).reshape(*coarse[::-1], 2).astype(np.float32)
        return np.asarray(cv2.resize(sources, self._size), np.float32)

    def _gridded(self, plane: np.ndarray) -> np.ndarray:
        return plane[self._top :, self._left :][: self._grid[0] * _CELL_PX, : self._grid[1] * _CELL_PX]

    def _cells(self, plane: _Plane) -> list[_Plane]:
        return [plane[y : y + _CELL_PX, x : x + _CELL_PX] for x, y in self._corners]

    def _cell_means(self, plane: _Plane) -> Floats:
        return np.asarray(
            cv2.resize(self._gridded(plane), self._grid[::-1], interpolation=cv2.INTER_AREA), float
        ).ravel()


def _translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def _fitted(pairs: Floats) -> list[Floats]:
    """The homography that most of the rows of x, y, x', y' agree on, if there is one."""
    if len(pairs) < _LEAST_CELLS:
        return []
    fit, _ = cv2.findHomography(pairs[:, :2], pairs[:, 2:], cv2.RANSAC, 1.5, maxIters=500)
    return [] if fit is None else [np.asarray(fit, float)]
