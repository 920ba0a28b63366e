"""The tag detector: search the whole frame until the tag is found, then follow it in a small crop."""

import math
from typing import NamedTuple

import cv2

from hal.contracts.inference import Runtime
from hal.contracts.vision import Detection, Image
from hal.detectors import tag_reader, tag_search
from hal.detectors.change_detector import ChangeDetector
from hal.detectors.tag_reader import Placement, Reading, read, side_px
from hal.runtimes.model_folder import ModelFolder

_SCORE_TO_FIND = 0.99
_SCORE_TO_KEEP = 0.8
_SCORE_TO_END_SEARCH = 0.999
_SCORE_TO_LOOK_AGAIN = 0.02
_MOST_LOOKS = 5
_SETTLED_SIDES = 0.04
_SETTLED_PX = 4
_SMALLEST_SIDE_PX = 9
_MOST_CANDIDATES_PER_LEVEL = 400
_FRAMES_OF_LOYALTY = 45
"""For this long after the tag is hidden, a copy that lay elsewhere all along is not taken for it."""


class _Seen(NamedTuple):
    image: Image
    placement: Placement


class TagDetector:
    """Of several copies of the tag, it keeps to the one that it follows."""

    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self._search = model.load("search", runtime, tag_search.SIGNATURE)
        self._reader = model.load("reader", runtime, tag_reader.SIGNATURE)
        self.forget()

    def forget(self) -> None:
        self._last: _Seen | None = None
        self._expected: Placement | None = None
        self._frames_missed = 0
        self._changes = ChangeDetector()

    def detect(self, image: Image) -> Detection | None:
        reading = self._follow(image) or self._find(image)
        if reading is None:
            self._expected = None
            self._frames_missed += 1
            return None
        self._expected = reading.placement
        if self._last and not self._frames_missed and self._sides_from_last(reading) < 2:
            # It is expected to move and turn again as it just has.
            self._expected = reading.placement @ cv2.invert(self._last.placement)[1] @ reading.placement
        self._last, self._frames_missed = _Seen(image, reading.placement), 0
        (_, down_x, x), (_, down_y, y), _ = reading.placement.tolist()
        side = side_px(reading.placement)
        return Detection(x, y, side, side, reading.score, math.atan2(-down_y, -down_x))

    def _follow(self, image: Image) -> Reading | None:
        if self._expected is None:
            return None
        # One look leaves a few percent of its correction as error, so a small tag needs no second.
        settled_sides = min(max(_SETTLED_SIDES, _SETTLED_PX / max(side_px(self._expected), 1)), 0.1)
        return self._settle(image, self._expected, _SCORE_TO_KEEP, settled_sides)

    def _find(self, image: Image) -> Reading | None:
        if self._last and (again := self._settle(image, self._last.placement, _SCORE_TO_FIND)):
            return again
        found: list[Reading] = []
        for candidates in tag_search.search(self._search, image, self._changes):
            for candidate in candidates[:_MOST_CANDIDATES_PER_LEVEL]:
                tries = (self._settle(image, guess, _SCORE_TO_FIND) for guess in candidate.guesses())
                reading = next(filter(None, tries), None)
                if reading is None:
                    continue
                self._changes = ChangeDetector()  # It may only pass over parts that held no tag.
                if self._is_a_bystander(reading):
                    continue
                if reading.score >= _SCORE_TO_END_SEARCH and self._sides_from_last(reading) < 1:
                    return reading
                found.append(reading)
        return min(found, key=lambda reading: (self._sides_from_last(reading), -reading.score), default=None)

    def _is_a_bystander(self, reading: Reading) -> bool:
        """Whether the last picture of the tag showed this one as well."""
        if not self._last or self._frames_missed >= _FRAMES_OF_LOYALTY or self._sides_from_last(reading) < 1:
            return False
        placements = (reading.placement, self._last.placement)
        return all(self._settle(self._last.image, placement, _SCORE_TO_KEEP) for placement in placements)

    def _sides_from_last(self, reading: Reading) -> float:
        if self._last is None:
            return 0.0
        return math.dist(reading.placement[:2, 2], self._last.placement[:2, 2]) / side_px(reading.placement)

    def _settle(
        self, image: Image, placement: Placement, min_score: float, settled_sides: float = _SETTLED_SIDES
    ) -> Reading | None:
        """Read, straighten the crop by what was read, and read again, until little is left to correct."""
        for _ in range(_MOST_LOOKS):
            reading = read(self._reader, image, placement)
            placement = reading.placement
            if reading.upright and reading.correction < settled_sides:
                return reading if reading.score >= min_score and _is_in_view(placement, image) else None
            if reading.score < _SCORE_TO_LOOK_AGAIN:
                break
        return None


def _is_in_view(placement: Placement, image: Image) -> bool:
    x, y = placement[:2, 2].tolist()
    return 0 <= x < image.shape[1] and 0 <= y < image.shape[0] and side_px(placement) >= _SMALLEST_SIDE_PX
