import numpy as np
import pytest

from rc_async.agents.arrival import Verdict, judge_arrival
from rc_async.agents.contract import Arrival
from rc_async.estimation.noise import NoiseModel
from rc_async.geometry.arena import Arena
from rc_async.geometry.route import Route
from rc_async.references.contract import Goal
from tests.support.fixes import TAG_PX, fixes_at

GOAL = Goal(Route(Arena(((0, 0), (600, 0), (600, 400), (0, 400))), (100, 100)), 3.0)


def verdict_on(distance, sigma, correlation, seed):
    """The first that is not undecided, and how many sightings it took. It has stopped twice before."""
    rng, noise = np.random.default_rng(seed), NoiseModel(TAG_PX)
    for _ in range(2):
        noise.learn(fixes_at(np.zeros(30), rng, sigma, correlation))
    fixes = fixes_at(np.full(100, 100 + distance + 100j), rng, sigma, correlation)
    for count in range(2, len(fixes)):
        if (
            verdict := judge_arrival(noise.rest(fixes[:count]), count, GOAL, TAG_PX)
        ) is not Verdict.UNDECIDED:
            return verdict, count
    pytest.fail("It never decided.")


@pytest.mark.parametrize("seed", range(5))
def test_a_clean_detector_shows_an_arrival_or_a_miss_quickly(seed):
    arrival, count = verdict_on(0.5, 0.6, 0.0, seed)
    assert arrival.tolerance == 3.0 and arrival.place == pytest.approx((100.5, 100), abs=1)
    assert 2 < count < 8
    assert verdict_on(5.0, 0.6, 0.0, seed) == (Verdict.MISSED, 2)


def test_a_noisy_detector_claims_what_it_can_show():
    verdicts = [verdict_on(0.0, 3.0, 0.9, seed)[0] for seed in range(20)]
    claimed = [verdict.tolerance for verdict in verdicts if isinstance(verdict, Arrival)]
    assert len(claimed) >= 5 and 4 < np.median(claimed) < 10


@pytest.mark.parametrize(("sigma", "correlation"), [(0.6, 0.0), (2.0, 0.0), (1.5, 0.6), (3.0, 0.9)])
def test_hardly_any_claim_is_untrue(sigma, correlation):
    distances = np.random.default_rng(0).uniform(0, 4 * sigma + 2, 600)
    verdicts = [verdict_on(distance, sigma, correlation, seed)[0] for seed, distance in enumerate(distances)]
    is_true = [d <= v.tolerance for d, v in zip(distances, verdicts, strict=True) if isinstance(v, Arrival)]
    assert len(is_true) >= 20 and np.mean(is_true) >= 0.98
