import math

import numpy as np
import pytest

from rc_async.references.curves import smooth_curves

TAG = 38


def polygon(sides, points_a_side=1):
    corners = 170 * np.exp(1j * np.linspace(0, math.tau, sides + 1))
    return np.interp(np.linspace(0, sides, sides * points_a_side + 1), np.arange(sides + 1), corners)


def furthest(places, line):
    return np.abs(places[:, None] - line).min(axis=1).max()


def places_of(curves):
    return np.concatenate([curve.places for curve in curves])


@pytest.mark.parametrize("sides", [3, 4, 6])
def test_sharp_corners_stay_sharp(sides):
    curves = smooth_curves(polygon(sides), TAG)
    assert len(curves) == sides
    assert furthest(places_of(curves), polygon(sides, 1000)) < 0.3


def test_a_few_points_on_a_circle_give_the_circle():
    (curve,) = smooth_curves(polygon(12), TAG)
    assert np.abs(curve.places) == pytest.approx(170, abs=0.5)
    assert curve.curvatures[10:-10] == pytest.approx(1 / 170, rel=0.15)


@pytest.mark.parametrize("sides", [8, 12])
def test_straights_drawn_with_many_points_stay_straight(sides):
    assert furthest(places_of(smooth_curves(polygon(sides, 60), TAG)), polygon(sides, 500)) < 1.5


def test_points_rounded_to_pixels_make_no_corners():
    assert len(smooth_curves(polygon(700).round(), TAG)) == 1


def test_a_way_there_and_back_keeps_its_far_end():
    there, back = smooth_curves(np.array([0, 50, 100, 100, 50, 0], complex), TAG)
    assert there.places[-1] == back.places[0] == 100


@pytest.mark.parametrize("seed", range(20))
def test_the_curves_pass_through_any_points_and_join_up(seed):
    rng = np.random.default_rng(seed)
    points = np.cumsum(rng.uniform(1, 80, 15) * np.exp(1j * np.cumsum(rng.normal(0, 0.8, 15))))
    curves = smooth_curves(points, TAG)
    assert furthest(points, places_of(curves)) < 1.5
    assert np.abs(np.diff(places_of(curves))).max() < 3
