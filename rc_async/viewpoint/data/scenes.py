"""Making the scenes, and where they are kept."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hal.contracts.viewpoint import GRID, View
from rc_async.viewpoint.data.cache import cache_folder
from rc_async.viewpoint.progress import tracked
from sims.scenes3d import dataset
from sims.scenes3d.renderer import SceneRenderer

TEST_SCENES = 40

_FIRST_SNAPSHOT = 1000


def cached_scenes(split: dataset.Split, count: int, seed: int = 0) -> Path:
    """The folder in the user's cache, with at least so many scenes."""
    folder = cache_folder() / f"yards-v{dataset.VERSION}-seed{seed}"
    make_scenes(folder, seed, {split: count})
    return folder


def make_scenes(folder: Path, seed: int, counts: Mapping[dataset.Split, int]) -> None:
    _make(folder, seed, [(split, number, GRID) for split, count in counts.items() for number in range(count)])


def make_snapshots(folder: Path, seed: int, count: int) -> None:
    """One view each of training yards that are in no dataset of whole scenes."""
    numbers = range(_FIRST_SNAPSHOT, _FIRST_SNAPSHOT + count)
    _make(folder, seed, [("train", number, [GRID[number % len(GRID)]]) for number in numbers])


def _make(folder: Path, seed: int, wanted: Sequence[tuple[dataset.Split, int, Sequence[View]]]) -> None:
    """Only those that the folder lacks."""
    dataset.claim_folder(folder, seed)
    if missing := [scene for scene in wanted if not dataset.is_written(folder, *scene)]:
        with SceneRenderer() as renderer:
            for split, number, views in tracked(missing, "Rendering scenes"):
                dataset.write_yard(folder, seed, split, number, views, renderer)
