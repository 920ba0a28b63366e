import asyncio
import math
import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from rc_async.assembly.saved import calibration_file
from rc_async.assembly.simulated_sheet import simulated_views
from rc_async.camera_calibration.chessboard import Board, find_corners
from rc_async.camera_calibration.saved import camera_file, with_saved_camera
from rc_async.cli.app import run
from rc_async.config.loading import load_config
from rc_async.config.run import Config, SimConfig
from rc_async.geometry.mapping import floor_for
from sims.pose import Pose
from sims.serve.mjpeg import MjpegServer
from sims.view import View

POINTS = [f"--point={pair}" for pair in ("100,100=-1,0", "500,100=1m,0m", "500,400=1,1.5", "100,400=-1,1.5")]
BY_POINTS = ["calibrate-floor", *POINTS, "--size", "640x480"]
DRIVE = ["--config", "tilted.toml", "--fast", "--no-ui"]
UNITS_PER_M = 640 / 1.7


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tilted.toml").write_text("[sim]\ntilt_deg = 45\n")


def test_the_printed_sheet_is_found_at_true_size():
    assert run(["calibrate-floor", "--write-sheet", "sheet.png"]) == 0
    image = cv2.imread("sheet.png")
    found_m = (find_corners(image, Board()) - np.array(image.shape[1::-1]) / 2) / 300 * 0.0254
    assert np.abs(found_m - Board().corners_m).max() < 0.0002
    assert run(["calibrate-floor", "--write-sheet", "sheet.png"]) == 2


def test_a_tilted_simulation_is_calibrated_and_then_driven_in_metres(capsys):
    assert run([*DRIVE, "--target", "0.4m,-0.3m"]) == 2
    assert "calibrate-floor" in capsys.readouterr().err
    assert run(["calibrate-floor", "--config", "tilted.toml", "--picture", "check.png"]) == 0
    assert cv2.imread("check.png").shape == (480, 640, 3)
    assert with_saved_camera(Config()).floor is None

    assert run([*DRIVE, "--target", "-0.2m,-0.3m"]) == 0
    shown = View(tilt_deg=45).show(Pose(319.5 - 0.2 * UNITS_PER_M, 239.5 - 0.3 * UNITS_PER_M, 0))
    target = re.search(r"Target \((.+), (.+)\): reached", capsys.readouterr().out).groups()
    assert math.dist(map(float, target), shown[:2]) < 1

    assert run([*DRIVE, "--target", "3m,0m"]) == 2
    assert "(3 m, 0 m) is outside the field" in capsys.readouterr().err
    assert run([*DRIVE, "--target", "0m,0m", "--target", "300,200"]) == 2


def test_points_of_an_unnamed_camera_go_to_a_file_that_is_never_overwritten(capsys):
    assert run(BY_POINTS) == 0
    floor = floor_for(load_config("floor.toml"), (640, 480))
    assert floor.to_metres(floor.from_image((300, 250))) == pytest.approx((0, 0.75))
    assert not any(camera_file(Config(hw=hw)).exists() for hw in ("sim", "real"))
    assert run(BY_POINTS) == 2
    assert "floor.toml: it exists already" in capsys.readouterr().err


def test_a_named_camera_keeps_its_floor_until_told_to_forget():
    named, config = ["--hw", "real", "--camera", "2"], Config(hw="real", camera="/dev/video2")
    uncalibrated_vehicle = calibration_file(config)
    assert run([*BY_POINTS, *named]) == 0
    assert with_saved_camera(config).floor.points_m[0] == (-1, 0)
    assert with_saved_camera(Config(hw="real")).floor is None
    assert calibration_file(config) != uncalibrated_vehicle

    assert run(["calibrate-floor", "--forget", *named]) == 0
    assert with_saved_camera(config).floor is None
    assert load_config(camera_file(config).with_suffix(".previous.toml")).floor


def test_a_run_at_another_shape_is_refused_before_any_motion(capsys):
    assert run(["calibrate-floor", *POINTS, "--size", "1280x720"]) == 0
    assert run(["--config", "floor.toml", "--fast", "--no-ui", "--target", "300,200"]) == 2
    assert "calibrated at 1280×720, and the picture is 640×480" in capsys.readouterr().err


def test_a_saved_camera_of_a_later_version_is_refused(capsys):
    camera_file(Config()).parent.mkdir(parents=True)
    camera_file(Config()).write_text("version = 2\n")
    assert run(["--fast", "--no-ui"]) == 2
    assert f"{camera_file(Config())}: version" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["calibrate-floor", *POINTS], "--size"),
        (["calibrate-floor", "--point", "1,2", "--size", "640x480"], "--point '1,2'"),
        (["calibrate-floor", "missing.jpg"], "missing.jpg"),
        (["calibrate-floor", "blank.png"], "blank.png: no chessboard"),
        (["calibrate-floor", "--corners", "nine"], "--corners"),
        (["calibrate-lens"], "Give photos"),
        (["calibrate-lens", "tilted.toml"], "tilted.toml: not an image"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause, capsys):
    cv2.imwrite("blank.png", np.full((60, 320, 3), 128, np.uint8))
    assert run(arguments) == 2
    assert cause in capsys.readouterr().err


def test_the_lens_of_real_photos_makes_their_boards_square(real_data):
    photos = sorted((real_data / "chessboards").glob("*.jpg"))
    assert run(["calibrate-lens", *map(str, photos[:-1])]) == 0
    lens = load_config("lens.toml").lens
    matrix = np.array(
        [[lens.focal_px[0], 0, lens.centre_px[0]], [0, lens.focal_px[1], lens.centre_px[1]], [0, 0, 1]]
    )
    held_out, flat = (
        find_corners(cv2.imread(photos[-1]), Board()),
        np.pad(Board().corners_m, ((0, 0), (0, 1))),
    )
    _, *pose = cv2.solvePnP(flat, held_out, matrix, np.array(lens.distortion))
    shown = cv2.projectPoints(flat, *pose, matrix, np.array(lens.distortion))[0].reshape(-1, 2)
    assert np.sqrt(((shown - held_out) ** 2).sum(axis=1).mean()) < 1.5


async def calibrated_through_a_network_camera(*arguments):
    served = simulated_views(SimConfig(tilt_deg=45), Board()).image
    async with MjpegServer() as server:
        command = [sys.executable, "-m", "rc_async", *arguments, "--hw", "real", "--camera", server.url]
        process = await asyncio.create_subprocess_exec(*command)
        while process.returncode is None:
            server.show(served)
            await asyncio.sleep(0.2)
    assert process.returncode == 0
    config = with_saved_camera(Config(hw="real", camera=server.url))
    assert cv2.absdiff(cv2.imread(config.floor.reference_image), served).mean() < 4
    return config


async def test_points_alone_get_a_reference_image_from_the_named_camera():
    assert (await calibrated_through_a_network_camera(*BY_POINTS)).floor.points_m[0] == (-1, 0)


async def test_the_sheet_is_found_through_a_network_camera():
    floor = floor_for(await calibrated_through_a_network_camera("calibrate-floor"), (640, 480))
    shown = View(tilt_deg=45).show(Pose(319.5 + 0.5 * UNITS_PER_M, 239.5, 0))
    assert floor.to_metres(floor.from_image(shown[:2])) == pytest.approx((0.5, 0), abs=0.01)
