import cmath
import math

import numpy as np
import pytest

from rc_async.estimation.departure import find_departure
from tests.support.fixes import FPS, fixes_at

START_S, MOVE_S, LEAST_SIGMA = 1.0, 0.5, 0.15


def seen(rng, shift, delay_s, sigma=0.6, correlation=0.0):
    times = np.arange(0, START_S + delay_s + MOVE_S + 0.5, 1 / FPS)
    places = 300 + 200j + shift * np.clip((times - START_S - delay_s) / MOVE_S, 0, 1)
    return fixes_at(places, rng, sigma, correlation)


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_the_delay_the_direction_and_the_distance(seed):
    rng = np.random.default_rng(seed)
    delay_s, shift = rng.uniform(0, 4.5), cmath.rect(rng.uniform(15, 60), rng.uniform(-math.pi, math.pi))
    found = find_departure(seen(rng, shift, delay_s), START_S, MOVE_S, LEAST_SIGMA)
    assert found.delay_s == pytest.approx(delay_s, abs=0.03 + 2 * found.delay_sigma_s)
    assert found.delay_sigma_s < 0.05
    assert cmath.rect(found.distance, found.direction_rad) == pytest.approx(shift, abs=1.5)


@pytest.mark.parametrize(("sigma", "correlation", "most"), [(0.0, 0.0, 0), (0.6, 0.0, 0), (3.0, 0.9, 3)])
def test_noise_alone_is_seldom_a_departure(sigma, correlation, most):
    rng = np.random.default_rng(0)
    still = (seen(rng, 0, 2.0, sigma, correlation) for _ in range(60))
    assert sum(bool(find_departure(fixes, START_S, MOVE_S, LEAST_SIGMA)) for fixes in still) <= most


def test_a_move_shows_through_correlated_noise():
    rng = np.random.default_rng(0)
    found = [find_departure(seen(rng, 45j, 1.0, 3.0, 0.9), START_S, MOVE_S, LEAST_SIGMA) for _ in range(10)]
    assert [each.delay_s for each in found] == pytest.approx([1.0] * 10, abs=0.12)
    assert [each.direction_rad for each in found] == pytest.approx([math.pi / 2] * 10, abs=0.3)


@pytest.mark.parametrize("shift", [0, 30])
def test_one_false_sighting_changes_nothing(shift):
    fixes = seen(np.random.default_rng(0), shift, 1.0)
    fixes[20] = fixes[20]._replace(y=280)
    found = find_departure(fixes, START_S, MOVE_S, LEAST_SIGMA)
    assert found.delay_s == pytest.approx(1.0, abs=0.04) if shift else found is None
