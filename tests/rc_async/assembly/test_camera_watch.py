"""The simulated camera's pictures are warped, as if it had been knocked."""

import asyncio
import math
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from structlog.testing import capture_logs

from benchmarks.trials.camera_pictures import SIZE
from rc_async import Fault, TripCalledOff, load_config, metres_to_pixels, open_controller, run_in_virtual_time
from rc_async.assembly import run as assembly
from rc_async.assembly.page_store import PageStore, zones_file
from rc_async.assembly.simulated_sheet import simulated_views
from rc_async.camera_calibration.chessboard import Board
from rc_async.cli.app import run
from rc_async.config.run import SimConfig
from rc_async.config.writing import write_sections
from sims.camera import SimulatedCamera
from sims.world import World

UNITS_PER_M = 640 / 1.7
DRIVE = ["--config", "floor.toml", "--fast", "--no-ui"]
ROUTE = ["--target", "-0.4m,0.3m", "--target", "-0.1m,0.1m"]


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch):
    """From `room.at` on, `room.change` is applied to every picture."""
    monkeypatch.chdir(tmp_path)
    assert run(["calibrate-floor", "--out", "floor.toml"]) == 0
    with Path("floor.toml").open("a") as config:
        config.write('[sim]\nvehicle = "timed"\n')
    room, read, make = SimpleNamespace(at=math.inf), SimulatedCamera.read, World.__post_init__

    async def read_changed(camera):
        frame = await read(camera)
        return replace(frame, image=room.change(frame.image)) if frame.received_at >= room.at else frame

    monkeypatch.setattr(SimulatedCamera, "read", read_changed)
    monkeypatch.setattr(World, "__post_init__", lambda world: (make(world), setattr(room, "world", world)))
    return room


def shifted(right, down):
    return lambda image: cv2.warpAffine(image, np.float32([[1, 0, right], [0, 1, down]]), SIZE)


def place_m(room):
    x, y, _ = room.world.body.pose_at(1e4)
    return (x - 319.5) / UNITS_PER_M, (y - 239.5) / UNITS_PER_M


@pytest.mark.parametrize("at", [0, 3])
def test_a_route_in_metres_ends_in_the_true_place_after_a_small_shift(room, at, capsys):
    room.at, room.change = at, shifted(20, -12)
    assert run([*DRIVE, *ROUTE]) == 0
    assert "The camera has moved by 23 px" in capsys.readouterr().err
    assert math.dist(place_m(room), (-0.1, 0.1)) < 0.015


@pytest.mark.parametrize(("at", "status"), [(0, 2), (3, 1)])
def test_a_route_in_metres_is_not_driven_after_a_large_move(room, at, status, capsys):
    room.at, room.change = at, shifted(90, -40)
    assert run([*DRIVE, *ROUTE]) == status
    said = capsys.readouterr().err
    assert "too far to follow" in said and "calibrate-floor" in said
    assert at or room.world.body.pose_at(1e4) == room.world.start


def test_a_real_camera_that_sees_another_floor_is_not_trusted(room, monkeypatch, capsys):
    def make_devices(config, world, *others, make=assembly._make_devices):
        return make(config, World(seed=4), *others)

    monkeypatch.setattr(assembly, "_make_devices", make_devices)
    assert run(["--config", "floor.toml", "--hw", "real", "--no-ui", *ROUTE]) == 2
    assert "no longer matches" in capsys.readouterr().err


def test_a_route_in_pixels_goes_on_without_the_floor(room, capsys):
    room.at, room.change = 3, shifted(90, -40)
    assert run([*DRIVE, "--target", "300,300"]) == 0
    assert "without the floor" in capsys.readouterr().err
    assert math.dist(room.world.body.pose_at(1e4)[:2], (210, 340)) < 5


