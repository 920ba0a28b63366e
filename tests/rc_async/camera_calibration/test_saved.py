import tomllib

import numpy as np
import pytest

from rc_async.assembly.saved import calibration_file
from rc_async.camera_calibration.saved import camera_file, save_camera, saved_camera
from rc_async.config.loading import load_config
from rc_async.config.writing import toml_text

VERSION_1 = """version = 1

[floor]
frame_size = [640, 480]
points_px = [[200.0, 100.0], [440.0, 100.0], [560.0, 400.0], [80.0, 400.0]]
points_m = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.2], [0.0, 1.2]]
tag_height_m = 0.0

[lens]
frame_size = [640, 480]
focal_px = [600.0, 600.0]
centre_px = [319.5, 239.5]
distortion = [-0.2, 0.05, 0.0, 0.0, 0.0]
"""
URL = "http://me:pw@cam/video?channel=2&pwd=x&p=y"


@pytest.mark.parametrize(
    ("devices", "camera_name", "vehicle_name"),
    [
        ({}, "sim-99a48c33a7fe", "sim-1afbc8c75e1e"),
        ({"hw": "real"}, "real-98089e6d36f7", "real-f4a584dccb82"),
        ({"hw": "real", "camera": "/dev/video2"}, "real-cc11310c456c", "real-47a03c502e72"),
        ({"hw": "real", "camera": URL}, "real-123fbaf04091", "real-56cd034c152f"),
        ({"hw": "real", "positions": "tcp://pi:5555"}, "real-dbb4c473b7b8", "real-bb9dab7675c0"),
    ],
)
def test_files_saved_by_the_first_release_are_found(devices, camera_name, vehicle_name):
    config = load_config(**devices)
    camera_file(config).parent.mkdir(parents=True)
    camera_file(config).with_stem(camera_name).write_text(VERSION_1)
    assert saved_camera(config).lens.distortion == (-0.2, 0.05, 0, 0, 0)
    assert calibration_file(config).stem == vehicle_name


def test_only_the_present_and_the_previous_floor_keep_their_images():
    config = load_config(**tomllib.loads(VERSION_1))
    vehicle_file, images = calibration_file(config), []
    for level in 50, 100, 150:
        folder = save_camera(config, np.full((480, 640, 3), level, np.uint8)).parent
        images.append(saved_camera(config).floor.reference_image)
    assert set(folder.glob("*.jpg")) == set(images[1:])
    assert calibration_file(load_config()) == vehicle_file


def test_any_text_is_written_as_valid_toml():
    values = {"name": 'a "b" \\ \x7f 🚗', "table": {"points": [[1e-07, 2.0]]}}
    assert tomllib.loads(toml_text(values | {"absent": None})) == values
