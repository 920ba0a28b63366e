"""Each vehicle's calibration under each camera, kept between runs."""

from pathlib import Path
from typing import Literal

from hal.errors import InputError
from rc_async.camera_calibration.saved import with_saved_camera
from rc_async.config.calibration import Calibration
from rc_async.config.loading import read_checked
from rc_async.config.run import Config
from rc_async.config.saved_files import camera_key, saved_file, view_key
from rc_async.config.section import Section
from rc_async.config.writing import write_sections
from rc_async.geometry.floor import NO_METRES


class SavedCalibration(Section):
    version: Literal[1]
    calibration: Calibration


def calibration_file(config: Config) -> Path:
    """A vehicle's lengths are in floor units, so each calibration of the camera has its own file."""
    config = with_saved_camera(config)
    vehicle = [config.sim.vehicle] if config.hw == "sim" else [config.vehicle, config.tag_id]
    return saved_file("calibrations", config, [*vehicle, camera_key(config), view_key(config)])


def save_calibration(config: Config, calibration: Calibration) -> Path:
    return write_sections(calibration_file(config), calibration=calibration)


def with_saved_calibration(config: Config) -> Config:
    """What is saved for these devices fills in what the config leaves out."""
    config = with_saved_camera(config)
    field = config.field
    if not config.floor and (config.targets_m or field.boundary_m or field.keep_out_m or field.body_radius_m):
        raise InputError(NO_METRES)
    path = calibration_file(config)
    if config.calibration or not path.exists():
        return config
    return config.model_copy(update={"calibration": read_checked(SavedCalibration, path).calibration})
