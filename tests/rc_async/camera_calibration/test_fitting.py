import asyncio
import math

import cv2
import numpy as np
import pytest

from hal.contracts.vision import Frame
from hal.errors import InputError
from rc_async.camera_calibration.chessboard import Board, find_corners
from rc_async.camera_calibration.lens_fit import fit_lens
from rc_async.camera_calibration.photos import Views
from rc_async.camera_calibration.sheet_fit import fit_sheets
from rc_async.camera_calibration.watching import views_from_camera
from rc_async.config.run import Config
from rc_async.geometry.homography import project
from rc_async.geometry.lens import make_lens
from rc_async.geometry.mapping import floor_for, with_floor_points
from sims.chessboard import lay_chessboard
from sims.virtual_time import run_in_virtual_time
from tests.support.pinhole import BARREL, SIZE, Pinhole

BOARD = Board()
GREY = np.full((480, 640, 3), 120, np.uint8)


def placing(x, y, turn_deg, scale=1.0):
    cos, sin = scale * math.cos(math.radians(turn_deg)), scale * math.sin(math.radians(turn_deg))
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


def picture(placement, corners=BOARD[:2]):
    return lay_chessboard(GREY, corners, placement, np.random.default_rng(0))


def noisy_view(camera, rng, *pose):
    shown = camera.pixels(project(placing(*pose), BOARD.corners_m).tolist())
    return np.array(shown) + rng.normal(0, 0.1, (len(shown), 2))


@pytest.mark.parametrize(("turn_deg", "square_px"), [(0, 8), (80, 12), (190, 30), (275, 14)])
def test_corners_keep_their_order_however_the_sheet_lies(turn_deg, square_px):
    placement = placing(300, 250, turn_deg, square_px)
    true = project(placement, BOARD.corners_m / BOARD.square_m)
    assert np.abs(find_corners(picture(placement), BOARD) - true).max() < 0.25


def test_part_of_a_larger_board_is_not_taken_for_the_board():
    assert find_corners(picture(placing(320, 240, 10, 24), (11, 8)), BOARD) is None


def test_more_places_fix_the_far_floor_better():
    camera, far = Pinhole(distortion=BARREL), [(-0.9, -0.9), (0.9, -0.9)]
    poses = [(0, 0, 0), (-0.6, -0.6, 70), (0.6, -0.6, 200), (0.4, 0.4, -30)]

    def error_m(count, seed):
        rng = np.random.default_rng(seed)
        views = Views(GREY, [noisy_view(camera, rng, *pose) for pose in poses[:count]])
        points_px, points_m, _ = fit_sheets(views, BOARD, camera.lens)
        floor = floor_for(with_floor_points(Config(lens=camera.lens), SIZE, points_px, points_m), SIZE)
        left, right = (floor.to_metres(floor.from_image(pixel)) for pixel in camera.pixels(far))
        return abs(math.dist(left, right) - 1.8)

    one, four = (np.mean([error_m(count, seed) for seed in range(6)]) for count in (1, 4))
    assert four < min(0.004, one / 2)


def test_a_camera_that_moved_between_photos_is_noticed():
    rng = np.random.default_rng(0)
    views = [noisy_view(Pinhole(45), rng, 0, 0, 0), noisy_view(Pinhole(20, distance_m=1.5), rng, 0, 0.05, 0)]
    with pytest.raises(InputError, match="must not move"):
        fit_sheets(Views(GREY, views), BOARD, None)


def test_a_wide_lens_is_recovered():
    rng = np.random.default_rng(0)
    cameras = [Pinhole(rng.uniform(10, 35), rng.uniform(0, 360), 0.6, distortion=BARREL) for _ in range(40)]
    views = [noisy_view(camera, rng, *rng.uniform(-0.25, 0.25, 2), 0) for camera in cameras]
    views = [view for view in views if (view > 0).all() and (view < SIZE).all()]
    found, true = make_lens(fit_lens(views, BOARD, SIZE).lens), make_lens(cameras[0].lens)
    assert math.dist(true.undistort((60, 60)), (60, 60)) > 25
    for pixel in (60, 60), (580, 420), (600, 240):
        assert math.dist(found.undistort(pixel), true.undistort(pixel)) < 1.5


def test_boards_that_all_face_the_camera_give_no_lens():
    rng = np.random.default_rng(0)
    views = [noisy_view(Pinhole(0, 0, 0.6), rng, x, 0, 100 * x) for x in (-0.15, -0.05, 0.05, 0.15)]
    with pytest.raises(InputError, match="Tilt the board"):
        fit_lens(views, BOARD, SIZE)
    with pytest.raises(InputError, match="3 or more"):
        fit_lens(views[:2], BOARD, SIZE)


class Slideshow:
    def __init__(self, images, period_s):
        self._images, self._period_s = list(images), period_s

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass

    async def read(self):
        await asyncio.sleep(self._period_s)
        image = self._images.pop(0) if len(self._images) > 1 else self._images[0]
        return Frame(image, asyncio.get_running_loop().time())


def test_the_camera_takes_a_view_wherever_the_board_rests_anew():
    first, passing, second = (picture(placing(x, 240, 0, 14)) for x in (150, 300, 450))
    camera = Slideshow([first, first, first, passing, second], 1.0)
    views = run_in_virtual_time(views_from_camera(camera, BOARD, 2))
    assert [view[:, 0].mean() for view in views.corners] == pytest.approx([150, 450], abs=0.1)


def test_the_camera_gives_up_on_an_empty_floor():
    with pytest.raises(InputError, match="no chessboard of 9×6"):
        run_in_virtual_time(views_from_camera(Slideshow([cv2.resize(GREY, (640, 160))], 20.0), BOARD, 1))
