"""The first stage: `learn`'s box detector, with photos and settings that suit the yards."""

from pathlib import Path

from rc_async.training.boxes.train import Recipe, train_on_dataset
from rc_async.training.datasets.dataset import Dataset, read_dataset
from rc_async.viewpoint.data.scenes import make_snapshots

DETECTOR_RECIPE = Recipe(
    steps=12_000,
    size_px=640,
    crop_px=192,
    batch=12,
    variety=0.3,
    widths=(24, 48, 64, 72),
    close_up_steps=32_000,
)


def train_detector(snapshots: Path, count: int, recipe: Recipe, out: Path, checkpoints: Path) -> None:
    """On one view each of many yards. From all views of a few, it learns their vehicles by heart."""
    make_snapshots(snapshots, 0, count)
    dataset = read_dataset(snapshots)
    photos = [*dataset.training, *dataset.held_out]
    train_on_dataset(Dataset(dataset.class_names, photos, held_out=[]), out, recipe, checkpoints)
