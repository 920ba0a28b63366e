"""What the reader learns from: badly placed crops of markers, and of whatever fools it."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from hal.detectors.tag_marker import CELLS_PER_SIDE, SYMMETRIES, symmetries
from hal.detectors.tag_reader import (
    CODE,
    CORRECTION,
    CORRECTION_UNIT,
    NOT_THE_TAG,
    VIEW,
    Placement,
    straighten,
)
from rc_async.training.fit import Batch
from rc_async.training.tag.mistakes import hardest_mistakes
from rc_async.training.tag.pool import Pool
from sims.scenes.markers import Grey, Marker, Patterns
from sims.scenes.scene import Scene, SceneMaker

_BATCH = 192
_MISTAKES_PER_BATCH = 42
_NO_CODES = np.full((len(SYMMETRIES), CODE.stop - CODE.start), -1, np.float32)
_NO_VIEWS = np.full(len(SYMMETRIES), NOT_THE_TAG)


class _Subject(NamedTuple):
    image: Grey
    placement: Placement
    shape_weight: float = 0.0
    views: NDArray[np.int64] = _NO_VIEWS
    """The right answer under each symmetry, as are the `codes`."""
    codes: NDArray[np.float32] = _NO_CODES
    likeliest: int = 0
    """The symmetry under which it looks most like the upright tag."""


class ReaderSamples:
    def __init__(
        self,
        rng: np.random.Generator,
        scenes: SceneMaker,
        patterns: Patterns,
        search: nn.Module,
        reader: nn.Module,
    ) -> None:
        self._rng = rng
        self._scenes = scenes
        self._patterns = patterns
        self._search = search
        self._reader = reader
        self._newest: deque[Scene] = deque(maxlen=8)
        self._markers = Pool(rng, self._new_markers, uses=12)
        self._mistakes = Pool(rng, self._new_mistakes, uses=7)

    def __call__(self, step: int) -> Batch:
        subjects = self._markers.draw(_BATCH - _MISTAKES_PER_BATCH) + self._mistakes.draw(_MISTAKES_PER_BATCH)
        # A first look is rough and at any symmetry. Later ones are close, and upright.
        first_look = self._rng.random(_BATCH) < 0.45
        roughness = np.where(first_look, self._rng.uniform(0.3, 1.15, _BATCH), self._rng.random(_BATCH) ** 3)
        any_way = self._rng.integers(len(SYMMETRIES), size=_BATCH)
        ways = np.where(first_look, any_way, [subject.likeliest for subject in subjects])
        errors = _placement_errors(self._rng, roughness + 0.03)
        frames = np.array([subject.placement for subject in subjects]) @ np.linalg.inv(
            errors @ SYMMETRIES[ways]
        )
        crops = [straighten(subject.image, frame) for subject, frame in zip(subjects, frames, strict=True)]
        return (
            torch.from_numpy(np.stack(crops))[:, None],
            torch.from_numpy((errors - np.eye(3))[:, :2].reshape(-1, 6) / CORRECTION_UNIT).float(),
            torch.tensor([subject.shape_weight for subject in subjects]),
            torch.from_numpy(
                np.array([subject.views[way] for subject, way in zip(subjects, ways, strict=True)])
            ),
            torch.from_numpy(
                np.array([subject.codes[way] for subject, way in zip(subjects, ways, strict=True)])
            ),
        )

    def _new_markers(self) -> Iterator[_Subject]:
        scene = self._scenes.make(most_markers=10)
        self._newest.append(scene)
        return (self._marker_subject(scene.image, marker) for marker in scene.markers)

    def _marker_subject(self, image: Grey, marker: Marker) -> _Subject:
        if len(marker.cells) != CELLS_PER_SIDE or marker.cells[0, 0]:
            return _Subject(image, marker.placement, 0.0 if marker.cells[0, 0] else 0.1)
        looks = symmetries(marker.cells)
        wrong_cells = (looks != self._patterns.tag).sum(axis=(1, 2))
        matches = (looks[:, None] == self._patterns.tag_views).all(axis=(2, 3))
        views = np.where(matches.any(axis=1), matches.argmax(axis=1), NOT_THE_TAG)
        codes = looks[:, 1:-1, 1:-1].reshape(len(looks), -1).astype(np.float32)
        return _Subject(
            image, marker.placement, 1.0 if matches.any() else 0.3, views, codes, int(wrong_cells.argmin())
        )

    def _new_mistakes(self) -> Iterator[_Subject]:
        backdrops = [Scene(self._scenes.backdrop(), []) for _ in range(40)]
        for image, placement in hardest_mistakes([*backdrops, *self._newest], self._search, self._reader):
            yield _Subject(image, placement)


def _placement_errors(rng: np.random.Generator, roughness: NDArray[np.float64]) -> NDArray[np.float64]:
    right, down, turn, growth, stretch, shear = (
        rng.standard_normal((6, len(roughness))).clip(-2.3, 2.3) * roughness
    )
    # The search often takes the card or the chassis for the marker, which then looks too small.
    size = np.exp(np.where(growth < 0, 0.22, 0.13) * growth)
    cos, sin = size * (np.cos(0.27 * turn), np.sin(0.27 * turn))
    zero, one = np.zeros_like(cos), np.ones_like(cos)
    moved = np.array([[cos, -sin, 0.13 * right], [sin, cos, 0.13 * down], [zero, zero, one]])
    skewed = np.array(
        [
            [1 + 0.11 * stretch, 0.11 * shear, zero],
            [0.11 * shear, 1 - 0.11 * stretch, zero],
            [zero, zero, one],
        ]
    )
    return np.asarray(moved.transpose(2, 0, 1) @ skewed.transpose(2, 0, 1))


def reader_loss(
    output: Tensor, correction: Tensor, weight: Tensor, view: Tensor, code: Tensor
) -> dict[str, Tensor]:
    # The logarithm keeps pressing on errors that are already small, and lets hopeless crops go.
    misses = (((output[:, CORRECTION] - correction) / 0.06) ** 2 + 0.05).sqrt().log1p()
    known = code >= 0
    return {
        "shape": (misses @ output.new_tensor([1, 1, 3, 1, 1, 3]) * weight).mean() / 7,
        "view": 3 * cross_entropy(output[:, VIEW], view),
        "code": 2 * binary_cross_entropy_with_logits(output[:, CODE], code.clamp(min=0), known.float()),
    }
