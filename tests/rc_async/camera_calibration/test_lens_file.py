import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml

from rc_async.cli.app import run
from rc_async.config.loading import load_config

MATRIX = [610.0, 0.0, 330.5, 0.0, 605.0, 241.5, 0.0, 0.0, 1.0]
FOUR, FIVE = [-0.2, 0.05, 1e-05, 0.001], [-0.2, 0.05, 1e-05, 0.001, 0.01]
EIGHT = [0.5, -2.6, 0.0007, -0.0003, 1.5, 0.4, -2.4, 1.4]
SIZE = {"image_width": 640, "image_height": 480}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_opencv(name, distortion=FIVE, **others):
    storage = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    for key, value in others.items():
        storage.write(key, value)
    storage.write("camera_matrix", np.reshape(MATRIX, (3, 3)))
    storage.write("distortion_coefficients", np.array([distortion]))
    storage.release()
    return name


def as_ros(model, distortion, matrix=MATRIX):
    return SIZE | {
        "camera_name": "narrow_stereo",
        "camera_matrix": {"rows": 3, "cols": 3, "data": matrix},
        "distortion_model": model,
        "distortion_coefficients": {"rows": 1, "cols": len(distortion), "data": distortion},
        "projection_matrix": {"rows": 3, "cols": 4, "data": [500.0] * 12},
    }


def imported(*arguments):
    assert run(["calibrate-lens", *arguments]) == 0
    lens = load_config("lens.toml").lens
    assert (lens.frame_size, lens.focal_px, lens.centre_px) == ((640, 480), (610, 605), (330.5, 241.5))
    return lens.model, list(lens.distortion)


@pytest.mark.parametrize("name", ["a.yml", "a.YAML", "a.xml", "a.json"])
@pytest.mark.parametrize(
    ("distortion", "flags", "lens"),
    [
        (FIVE, {}, ("pinhole", FIVE)),
        (EIGHT + [0] * 6, {}, ("pinhole", EIGHT)),
        (FOUR, {"fisheye_model": 1}, ("fisheye", FOUR)),
    ],
)
def test_files_that_opencv_writes(name, distortion, flags, lens):
    assert imported(by_opencv(name, distortion, **SIZE, **flags)) == lens


@pytest.mark.parametrize("header", ["%YAML:1.0\n---\n", "%YAML:1.0\n", "\ufeff%YAML 1.2\r\n---\r\n"])
def test_the_header_of_any_opencv(header):
    body = Path(by_opencv("a.yml", **SIZE)).read_text().partition("---\n")[2]
    Path("a.yml").write_text(header + body, encoding="utf-8")
    assert imported("a.yml") == ("pinhole", FIVE)


@pytest.mark.parametrize(
    ("document", "lens"),
    [
        (as_ros("plumb_bob", FIVE), ("pinhole", FIVE)),
        (as_ros("rational_polynomial", EIGHT), ("pinhole", EIGHT)),
        (as_ros("equidistant", [*FOUR, 0]), ("fisheye", FOUR)),
        (
            {"width": 640, "height": 480, "distortion_model": "plumb_bob", "d": FOUR, "k": MATRIX},
            ("pinhole", [*FOUR, 0]),
        ),
        (
            {
                "cam0": {
                    "intrinsics": [610, 605, 330.5, 241.5],
                    "distortion_model": "equidistant",
                    "distortion_coeffs": FOUR,
                    "resolution": [640, 480],
                }
            },
            ("fisheye", FOUR),
        ),
    ],
)
def test_files_of_ros_and_kalibr(document, lens):
    Path("a.yaml").write_text(yaml.safe_dump(document) + "---\n")
    assert imported("a.yaml") == lens


def test_what_a_file_leaves_out_is_asked_for(capsys):
    Path("a.json").write_text(json.dumps({"mtx": np.reshape(MATRIX, (3, 3)).tolist(), "dist": [FOUR]}))
    for arguments, wanted in (["--size", "640x480"], "--lens-model"), (["--lens-model", "fisheye"], "--size"):
        assert run(["calibrate-lens", "a.json", *arguments]) == 2
        assert wanted in capsys.readouterr().err
    assert imported("a.json", "--size", "640x480", "--lens-model", "fisheye") == ("fisheye", FOUR)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (None, "no camera_matrix"),
        (as_ros("plumb_bob", FIVE, [0] * 9), "not been calibrated"),
        (as_ros("plumb_bob", FIVE, [610, 0, 0, 0, 605, 0, 330, 241, 1]), "is not [fx"),
        (as_ros("plumb_bob", FIVE, [610, 9, *MATRIX[2:]]), "skew"),
        (as_ros("plumb_bob", ["a"] * 5), "not made of numbers"),
        (as_ros("rational_polynomial", [*EIGHT, 0.1, 0, 0, 0]), "12 distortion coefficients"),
        (as_ros("double_sphere", FOUR), "double_sphere"),
        ({"left": as_ros("plumb_bob", FIVE), "right": as_ros("plumb_bob", FIVE)}, "2 cameras"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(document, cause, capsys):
    Path("a.yaml").write_text(yaml.safe_dump(document))
    assert run(["calibrate-lens", "a.yaml"]) == 2
    assert cause in capsys.readouterr().err and not Path("lens.toml").exists()
