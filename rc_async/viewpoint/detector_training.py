"""The first stage: `learn`'s box detector, with settings that suit the yards."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rc_async.training.boxes.train import Recipe, train_on_dataset
from rc_async.training.datasets.dataset import Dataset
from rc_async.viewpoint.photos import ScenePhotos

_RECIPE = Recipe(size_px=640, crop_px=192, batch=12, variety=0.3, widths=(24, 48, 64, 72))
_MOST_PHOTOS = 5000


def train_detector(
    training: ScenePhotos, out: Path, steps: int, close_up_steps: int, checkpoints: Path
) -> None:
    """Some views of many scenes teach more than all views of a few."""
    photos = [photo for scene in training.scenes for photo in scene]
    chosen = np.random.default_rng(0).permutation(len(photos))[:_MOST_PHOTOS]
    dataset = Dataset(training.class_names, [photos[index] for index in sorted(chosen)], held_out=[])
    train_on_dataset(dataset, out, replace(_RECIPE, steps=steps, close_up_steps=close_up_steps), checkpoints)
