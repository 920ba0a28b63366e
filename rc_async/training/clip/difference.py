"""How two pictures of one scene differ, apart from their exposure."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Image
from hal.detectors.boxes import encode
from sims.floor import Field

Mask = NDArray[np.uint8]

MIN_AREA_PX = 16
FAINTEST = 0.045
"""The least difference that counts. Levels are logarithms, so this is about 5 %."""
_SHADOW_DEPTH = 0.45
_SAMPLES_ACROSS = 40
CLIPPED = float(encode(np.full((1, 1, 3), 243, np.uint8)).max())


def levels(image: Image) -> Field:
    return encode(np.asarray(cv2.GaussianBlur(image, (3, 3), 0), np.uint8))


def relit(scene: Field, like: Field) -> Field:
    """`scene` in the light of `like`: each channel has a gain and a gamma, and a slope across the picture."""
    height, width = scene.shape[:2]
    step = max(1, width // _SAMPLES_ACROSS)
    ours, theirs = (picture[::step, ::step].reshape(-1, 3).T for picture in (scene, like))
    down, across = np.linspace(-1, 1, height, dtype=np.float32), np.linspace(-1, 1, width, dtype=np.float32)
    x, y = (grid.ravel() for grid in np.meshgrid(across[::step], down[::step]))
    terms = np.stack(np.broadcast_arrays(np.float32(1), x, y, ours), axis=2)
    change = theirs - ours
    misfit = change - np.median(change, axis=1, keepdims=True)
    for _ in range(4):
        size = abs(misfit).sum(0)
        weighted = terms.transpose(0, 2, 1) / (1 + (size / (2 * np.quantile(size, 0.35) + 0.01)) ** 4)
        fitted = np.linalg.solve(weighted @ terms + np.diag([0, 1, 1, 1]), weighted @ change[..., None])
        misfit = change - (terms @ fitted)[..., 0]
    gain, by_x, by_y, gamma = fitted[..., 0].T.astype(np.float32)
    result = np.asarray(cv2.transform(scene, np.column_stack([np.diag(1 + gamma), gain])), np.float32)
    result += across[:, None] * by_x
    result += down[:, None, None] * by_y.mean()
    return result


def difference(frame: Field, scene: Field, shadow_weight: float = 0.4) -> Field:
    """For each pixel. A mere darkening, as by a shadow, counts for less."""
    change = frame - relit(scene, frame)
    # What the sensor clipped may have been any brighter, and does not follow the exposure.
    np.minimum(change, 0, out=change, where=scene > CLIPPED)
    np.maximum(change, 0, out=change, where=frame > CLIPPED)
    # The logarithm magnifies noise wherever both are darker than most of the picture.
    change *= np.minimum(cv2.exp(np.maximum(frame, scene) - np.median(frame[::8, ::8])), 1)
    lighter, tint = lightness_and_tint(change)
    shade = shadow_weight * np.maximum(-lighter, 0) + np.maximum(-lighter - _SHADOW_DEPTH, 0)
    return np.asarray(cv2.magnitude(np.maximum(lighter, shade), tint), np.float32)


def lightness_and_tint(change: Field) -> tuple[Field, Field]:
    blue, green, red = cv2.split(change)
    tint = 0.8 * cv2.magnitude(blue - red, 1.15 * green - 0.575 * (blue + red))
    return np.asarray((blue + green + red) / 3, np.float32), np.asarray(tint, np.float32)


def changed(strength: Field, threshold: Field | float) -> Mask:
    """Without specks."""
    return np.asarray(cv2.medianBlur((strength > threshold).view(np.uint8), 3), np.uint8)


def closed(mask: Mask, gap_px: float) -> Mask:
    side = 2 * round(gap_px / 2) + 1
    padded = np.pad(mask, side)  # Or a shape near the edge would grow to meet it.
    result = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return np.ascontiguousarray(result[side:-side, side:-side], np.uint8)


def edges(picture: Field) -> Field:
    return np.asarray(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), np.float32)


def outlines(mask: Mask) -> list[NDArray[np.int32]]:
    """Largest first."""
    found = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return sorted((np.asarray(outline, np.int32) for outline in found), key=cv2.contourArea, reverse=True)
