"""Photos to lay the training scenes on."""

import math
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from hal.errors import InputError
from hal.video.footage import read_image, select_images
from sims.scenes.markers import Grey

_MOST_PHOTOS = 1000
_LONGEST_SIDE_PX = 1024


def load_backgrounds(folders: Iterable[Path]) -> list[Grey]:
    """Of very many photos, an even sample."""
    files: list[Path] = []
    for folder in folders:
        found = select_images(path for path in folder.rglob("*") if path.is_file())
        if not found:
            raise InputError(f"{folder}: no folder with photos in it")
        files += found
    return [_load(file) for file in files[:: max(1, math.ceil(len(files) / _MOST_PHOTOS))]]


def _load(file: Path) -> Grey:
    grey = cv2.cvtColor(read_image(file), cv2.COLOR_BGR2GRAY)
    scale = min(1, _LONGEST_SIDE_PX / max(grey.shape))
    return np.asarray(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
