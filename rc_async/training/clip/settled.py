"""Things that were put down, moved or taken away during a clip, and then lay still."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from rc_async.training.clip.difference import changed, difference, relit
from sims.floor import Field

_STILL_FOR = 4
"""Samples in a row. That is about a tenth of the time in which anything moves."""


@dataclass(frozen=True)
class Patch:
    """Where the scene differs from the clip's usual one, for a while."""

    pixels: NDArray[np.intp]
    """Flat indices."""
    levels: Field


def settled_patches(
    samples: Sequence[Field], busy: NDArray[np.bool_], scene: Field, threshold: Field
) -> list[tuple[Patch, Patch]]:
    """For each sample, how the scene last lay still up to it, and how it next does from it on."""
    differs = [changed(difference(sample, scene), threshold) for sample in samples]
    stays = [difference(*pair) < 2 * threshold for pair in pairwise(samples)]
    still = np.zeros_like(busy)
    for first in range(len(samples) - _STILL_FOR + 1):
        run = slice(first, first + _STILL_FOR)
        still[run] |= np.all(stays[run][:-1], axis=0) & ~busy[run].any(0)
    # A thing's rim shimmers, so it is taken with the thing.
    things = [
        cv2.dilate(mask & here, np.ones((5, 5), np.uint8)) > 0
        for mask, here in zip(differs, still, strict=True)
    ]

    def carried(order: Iterable[int]) -> list[Patch]:
        """What is hidden, or in motion, is taken to be as it last was."""
        levels, present = scene.copy(), np.zeros(scene.shape[:2], bool)
        patches = []
        for index in order:
            seen = things[index] & ~busy[index]
            levels[seen] = relit(samples[index], scene)[seen]
            present = seen | (present & ~still[index])
            patches.append(Patch(np.flatnonzero(present), levels[present]))
        return patches

    order = range(len(samples))
    return list(zip(carried(order), carried(order[::-1])[::-1], strict=True))
