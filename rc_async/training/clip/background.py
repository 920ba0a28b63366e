"""The scene without the vehicle, though no frame may show it so."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from rc_async.training.clip.difference import (
    CLIPPED,
    FAINTEST,
    MIN_AREA_PX,
    Mask,
    changed,
    closed,
    difference,
    edges,
    levels,
    outlines,
    relit,
)
from rc_async.training.clip.settled import Patch, settled_patches
from sims.floor import Field

_MEDIAN_OF = 41


@dataclass(frozen=True)
class Background:
    levels: Field
    threshold: Field
    """The difference from `levels` that each pixel's noise and flicker stay under."""
    sample_frames: Sequence[int]
    patches: Sequence[tuple[Patch, Patch]]
    """For each of those frames."""

    def behind(self, frame: int, picture: Field) -> Field:
        """The scene at that time. `picture` is the frame in the light of `levels`."""
        later = bisect_left(self.sample_frames, frame)
        scene = self.levels.copy()
        flat, seen = scene.reshape(-1, 3), picture.reshape(-1, 3)
        for patch in self.patches[max(later - 1, 0)][0], self.patches[min(later, len(self.patches) - 1)][1]:
            here = seen[patch.pixels]
            fits = abs(here - patch.levels).sum(1) < abs(here - flat[patch.pixels]).sum(1)
            flat[patch.pixels[fits]] = patch.levels[fits]
        return scene


def find_background(frames: Sequence[Image], motion: dict[int, Mask]) -> Background:
    """A pixel counts only while nothing moves over it, so a large vehicle may cover it most of the time."""
    indices = list(motion)
    chosen = np.unique(np.linspace(0, len(indices) - 1, _MEDIAN_OF).round().astype(int))
    busy = np.stack([np.any([motion[i] for i in indices[max(k - 1, 0) : k + 3]], axis=0) for k in chosen])
    seen = [levels(frames[indices[k]]) for k in chosen]
    usual = sorted(seen, key=np.mean)[len(seen) // 2]
    pictures = [np.where(picture > CLIPPED, picture, relit(picture, usual)) for picture in seen]
    scene = _median(pictures, busy[..., None])
    for picture, moving in zip(pictures, busy, strict=True):
        _remove_ghosts(scene, picture, moving.view(np.uint8), pictures)
    noise = _median([difference(picture, scene) for picture in seen], busy)
    typical = float(np.median(noise))
    threshold = np.clip(
        4 * cv2.blur(noise, (3, 3)), max(FAINTEST, 4 * typical), max(3 * FAINTEST, 8 * typical)
    )
    threshold = np.asarray(threshold, np.float32)
    patches = settled_patches(seen, busy, scene, threshold)
    return Background(scene, threshold, [indices[k] for k in chosen], patches)


def _median(pictures: Sequence[Field], busy: NDArray[np.bool_]) -> Field:
    stack, left_out = np.stack(pictures), busy & ~busy.all(0)
    np.copyto(stack, np.inf, where=left_out)
    stack.sort(axis=0)
    middle = ((~left_out).sum(0, keepdims=True) - 1) // 2
    return np.take_along_axis(stack, middle, axis=0)[0]  # type: ignore[no-any-return]


def _remove_ghosts(scene: Field, picture: Field, moving: Mask, pictures: Sequence[Field]) -> None:
    """A vehicle that parked for long is in the median. Its outline then shows in `scene` alone."""
    mask = closed(changed(difference(scene, picture), 2 * FAINTEST), 5)
    for shape in outlines(mask)[:5]:
        x, y, width, height = cv2.boundingRect(shape)
        window = np.s_[max(y - 8, 0) : y + height + 8, max(x - 8, 0) : x + width + 8]
        inside = np.asarray(cv2.drawContours(np.zeros_like(mask), [shape], 0, 1, -1), np.uint8)[window]
        if cv2.contourArea(shape) < MIN_AREA_PX or (inside & moving[window]).any():
            continue
        rim = cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
        if edges(scene[window])[rim].mean() < 1.3 * edges(picture[window])[rim].mean():
            continue
        # Something that covers a mark on the floor hides an outline too, but not in several pictures.
        near = 0.4 * cv2.norm(scene[window], picture[window], cv2.NORM_L1, inside)
        gaps = [cv2.norm(other[window], picture[window], cv2.NORM_L1, inside) for other in pictures]
        if sum(gap < near for gap in gaps) >= 4:
            grown = cv2.dilate(inside, np.ones((11, 11), np.uint8)) > moving[window]
            scene[window][grown] = picture[window][grown]
