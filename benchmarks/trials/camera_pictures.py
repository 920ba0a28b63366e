"""Pictures of one scene, by a camera that is turned, and under other light with things in the way."""

import cv2
import numpy as np

from hal.contracts.vision import Image
from rc_async.geometry.arena import Floats
from rc_async.geometry.homography import project

SIZE = (640, 480)
_PROBES = np.array([(x, y) for x in (130, 320, 510) for y in (100, 240, 380)], float)
_CAMERA = np.array([[600, 0, 319.5], [0, 600, 239.5], [0, 0, 1]])


def turned(rng: np.random.Generator, shift_px: float) -> Floats:
    """The homography of a camera turned about a random axis, by what moves mid-picture that far."""
    axis = rng.normal(size=3)
    rotation = cv2.Rodrigues(axis / np.linalg.norm(axis[:2]).clip(0.7) * shift_px / 600)[0]
    return _CAMERA @ rotation @ np.linalg.inv(_CAMERA)


def error_px(found: Floats, true: Floats) -> float:
    return float(np.hypot(*(project(found, _PROBES) - project(true, _PROBES)).T).max())


def photograph(scene: Image, shift: Floats | None = None) -> Image:
    """Of the middle of a scene that is a fifth larger than the picture."""
    to_picture = np.array([[1, 0, -64], [0, 1, -48], [0, 0, 1.0]])
    larger = cv2.resize(scene, (768, 576), interpolation=cv2.INTER_AREA)
    return cv2.warpPerspective(larger, to_picture if shift is None else shift @ to_picture, SIZE)


def disturbed(image: Image, rng: np.random.Generator) -> Image:
    """Dimmer or brighter, with a shadow, and with up to four patterned things in the way."""
    image = image.copy()
    for _ in range(rng.integers(5)):
        mask = np.zeros(image.shape[:2], np.uint8)
        cv2.ellipse(mask, (rng.uniform(0, SIZE), rng.uniform(60, (180, 330)), rng.uniform(0, 180)), 1, -1)
        cloth = cv2.resize(rng.integers(0, 256, (30, 40, 3), np.uint8), SIZE)
        image[mask > 0] = cloth[mask > 0]
    shadow = np.ones(image.shape[:2], np.float32)
    cv2.fillPoly(shadow, [rng.integers(-100, 740, (3, 2))], rng.uniform(0.4, 1))
    light = cv2.GaussianBlur(shadow, (0, 0), rng.uniform(1, 8)) * np.linspace(
        *rng.uniform(0.4, 1.2, 2), SIZE[0]
    )
    return (255 * (image / 255) ** rng.uniform(0.8, 1.25) * light[..., None]).clip(0, 255).astype(np.uint8)


def noisy(image: Image, rng: np.random.Generator) -> Image:
    grain = 3 * rng.standard_normal((*image.shape[:2], 1), np.float32)
    image = (image + grain).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR)
