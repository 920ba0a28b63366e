import math

import numpy as np
import pytest

from rc_async.live.smoothing import smooth_path


def by_hand(points, seed, screen_pixel):
    """An event every 4 px of the screen, each about a pixel out."""
    line = np.array(points, float)
    along = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
    at = np.linspace(0, along[-1], round(along[-1] / (4 * screen_pixel)))
    exact = np.column_stack([np.interp(at, along, values) for values in line.T])
    return exact + np.random.default_rng(seed).normal(0, screen_pixel, exact.shape)


def turns_deg(path):
    steps = np.diff(np.array(path) @ [1, 1j])
    return np.degrees(abs(np.angle(steps[1:] / steps[:-1])))


@pytest.mark.parametrize("screen_pixel", [0.7, 2.2])
@pytest.mark.parametrize("seed", range(10))
def test_corners_stay_sharp_and_the_sides_between_them_become_smooth(seed, screen_pixel):
    shape = [(100, 100), (400, 100), (400, 350), (250, 150), (100, 200)]
    drawn = by_hand(shape, seed, screen_pixel)
    path = smooth_path(drawn, screen_pixel)
    turns = turns_deg(path)
    corners = [path[index + 1] for index in np.flatnonzero(turns > 20)]
    assert np.median(turns_deg(drawn)) > 15 and np.median(turns) < 4
    assert len(corners) == 3 and min(turns[turns > 20]) > 45
    assert max(map(math.dist, corners, shape[1:])) < 7 * screen_pixel
    assert [*path[0], *path[-1]] == pytest.approx([*drawn[0], *drawn[-1]])


@pytest.mark.parametrize("radius", [30, 60, 150])
@pytest.mark.parametrize("seed", range(10))
def test_a_circle_gets_no_corner_and_keeps_its_size(seed, radius):
    angles = np.linspace(0, math.tau, 200)
    path = smooth_path(by_hand(radius * np.column_stack([np.cos(angles), np.sin(angles)]), seed, 1), 1)
    assert turns_deg(path).max() < 25
    assert np.linalg.norm(path, axis=1).mean() == pytest.approx(radius, abs=1)


def test_a_line_that_doubles_back_reaches_its_far_end():
    assert max(x for x, _ in smooth_path([(0, 0), (0, 0), (100, 0), (20, 0)], 1)) == pytest.approx(100, abs=2)
