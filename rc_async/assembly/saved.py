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


def calibration_file(config: Config, identity: str = "") -> Path:
    """A vehicle's lengths are in floor units, so each calibration of the camera has its own file.

    A device with no identity is known by the address that the user gave, which several may share.
    """
    config = with_saved_camera(config)
    device = {"device": identity} if identity else config.vehicle
    vehicle = [config.sim.vehicle] if config.hw == "sim" else [device, config.tag_id]
    return saved_file("calibrations", config, [*vehicle, camera_key(config), view_key(config)])


def save_calibration(config: Config, identity: str, calibration: Calibration, description: str) -> Path:
    return write_sections(calibration_file(config, identity), description, calibration=calibration)


def saved_calibration(config: Config, identity: str) -> Calibration | None:
    """The device's own, or else its address's. The estimator allows for that being another's."""
    for path in calibration_file(config, identity), calibration_file(config):
        if path.exists():
            return read_checked(SavedCalibration, path).calibration
    return None


def with_saved_floor(config: Config) -> Config:
    """What is saved for the camera fills in what the config leaves out."""
    config = with_saved_camera(config)
    field = config.field
    if not config.floor and (config.targets_m or field.boundary_m or field.keep_out_m or field.body_radius_m):
        raise InputError(NO_METRES)
    return config
