"""A dataset's photos, sorted into scenes. Each is named for its place in the grid."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hal.contracts.viewpoint import GRID, View
from hal.errors import InputError
from rc_async.training.datasets.dataset import Photo, read_dataset

_NAME = re.compile(r"(?P<scene>.*?)(?P<view>yaw\d+_pitch\d+_dist\d+)")
_TEST_FOLDERS = {"test", "val", "valid", "validation"}


@dataclass(frozen=True)
class ScenePhotos:
    folder: Path
    class_names: tuple[str, ...]
    scenes: Sequence[Sequence[Photo]]
    """In name order, and each scene's photos in the order of `GRID`."""


def read_scenes(folder: Path, split: Literal["train", "test"], most: int | None = None) -> ScenePhotos:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of scenes")
    dataset = read_dataset(folder)
    scenes: dict[Path, dict[View, Photo]] = defaultdict(dict)
    for photo in (*dataset.training, *dataset.held_out):
        within = Path(os.path.relpath(photo.path.parent, folder)).parts
        if (split == "test") == any(part.casefold() in _TEST_FOLDERS for part in within):
            scene, view = _place(photo.path)
            if (other := scenes[scene].setdefault(view, photo)) is not photo:
                raise InputError(f"{photo.path} and {other.path} are of the same scene and place. Keep one.")
    if not scenes:
        raise InputError(
            f"{folder}: it has no {split} scenes. They belong in images/{split} and labels/{split}."
        )
    chosen = sorted(scenes)[:most]
    for scene in chosen:
        if missing := [view for view in GRID if view not in scenes[scene]]:
            raise InputError(
                f"{scene}: it lacks {len(missing)} of its {len(GRID)} photos, such as {missing[0]}"
            )
    return ScenePhotos(folder, dataset.class_names, [[scenes[s][view] for view in GRID] for s in chosen])


def _place(path: Path) -> tuple[Path, View]:
    """A scene's photos share a folder, and the start of their names."""
    name = _NAME.match(path.stem.casefold())
    if name is None:
        raise InputError(f"{path}: its name does not give its place in the grid, as in lot1_{GRID[20]}.jpg")
    try:
        return path.parent / f"{name['scene']}*", View.parse(name["view"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
