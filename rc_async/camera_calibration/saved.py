"""Each camera's floor and lens, kept between runs."""

import hashlib
from pathlib import Path
from typing import Literal

from hal.contracts.vision import Image
from hal.files.atomic_file import replacing
from rc_async.config.floor import FloorConfig, LensConfig
from rc_async.config.loading import read_checked
from rc_async.config.run import Config
from rc_async.config.saved_files import camera_key, saved_file
from rc_async.config.section import Section
from rc_async.config.writing import write_sections
from rc_async.pictures.jpeg import encode_jpeg

_JPEG_QUALITY = 95


class SavedCamera(Section):
    version: Literal[1]
    floor: FloorConfig | None = None
    lens: LensConfig | None = None


def camera_file(config: Config) -> Path:
    return saved_file("cameras", config, camera_key(config))


def saved_camera(config: Config) -> SavedCamera:
    path = camera_file(config)
    return read_checked(SavedCamera, path) if path.exists() else SavedCamera(version=1)


def with_saved_camera(config: Config) -> Config:
    saved = saved_camera(config)
    return config.model_copy(update={"floor": config.floor or saved.floor, "lens": config.lens or saved.lens})


def save_camera(config: Config, image: Image | None = None) -> Path:
    """Make the config's floor and lens its camera's default. What they replace is kept beside them.

    Give a new floor the `image` that it was measured in, so that later runs can tell if the camera has moved.
    """
    path = camera_file(config)
    previous = path.read_bytes() if path.exists() else b""
    if previous:
        with replacing(path.with_suffix(".previous.toml")) as staged:
            staged.write_bytes(previous)
    write_camera(path, config, image)
    in_use = previous + path.read_bytes()
    for reference in path.parent.glob(f"{path.stem}-view-*.jpg"):
        if reference.name.encode() not in in_use:
            reference.unlink()
    return path


def write_camera(path: Path, config: Config, image: Image | None = None) -> Path:
    """The floor's reference image goes beside the file, so that the two can be moved together."""
    floor = config.floor and config.floor.model_dump(exclude_none=True)
    if floor and (jpeg := _reference_jpeg(config.floor, image)):
        floor["reference_image"] = name = f"{path.stem}-view-{hashlib.sha256(jpeg).hexdigest()[:8]}.jpg"
        with replacing(path.with_name(name)) as staged:
            staged.write_bytes(jpeg)
    return write_sections(path, floor=floor, lens=config.lens)


def _reference_jpeg(floor: FloorConfig | None, image: Image | None) -> bytes | None:
    if image is not None:
        return encode_jpeg(image, _JPEG_QUALITY)
    reference = floor and floor.reference_image
    return reference.read_bytes() if reference and reference.is_file() else None
