"""The second network: reads a straightened crop, says whether it is the tag, and corrects its placement.

A *placement* is a 3×3 affine map to the image from the tag's plane, where the black square spans
-0.5 to 0.5 and its top edge lies at y = -0.5.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Network, Tensor
from hal.detectors.tag_marker import SYMMETRIES
from hal.runtimes.model_folder import Signature

Placement = NDArray[np.float64]

CROP_PX = 32
CORRECTION_UNIT = 0.1
NOT_THE_TAG = len(SYMMETRIES)
CORRECTION, VIEW, CODE = slice(0, 6), slice(6, 15), slice(15, 31)
"""The output: an affine correction; which symmetry of the tag shows, if any; which cells are white."""
SIGNATURE = Signature((1, CROP_PX, CROP_PX, 1), ((1, CODE.stop),))

_SIDE_IN_CROP_PX = 19
_IDENTITY = np.eye(3)
_MOST_OVERSAMPLING = 8


class Reading(NamedTuple):
    placement: Placement
    score: float
    correction: float
    """How far off the crop was, in tag sides."""
    upright: bool
    """The crop showed the tag neither turned nor mirrored, which is how it reads best."""


def side_px(placement: Placement) -> float:
    (a, b, _), (c, d, _), _ = placement.tolist()
    return math.sqrt(abs(a * d - b * c))


def straighten(image: NDArray[np.uint8], placement: Placement) -> Tensor:
    """The crop that the network takes, from a grey or colour image."""
    # A large tag is sampled finely and then averaged, so that no pixel is skipped.
    factor = min(1 + int(side_px(placement) / (1.4 * _SIDE_IN_CROP_PX)), _MOST_OVERSAMPLING)
    step = 1 / (factor * _SIDE_IN_CROP_PX)
    corner = step * (1 - factor * CROP_PX) / 2
    crop = cv2.warpAffine(
        image,
        placement[:2] @ np.array([[step, 0, corner], [0, step, corner], [0, 0, 1]]),
        (factor * CROP_PX, factor * CROP_PX),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if crop.ndim == 3:
        crop = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
    if factor > 1:
        crop = cv2.resize(crop, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA)
    mean, spread = cv2.meanStdDev(crop[5:-5, 5:-5])
    return np.asarray((crop.astype(np.float32) - mean.item()) / (spread.item() + 2), np.float32)


def read(network: Network, image: NDArray[np.uint8], placement: Placement) -> Reading:
    crop = straighten(image, placement).reshape(SIGNATURE.input_shape)
    return interpret(network(crop)[0][0].tolist(), placement)


def interpret(output: list[float], placement: Placement) -> Reading:
    logits = output[VIEW]
    view = max(range(NOT_THE_TAG), key=logits.__getitem__)
    score = 1 / sum(math.exp(min(logit - logits[view], 50)) for logit in logits)
    correction = CORRECTION_UNIT * np.array([*output[CORRECTION], 0, 0, 0]).reshape(3, 3)
    corrected = placement @ (_IDENTITY + correction) @ SYMMETRIES[view]
    return Reading(corrected, score, CORRECTION_UNIT * max(map(abs, output[CORRECTION])), view == 0)
