"""OpenCV's marker detector: the baseline, and the way to follow tags other than 0."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hal.contracts.vision import Detection, Image
from hal.detectors.tag_marker import check_tag_id, tag_dictionary

_UNIT_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], np.float32)


class ArucoDetector:
    """Searches every frame whole. Of several copies of the tag it keeps to the nearest to the last."""

    def __init__(self, tag_id: int = 0) -> None:
        check_tag_id(tag_id)
        self._tag_id = tag_id
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector = cv2.aruco.ArucoDetector(tag_dictionary(), parameters)
        self._last: Detection | None = None

    def detect(self, image: Image) -> Detection | None:
        quads, ids, _ = self._detector.detectMarkers(image)
        found = [
            _from_corners(np.reshape(quad, (4, 2)))
            for quad, tag_id in zip(quads, np.ravel(ids) if len(quads) else (), strict=True)
            if tag_id == self._tag_id
        ]
        if not found:
            return None
        self._last = min(found, key=self._unlikeliness)
        return self._last

    def forget(self) -> None:
        self._last = None

    def _unlikeliness(self, tag: Detection) -> float:
        if self._last is None:
            return -tag.width
        return math.hypot(tag.x - self._last.x, tag.y - self._last.y)


def _from_corners(corners: NDArray[np.float32]) -> Detection:
    # Under perspective the centre is where the diagonals cross, not the mean of the corners.
    to_image = cv2.getPerspectiveTransform(_UNIT_CORNERS, corners)
    centre, top = cv2.perspectiveTransform(np.array([[[0, 0], [0, -0.5]]]), to_image)[0].tolist()
    side_px = math.sqrt(cv2.contourArea(corners))
    heading_rad = math.atan2(top[1] - centre[1], top[0] - centre[0])
    return Detection(centre[0], centre[1], side_px, side_px, 1.0, heading_rad)
