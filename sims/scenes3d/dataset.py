"""Yards as a YOLO dataset: views of each, with labels from the masks."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from hal.contracts.viewpoint import View
from hal.errors import InputError
from hal.files.atomic_file import replacing
from hal.files.output_folder import check_output_folder
from sims.scenes3d.parts import Scene
from sims.scenes3d.renderer import SIDE_PX, SceneRenderer
from sims.scenes3d.vehicles import CLASS_NAMES
from sims.scenes3d.yard import make_yard

VERSION = 1
"""Raise it when a seed comes to give other pictures. It names the cache."""
Split = Literal["train", "test", "sketch"]

_MANIFEST = "yards.json"
_STREAMS = {"train": 0, "test": 1, "sketch": 2}
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92)


def yard(seed: int, split: Split, number: int) -> Scene:
    """No two splits share a yard, and asking for more leaves the earlier ones as they were."""
    return make_yard(np.random.default_rng([seed, _STREAMS[split], number]))


def scene_name(number: int) -> str:
    return f"yard{number:04}"


def seed_of(folder: Path) -> int | None:
    """None for a folder that this module did not make."""
    manifest = folder / _MANIFEST
    if not manifest.is_file():
        return None
    try:
        content = json.loads(manifest.read_text(encoding="utf-8-sig"))
        version, seed = content["version"], int(content["seed"])
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{manifest}: damaged ({error!r}). Remove its folder, and make it again.") from error
    if version != VERSION:
        raise InputError(f"{manifest}: these yards are of version {version}, and this program's of {VERSION}")
    return seed


def claim_folder(folder: Path, seed: int) -> None:
    """It must be new or empty, or hold yards of the same seed."""
    found = seed_of(folder)
    if found is None:
        check_output_folder(
            folder, "*", advice="The folder holds other things than made scenes. Choose a new one."
        )
    if found not in (None, seed):
        raise InputError(f"{folder}: its scenes are of seed {found}, not {seed}. Choose another folder.")
    description = f"train: images/train\nval: images/test\nnames: {json.dumps(CLASS_NAMES)}\n"
    for name, text in (_MANIFEST, json.dumps({"version": VERSION, "seed": seed})), ("data.yaml", description):
        if not (folder / name).exists():
            _write(folder / name, text.encode())
    for split in "train", "test":
        (folder / "images" / split).mkdir(parents=True, exist_ok=True)


def is_written(folder: Path, split: Split, number: int, views: Sequence[View]) -> bool:
    return all(path.is_file() for pair in _files(folder, split, number, views) for path in pair)


def write_yard(
    folder: Path, seed: int, split: Split, number: int, views: Sequence[View], renderer: SceneRenderer
) -> None:
    renderer.show(yard(seed, split, number))
    for view, (image, labels) in zip(views, _files(folder, split, number, views), strict=True):
        lines = []
        for box in renderer.boxes(view):
            shares = np.array([box.x + 0.5, box.y + 0.5, box.width, box.height]) / SIDE_PX
            lines.append(f"{box.label} {' '.join(f'{share:.6f}' for share in shares)}\n")
        _write(labels, "".join(lines).encode())
        _write(image, cv2.imencode(".jpg", renderer.picture(view), _JPEG)[1].tobytes())


def _files(folder: Path, split: Split, number: int, views: Sequence[View]) -> list[tuple[Path, Path]]:
    stems = [f"{scene_name(number)}_{view}" for view in views]
    return [(folder / "images" / split / f"{s}.jpg", folder / "labels" / split / f"{s}.txt") for s in stems]


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)
