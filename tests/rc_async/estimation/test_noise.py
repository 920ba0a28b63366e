import numpy as np
import pytest

from rc_async.estimation.noise import NoiseModel
from tests.support.fixes import TAG_PX, fixes_at

DETECTORS = pytest.mark.parametrize(("sigma", "correlation"), [(0.6, 0.0), (2.0, 0.55), (3.0, 0.9)])


def after_some_stops(rng, sigma, correlation, stops=4):
    noise = NoiseModel(TAG_PX)
    for stop in range(stops):
        noise.learn(fixes_at(np.full(45, 100 * stop), rng, sigma, correlation))
    return noise


@DETECTORS
def test_it_recovers_the_noise_and_its_correlation(sigma, correlation):
    rngs = map(np.random.default_rng, range(15))
    rests = [
        after_some_stops(rng, sigma, correlation).rest(fixes_at(np.zeros(45), rng, sigma, correlation))
        for rng in rngs
    ]
    assert np.median([rest.sigma for rest in rests]) == pytest.approx(sigma, rel=0.2)
    assert np.median([rest.correlation for rest in rests]) == pytest.approx(correlation, abs=0.06)


@DETECTORS
@pytest.mark.parametrize("frames", [5, 45])
def test_the_place_errs_as_much_as_it_says(sigma, correlation, frames):
    rng, squares = np.random.default_rng(frames), []
    for _ in range(150):
        noise = after_some_stops(rng, sigma, correlation, stops=2)
        rest = noise.rest(fixes_at(np.full(frames, 7 + 9j), rng, sigma, correlation))
        squares.append(abs(rest.place - (7 + 9j)) ** 2 / rest.place_sigma**2)
    assert 1.3 < np.mean(squares) < 2.7


def test_correlated_sightings_are_worth_less():
    rng = np.random.default_rng(0)
    white, coloured = (
        after_some_stops(rng, 3.0, correlation).rest(fixes_at(np.zeros(10), rng, 3.0, correlation))
        for correlation in (0.0, 0.9)
    )
    assert white.sigma_after(45) == pytest.approx(3 / 45**0.5, rel=0.2)
    assert coloured.sigma_after(45) > 2.5 * white.sigma_after(45)
    assert coloured.sigma_after(10) == pytest.approx(coloured.place_sigma)


def test_a_noiseless_source_is_not_taken_to_be_exact():
    rest = NoiseModel(TAG_PX).rest(fixes_at(np.full(45, 5 + 5j), np.random.default_rng(0), 0.0))
    assert rest.place == pytest.approx(5 + 5j) and rest.sigma > 0.1 and rest.place_sigma > 0


def test_a_copy_learns_apart():
    rng, noise = np.random.default_rng(0), NoiseModel(TAG_PX)
    quiet = fixes_at(np.zeros(10), rng, 0.5)
    before = noise.rest(quiet).sigma
    noise.copy().learn(fixes_at(np.zeros(45), rng, 5.0))
    assert noise.rest(quiet).sigma == before
