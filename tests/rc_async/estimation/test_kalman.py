import numpy as np
import pytest
from filterpy.kalman import KalmanFilter as Reference

from rc_async.estimation.commands import CommandHistory
from rc_async.estimation.contract import Fix
from rc_async.estimation.kalman import KalmanFilter, steps_ahead
from rc_async.estimation.thesis import ThesisKalman

T = 0.067


def reference_at(x, y):
    """Eqns 5-5 to 5-10, written out apart from the code under test."""
    reference = Reference(dim_x=6, dim_z=2)
    reference.F = np.array(
        [
            [1, 0, T, 0, T * T, 0],
            [0, 1, 0, T, 0, T * T],
            [0, 0, 1, 0, T, 0],
            [0, 0, 0, 1, 0, T],
            [0, 0, 0, 0, 1, 0],
            [0, 0, 0, 0, 0, 1],
        ]
    )
    reference.H, reference.R = np.eye(2, 6), np.diag([0.4, 0.4])
    reference.Q, reference.P = np.diag([10.0, 10, 1, 1, 1, 1]), np.diag([0.4, 0.4, 1, 1, 1, 1])
    reference.x = np.array([x, y, 0.0, 0, 0, 0])
    return reference


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_filterpy_through_lost_sightings(seed):
    rng = np.random.default_rng(seed)
    ours, reference = KalmanFilter(70, 400), reference_at(70, 400)
    for point in np.array([70, 400]) + np.cumsum(rng.normal(0, 3, (1000, 2)), axis=0):
        ours.predict()
        reference.predict()
        if rng.random() < 0.6:
            ours.update(*point)
            reference.update(point)
        np.testing.assert_allclose(ours.state, reference.x, rtol=0, atol=1e-9)
        np.testing.assert_allclose(ours.covariance, reference.P, rtol=0, atol=1e-9)
    ahead = ours.ahead(12)
    for _ in range(12):
        reference.predict()
    np.testing.assert_allclose(ahead, reference.x[:2], rtol=0, atol=1e-9)


def test_the_steps_ahead_are_table_8s():
    assert [steps_ahead(ms / 1000) for ms in (0, 250, 500, 750, 1000, 1250, 3000)] == [0, 0, 4, 8, 12, 16, 44]


@pytest.mark.parametrize("fps", [5, 15, 60])
def test_it_looks_as_far_ahead_at_any_frame_rate(fps):
    estimator = ThesisKalman(CommandHistory(0.0, 0.05), 38.0, delay_s=1.0)
    for frame in range(30 * fps):
        estimator.observe(Fix(frame / fps, 0.0, 50 * frame / fps, 100.0))
    assert estimator.estimate(frame / fps).x - 50 * frame / fps == pytest.approx(50 * 12 * T, abs=5)
