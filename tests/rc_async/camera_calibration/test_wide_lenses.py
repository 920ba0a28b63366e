import math

import numpy as np
import pytest

from rc_async.camera_calibration.chessboard import Board
from rc_async.camera_calibration.grid_picture import default_field
from rc_async.camera_calibration.lens_fit import fit_lens
from rc_async.camera_calibration.photos import Views
from rc_async.camera_calibration.sheet_fit import fit_sheets
from rc_async.config.run import Config
from rc_async.geometry.lens import make_lens
from rc_async.geometry.mapping import floor_for, with_floor_points
from tests.support.pinhole import BARREL, FISHEYE, SIZE, Pinhole

BOARD = Board()
RATIONAL = {"focal_px": 320, "distortion": (0.5, -0.02, 0.0007, -0.0003, 0.003, 0.85, 0.06, 0.002)}
FOLDING = {"distortion": (-0.5, 0, 0, 0, 0)}


def board_views(seed, distance_m, spread_m, **lens):
    rng = np.random.default_rng(seed)
    cameras = [Pinhole(rng.uniform(10, 35), rng.uniform(0, 360), distance_m, **lens) for _ in range(12)]
    views = [np.array(c.pixels(BOARD.corners_m + rng.uniform(-spread_m, spread_m, 2))) for c in cameras]
    return [view + rng.normal(0, 0.1, view.shape) for view in views if ((view > 0) & (view < SIZE)).all()]


@pytest.mark.parametrize("spread_m", [0.05, 0.15])
@pytest.mark.parametrize("seed", range(3))
def test_a_fisheye_is_recognised_even_from_boards_near_the_middle(seed, spread_m):
    found = fit_lens(board_views(seed, 0.25, spread_m, **FISHEYE), BOARD, SIZE).lens
    assert found.model == "fisheye" and found.focal_px == pytest.approx((190, 190), rel=0.01)
    at_55_deg = (319.5 + 190 * math.tan(math.radians(55)), 239.5)
    assert (
        math.dist(make_lens(found).distort(at_55_deg), make_lens(Pinhole(**FISHEYE).lens).distort(at_55_deg))
        < 2
    )


@pytest.mark.parametrize("lens", [{}, {"distortion": BARREL}, {"focal_px": 250}])
def test_other_lenses_stay_pinholes(lens):
    assert fit_lens(board_views(0, 0.5, 0.12, **lens), BOARD, SIZE).lens.model == "pinhole"


@pytest.mark.parametrize("tilt_deg", [0, 25, 50])
@pytest.mark.parametrize("lens", [FISHEYE, RATIONAL, FOLDING])
def test_metres_are_true_all_over_the_default_field(lens, tilt_deg):
    camera = Pinhole(tilt_deg, 20, 1.5, **lens)
    floor, _, corners_m = default_field(camera.config(tag_height_m=0.05), SIZE)
    assert np.ptp(corners_m, axis=0).min() > 1
    places = np.concatenate([corners_m, corners_m / 2]).tolist()
    for place, pixel in zip(places, camera.pixels(places, 0.05), strict=True):
        assert floor.to_metres(floor.from_image(pixel)) == pytest.approx(place, abs=1e-3)
        assert floor.to_image(floor.from_metres(place)) == pytest.approx(pixel, abs=0.01)


def test_a_fisheye_is_one_to_one_even_where_it_looks_backwards():
    lens = make_lens(Pinhole(**FISHEYE).lens)
    for pixel in (319.5, 239.5), (100, 200), (0, 0), (-500, 900):
        assert lens.distort(lens.undistort(pixel)) == pytest.approx(pixel, abs=1e-3)
    assert lens.covers((100, 200)) and not lens.covers((0, 0))


def test_sheets_at_the_edge_of_a_fisheye_fit_the_floor():
    camera, rng = Pinhole(0, 0, 0.4, **FISHEYE), np.random.default_rng(0)
    seen = [camera.pixels(BOARD.corners_m + place) for place in np.array([(0, 0), (1, 0), (-1, 0.3)])]
    views = Views(np.zeros((480, 640, 3), np.uint8), list(seen + rng.normal(0, 0.2, np.shape(seen))))
    points_px, points_m, error_px = fit_sheets(views, BOARD, camera.lens)
    floor = floor_for(with_floor_points(Config(lens=camera.lens), SIZE, points_px, points_m), SIZE)
    assert error_px < 0.35
    assert floor.to_metres(floor.from_image(*camera.pixels([(0.5, 0.3)]))) == pytest.approx(
        (0.5, 0.3), abs=0.005
    )
