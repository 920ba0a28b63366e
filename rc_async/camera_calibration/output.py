"""Where a calibration of the camera goes: to that camera's default, or to a config file."""

from pathlib import Path
from typing import Literal

from hal.contracts.vision import Image
from hal.files.new_file import check_new
from rc_async.camera_calibration.saved import save_camera, saved_camera, with_saved_camera, write_camera
from rc_async.config.run import Config

Part = Literal["floor", "lens"]


class Destination:
    def __init__(self, part: Part, config: Config, out: Path | None, *, knows_camera: bool) -> None:
        """Photos or points of an unnamed camera go to a file, lest they be applied to another."""
        self._part, self._given = part, config
        self._out = out or (None if knows_camera else Path(f"{part}.toml"))
        if self._out:
            check_new(self._out, ".toml")
        self.config = with_saved_camera(config) if knows_camera else config

    def save(self, calibrated: Config, image: Image | None = None) -> str:
        if self._out:
            write_camera(self._out, calibrated, image)
            return f"Wrote {self._out}. Use it with --config, or copy its sections into your own config."
        path = _replace(self._part, self._given, getattr(calibrated, self._part), image)
        said = f"Runs with {_camera(self._given)} will use it. It is saved in {path}"
        if getattr(self._given, self._part):
            said += f"\nYour config's [{self._part}] section still overrides it."
        return said


def forget(part: Part, config: Config) -> str:
    if not getattr(saved_camera(config), part):
        return f"No {part} calibration is saved for {_camera(config)}."
    _replace(part, config, None)
    return f"The {part} calibration of {_camera(config)} is forgotten."


def _replace(part: Part, config: Config, section: object, image: Image | None = None) -> Path:
    saved = saved_camera(config)
    return save_camera(
        config.model_copy(update={"floor": saved.floor, "lens": saved.lens, part: section}), image
    )


def _camera(config: Config) -> str:
    if config.hw == "sim":
        return "the simulated camera"
    return "this camera" if config.camera or config.positions else "the first camera"