def test_zones_follow_and_a_program_is_told_why_its_trip_ended(room):
    room.at, room.change = 2, shifted(10, 0)

    async def drive():
        config = load_config("floor.toml", field={"keep_out": [[(500, 100), (550, 100), (550, 150)]]})
        async with open_controller(config) as controller:
            (before,) = await metres_to_pixels(controller, [(0.3, 0.3)])
            with pytest.raises(TripCalledOff, match="camera has moved"):
                await controller.go_to(*before)
            (after,) = await metres_to_pixels(controller, [(0.3, 0.3)])
            assert after == pytest.approx((before[0] + 10, before[1]), abs=0.5)
            assert controller.config.field.keep_out[0][0] == pytest.approx((510, 100), abs=0.5)

    run_in_virtual_time(drive())


def test_a_dark_room_brings_only_a_warning(room):
    room.at, room.change, heard = 1, lambda image: image // 100, []

    async def wait():
        async with open_controller(load_config("floor.toml")) as controller:
            controller.stream.listen(heard.append)
            await asyncio.sleep(9)
            return controller.config.floor

    with capture_logs() as said:
        assert run_in_virtual_time(wait()) == load_config("floor.toml").floor
    assert sum("dark" in line["event"] for line in said) == 1
    assert not [event for event in heard if isinstance(event, Fault)]


def test_a_lost_reference_image_is_reported_and_later_moves_are_still_followed(room, capsys):
    load_config("floor.toml").floor.reference_image.unlink()
    room.at, room.change = 2, shifted(15, 0)
    assert run([*DRIVE, *ROUTE[:2]]) == 0
    assert "no reference image" in capsys.readouterr().err
    assert math.dist(place_m(room), (-0.4, 0.3)) < 0.015


def test_a_fisheye_is_driven_in_metres_and_followed(room):
    """The simulator's picture is that of a pinhole whose focal length is 400 px."""
    matrix, zeros = np.array([[400, 0, 319.5], [0, 400, 239.5], [0, 0, 1]]), np.zeros(4)
    pixels = np.indices(SIZE[::-1], float)[::-1].transpose(1, 2, 0).reshape(-1, 1, 2)
    sources = cv2.fisheye.undistortPoints(pixels, matrix, zeros, P=matrix).reshape(480, 640, 2)

    def through_the_lens(image):
        return cv2.remap(image, sources.astype(np.float32), None, cv2.INTER_LINEAR)

    cv2.imwrite("sheet.png", through_the_lens(simulated_views(SimConfig(), Board()).image))
    lens = {"model": "fisheye", "frame_size": SIZE, "focal_px": (400, 400), "centre_px": (319.5, 239.5)}
    write_sections(Path("lens.toml"), lens=lens | {"distortion": (0, 0, 0, 0)})
    assert run(["calibrate-floor", "sheet.png", "--config", "lens.toml", "--hw", "sim"]) == 0
    room.at, room.change = 0, lambda image: through_the_lens(shifted(12, -8)(image))
    assert run(["--config", "lens.toml", "--sim-vehicle", "timed", "--fast", "--target", "-0.55m,-0.3m"]) == 0
    assert math.dist(place_m(room), (-0.55, -0.3)) < 0.02


def test_saved_zones_stay_on_their_ground_however_often_they_are_saved(room, monkeypatch):
    room.at, room.change, stores = 0, shifted(10, 0), []
    config = load_config("floor.toml")
    write_sections(zones_file(config), frame_size=SIZE, keep_out=[[(500, 100), (550, 100), (550, 150)]])
    monkeypatch.setattr(assembly, "PageStore", lambda config: stores.append(PageStore(config)) or stores[-1])

    async def save_again():
        async with open_controller(config) as controller:
            assert not stores[-1].has_unsaved_zones(controller.config)
            stores[-1].save_zones(controller.config, SIZE)
            return controller.config.field.keep_out[0][0]

    for _ in range(2):
        assert run_in_virtual_time(save_again()) == pytest.approx((510, 100), abs=0.5)
    room.change = shifted(90, 0)
    assert run([*DRIVE, "--target", "300,300"]) == 2
