"""The things that move in a frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from rc_async.training.clip.background import Background
from rc_async.training.clip.difference import (
    MIN_AREA_PX,
    Mask,
    changed,
    closed,
    difference,
    edges,
    levels,
    lightness_and_tint,
    outlines,
    relit,
)

_MOST_IN_A_FRAME = 6
_MOST_PIECES = 20
_CORE_SHARE = 0.3
"""Of a blob's strongest difference. Its shadow, its blur and the codec's ringing are fainter."""
_SURELY_NO_SHADOW = 0.2
"""So much lighter or more tinted is core too, or a pale vehicle would shrink to its black parts."""


@dataclass(frozen=True, eq=False)
class Blob:
    frame: int
    outline: NDArray[np.int32]
    """Rows of x and y."""
    length_px: float
    size_px: float
    """The root of its hull's area."""
    colour: NDArray[np.float32]
    """The dark and the light quartile of each channel's level, in the background's light."""
    contrast: float
    sharpness: float
    """How steeply the difference rises along the outline."""
    edges_touched: int
    """Of the picture's four."""

    @property
    def centre(self) -> NDArray[np.float64]:
        return np.asarray((self.outline.min(0) + self.outline.max(0)) / 2)


def find_blobs(index: int, image: Image, background: Background, motion: Mask) -> Iterator[Blob]:
    seen = levels(image)
    picture = relit(seen, background.levels)
    scene = background.behind(index, picture)
    strength = difference(seen, scene)
    faint = changed(strength, background.threshold)
    steepness = edges(strength)
    for region in _joined(outlines(closed(faint, 5)))[:_MOST_IN_A_FRAME]:
        window, inside = _filled(region)
        inside &= faint[window]
        peak = float(np.quantile(cv2.blur(strength[window], (5, 5))[inside > 0], 0.95))
        if peak < 1.5 * background.threshold[window][inside > 0].mean():
            continue
        lighter, tint = lightness_and_tint(picture[window] - scene[window])
        is_body = np.minimum(np.hypot(lighter.clip(0), tint), strength[window]) > _SURELY_NO_SHADOW
        core = changed(np.maximum(strength[window], is_body * np.float32(peak)) * inside, _CORE_SHARE * peak)
        for part in _joined(outlines(closed(core, 0.3 * np.sqrt(core.sum()))))[:2]:
            outline = part[:, 0] + np.array([window[1].start, window[0].start], np.int32)
            place, body = _filled(outline)
            if (motion[place] & body).sum() > 0.15 * body.sum():
                yield _describe(index, outline, picture, peak, steepness)


def _joined(largest_first: list[NDArray[np.int32]]) -> list[NDArray[np.int32]]:
    """Where a vehicle's colour matches the floor it falls into pieces, close together and of like size."""
    pieces = [piece for piece in largest_first[:_MOST_PIECES] if cv2.contourArea(piece) >= MIN_AREA_PX]
    wholes = []
    while pieces:
        whole, area = pieces[0], cv2.contourArea(pieces[0])
        apart = []
        for piece in pieces[1:]:
            if cv2.contourArea(piece) > 0.15 * area and _gap_px(whole, piece) < 0.8 * area**0.5:
                whole = np.asarray(cv2.convexHull(np.vstack([whole, piece])), np.int32)
            else:
                apart.append(piece)
        wholes.append(whole)
        pieces = apart
    return wholes


def _gap_px(first: NDArray[np.int32], second: NDArray[np.int32]) -> float:
    points = second[:: 1 + len(second) // 20, 0].tolist()
    return min(-cv2.pointPolygonTest(first, point, measureDist=True) for point in points)


def _filled(outline: NDArray[np.int32]) -> tuple[tuple[slice, slice], Mask]:
    x, y, width, height = cv2.boundingRect(outline)
    inside = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, 1, -1, offset=(-x, -y))
    return np.s_[y : y + height, x : x + width], np.asarray(inside, np.uint8)


def _describe(
    index: int,
    outline: NDArray[np.int32],
    picture: NDArray[np.float32],
    peak: float,
    steepness: NDArray[np.float32],
) -> Blob:
    window, inside = _filled(outline)
    rim = cv2.polylines(np.zeros_like(inside), [outline - outline.min(0)], True, 1)
    pixels = picture[window][inside > 0]
    return Blob(
        frame=index,
        outline=outline,
        length_px=max(cv2.minAreaRect(outline)[1]) + 1,
        size_px=cv2.contourArea(cv2.convexHull(outline)) ** 0.5 + 1,
        colour=np.quantile(pixels[:: 1 + len(pixels) // 1000], [0.25, 0.75], axis=0).ravel(),
        contrast=peak,
        sharpness=float(steepness[window][rim > 0].mean()),
        edges_touched=int((np.append(outline.min(0), picture.shape[1::-1] - outline.max(0)) <= 2).sum()),
    )
