import math
import random

import numpy as np
import pytest

from hal.errors import InputError
from rc_async.config.run import Config
from rc_async.geometry.estimate import Estimate
from rc_async.geometry.lens import make_lens
from rc_async.geometry.mapping import floor_for, with_floor_points
from tests.support.pinhole import BARREL, SIZE, Pinhole

SQUARE_PX = [(100, 100), (500, 100), (500, 400), (100, 400)]
SQUARE_M = [(0, 0), (2, 0), (2, 1.5), (0, 1.5)]


def random_camera(rng):
    return Pinhole(rng.uniform(0, 60), rng.uniform(-180, 180), distortion=rng.choice([BARREL, (0,) * 5]))


@pytest.mark.parametrize("seed", range(12))
def test_pixels_become_true_metres_and_come_back(seed):
    rng = random.Random(seed)
    camera = random_camera(rng)
    floor = floor_for(camera.config(), SIZE)
    places = [(rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)) for _ in range(10)]
    for place, pixel in zip(places, camera.pixels(places), strict=True):
        assert floor.to_metres(floor.from_image(pixel)) == pytest.approx(place, abs=1e-5)
        assert floor.to_image(floor.from_metres(place)) == pytest.approx(pixel, abs=1e-3)
    assert math.prod(floor.stretch((319.5, 239.5))) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_a_raised_tag_is_put_over_the_vehicle_and_the_ground_stays_where_it_is(seed):
    camera = random_camera(random.Random(seed))
    height_m = None if any(camera.distortion) else camera.height_m
    floor = floor_for(camera.config(tag_height_m=0.15, camera_height_m=height_m), SIZE)
    place = (0.45, -0.4)
    (tag,), (ground,) = camera.pixels([place], 0.15), camera.pixels([place])
    assert math.dist(tag, ground) > 5
    assert floor.to_metres(floor.from_image(tag)) == pytest.approx(place, abs=1e-3)
    assert floor.to_metres(floor.from_ground(ground)) == pytest.approx(place, abs=1e-5)


@pytest.mark.parametrize("metres", [SQUARE_M, [(x, -y) for x, y in SQUARE_M], [(y, x) for x, y in SQUARE_M]])
def test_an_overhead_floor_is_the_picture_whichever_way_the_metres_run(metres):
    floor = floor_for(with_floor_points(Config(), SIZE, SQUARE_PX, metres), SIZE)
    assert floor.from_image((31, 440)) == pytest.approx((31, 440))
    assert floor.from_metres(metres[2]) == pytest.approx(SQUARE_PX[2])


def test_headings_and_spreads_are_those_that_the_picture_shows():
    floor = floor_for(Pinhole(50, 30, distortion=BARREL).config(), SIZE)
    place, covariance = floor.from_image((150, 120)), np.array([[4.0, 1.5], [1.5, 2.0]])
    shown = floor.estimate_to_image(Estimate(*place, 1.0, (4.0, 1.5, 2.0)))
    samples = np.random.default_rng(0).multivariate_normal(place, covariance, 5000)
    (xx, xy), (_, yy) = np.cov(np.array([floor.to_image(sample) for sample in samples.tolist()]).T)
    assert shown.spread == pytest.approx((xx, xy, yy), rel=0.1)
    assert floor.heading_from_image(shown[:2], shown.heading_rad) == pytest.approx(1.0, abs=0.01)
    assert abs(shown.heading_rad - 1.0) > 0.1


def test_another_resolution_is_rescaled_about_the_corner_of_the_first_pixel():
    camera = Pinhole(distortion=BARREL)
    floor = floor_for(camera.config(tag_height_m=0.1), (1280, 960))
    ((x, y),) = camera.pixels([(0.6, -0.5)], 0.1)
    assert floor.to_metres(floor.from_image((2 * x + 0.5, 2 * y + 0.5))) == pytest.approx(
        (0.6, -0.5), abs=1e-5
    )


@pytest.mark.parametrize("size", [(1280, 720), (480, 640), (640, 470)])
def test_another_shape_is_refused(size):
    with pytest.raises(InputError, match="floor was calibrated at 640×480"):
        floor_for(Pinhole().config(), size)
    with pytest.raises(InputError, match="lens was calibrated at 640×480"):
        floor_for(Config(lens=Pinhole().lens), size)


def test_a_lens_alone_straightens_lines_but_gives_no_metres():
    camera = Pinhole(0, distortion=BARREL)
    floor = floor_for(Config(lens=camera.lens), SIZE)
    straight = [floor.from_image(pixel) for pixel in camera.pixels([(-0.9, 0.7), (0, 0.7), (0.9, 0.7)])]
    assert [y for _, y in straight] == pytest.approx([239.5 + 210] * 3)
    with pytest.raises(InputError, match="calibrate-floor"):
        floor.from_metres((0, 0))


def test_the_lens_is_one_to_one_far_outside_the_picture():
    lens = make_lens(Pinhole(distortion=(-0.12, 0, 0.002, 0, 0)).lens)
    for point in (0, 0), (-900, 200), (5000, -4000):
        assert lens.distort(lens.undistort(point)) == pytest.approx(point, abs=1e-3)
    with pytest.raises(InputError, match="folds"):
        make_lens(Pinhole(distortion=(-5, 0, 0, 0, 0)).lens)


@pytest.mark.parametrize(
    ("pixels", "metres", "heights", "cause"),
    [
        (SQUARE_PX[:3], SQUARE_M[:3], {}, "at least 4"),
        ([*SQUARE_PX, (300, 250)], SQUARE_M, {}, "same points"),
        (SQUARE_PX, [SQUARE_M[index] for index in (0, 1, 3, 2)], {}, "same order"),
        ([(100, 100), (300, 101), (500, 100), (100, 400)], [(0, 0), (1, 0), (2, 0), (0, 1)], {}, "in a line"),
        (SQUARE_PX, [(0, 0)] * 4, {}, "in a line"),
        (SQUARE_PX, [(0, 0), (20, 0), (20, 1.5), (0, 1.5)], {}, "edge-on"),
        ([*SQUARE_PX, (300, 250)], [*SQUARE_M, (1.3, 0.75)], {}, "disagree"),
        ([(900, 100), *SQUARE_PX[1:]], SQUARE_M, {}, "outside the 640×480"),
        (SQUARE_PX, [(math.nan, 0), *SQUARE_M[1:]], {}, "finite|than"),
        (SQUARE_PX, SQUARE_M, {"tag_height_m": 0.1}, "camera's height too"),
        (SQUARE_PX, SQUARE_M, {"tag_height_m": 8, "camera_height_m": 2}, "in metres"),
    ],
)
def test_points_that_make_no_sense_are_refused(pixels, metres, heights, cause):
    with pytest.raises(InputError, match=cause):
        with_floor_points(Config(), SIZE, pixels, metres, **heights)
