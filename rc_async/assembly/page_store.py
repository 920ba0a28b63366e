"""What the live page keeps for later runs with the same camera: keep-out zones, and the floor."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from hal.contracts.vision import Image
from hal.errors import InputError
from rc_async.camera_calibration.saved import SavedCamera, save_camera, saved_camera
from rc_async.camera_calibration.shift import Shift
from rc_async.config.loading import checked, read_checked
from rc_async.config.polygon import Polygon
from rc_async.config.run import Config, FieldConfig
from rc_async.config.saved_files import camera_key, saved_file
from rc_async.config.section import Section
from rc_async.config.writing import write_sections

_SAME_SHAPE = 0.005


class SavedZones(Section):
    version: Literal[1]
    frame_size: tuple[PositiveInt, PositiveInt]
    keep_out: tuple[Polygon, ...] = Field(max_length=50)


def zones_file(config: Config) -> Path:
    return saved_file("zones", config, camera_key(config))


class PageStore:
    """Saved zones are added to the config's own, which stay in the config and are never copied here."""

    def __init__(self, config: Config) -> None:
        """Raises `InputError` for a damaged file."""
        self.zones_file = path = zones_file(config)
        self.saved = read_checked(SavedZones, path) if path.exists() else None
        """As it was at the start of the run."""
        self._in_config = config.field.keep_out
        self._on_disk: tuple[Polygon, ...] = ()
        self._replaced: SavedCamera | None = None
        self._shifts: list[Shift] = []

    def with_saved_zones(self, config: Config, frame_size: tuple[int, int]) -> Config:
        """Raises `InputError` if they were drawn on a picture of another shape."""
        if not self.saved:
            return config
        across, down = (new / old for new, old in zip(frame_size, self.saved.frame_size, strict=True))
        if abs(across / down - 1) > _SAME_SHAPE:
            sizes = "drawn at {}×{}, and the picture is {}×{}".format(*self.saved.frame_size, *frame_size)
            raise InputError(
                f"The saved keep-out zones were {sizes}. Go back to that size, or delete {self.zones_file}"
            )
        # Whole numbers are pixel centres, so what stays fixed is the corner at (-0.5, -0.5).
        zones = (
            tuple((x * across + (across - 1) / 2, y * down + (down - 1) / 2) for x, y in zone)
            for zone in self.saved.keep_out
        )
        self._on_disk = tuple(zone for zone in zones if zone not in self._in_config)
        values = {**dict(config.field), "keep_out": (*self._in_config, *self._on_disk)}
        field = checked(FieldConfig, values, f"[field], with the zones in {self.zones_file}")
        return config.model_copy(update={"field": field})

    def follow(self, shift: Shift) -> None:
        """The camera has shifted, and the run's zones with it."""
        self._shifts.append(shift)
        self._in_config = tuple(map(shift.moved, self._in_config))
        self._on_disk = tuple(map(shift.moved, self._on_disk))

    def has_unsaved_zones(self, config: Config) -> bool:
        return self._drawn(config) != self._on_disk

    def save_zones(self, config: Config, frame_size: tuple[int, int]) -> None:
        self._write_zones(self._drawn(config), frame_size)

    def save_floor(self, config: Config, image: Image | None) -> None:
        self._replaced = saved_camera(config)
        save_camera(config, image)
        if self._shifts and config.floor:
            self._shifts.clear()
            self._write_zones(self._on_disk, config.floor.frame_size)

    def restore_floor(self, config: Config) -> None:
        if replaced := self._replaced:
            save_camera(config.model_copy(update={"floor": replaced.floor, "lens": replaced.lens}))

    def _write_zones(self, zones: tuple[Polygon, ...], frame_size: tuple[int, int]) -> None:
        """In the pixels of the floor's reference image, from which each run measures the camera's shift."""
        unshifted = zones
        for shift in reversed(self._shifts):
            unshifted = tuple(map(shift.moved_back, unshifted))
        if zones:
            write_sections(self.zones_file, frame_size=frame_size, keep_out=unshifted)
        else:
            self.zones_file.unlink(missing_ok=True)
        self._on_disk = zones

    def _drawn(self, config: Config) -> tuple[Polygon, ...]:
        return tuple(zone for zone in config.field.keep_out if zone not in self._in_config)
