import math

import numpy as np
import pytest

from hal.contracts.vehicle import Abilities
from hal.contracts.vision import Sighting
from rc_async.config.run import Config
from rc_async.events import Arrived, Estimated, Seen, TrackingStarted, TripStarted
from rc_async.experiments.grid import TARGETS, Condition, conditions
from rc_async.experiments.hotelling import hotelling
from rc_async.experiments.judging import Truth, judge
from rc_async.experiments.published import PUBLISHED, TYPOS
from rc_async.experiments.run_log import RunLog
from rc_async.experiments.tables import cell_rows, summary_rows


def straight_run(y):
    """50 px/s along a line, seen 1 s late, with an estimate that is always 5 px off."""
    log, times = RunLog(), np.arange(0, 10, 1 / 15)
    log(TripStarted(0.0, TARGETS["P1"]))
    log(TrackingStarted(0.0, Config(), (640, 480), Abilities(timed=False), 0.05))
    for time in times.tolist():
        log(Seen(time, Sighting(80 + 50 * max(time - 1, 0), y)))
        log(Estimated(time, 80 + 50 * time + 3, y + 4, None, (0, 0, 0), 1.0))
    log(Arrived(times[-1], TARGETS["P1"], (0, 0)))
    truth = Truth(times, np.column_stack([80 + 50 * times, np.full_like(times, y)]), 1.0)
    return judge(log, log.trips[0], truth, Condition("overhead", "kalman", 1000), "P1", "0")


def test_misses_to_either_side_cancel_in_the_centroid_but_not_in_the_mean():
    runs = [straight_run(y) for y in (90, 110, 60, 140)]
    (cell,), (summary,) = cell_rows(runs), summary_rows(runs)
    assert (cell["d_min_px"], cell["miss_px"], cell["within_30_px_percent"]) == pytest.approx(
        (0, 25, 50), abs=1e-6
    )
    assert (cell["s_dmin_px"], cell["t_dmin_ms"], summary["time_to_p1_s"]) == pytest.approx((400, 8000, 8))
    assert cell["t_squared"] is None
    assert (cell["thesis_d_min_px"], cell["thesis_t_dmin_ms"]) == (30, 12779)
    assert summary["own_filter_rms_px"] == pytest.approx(5)
    assert 10 < summary["thesis_filter_rms_px"] < 45  # The newest sighting is 50 px behind.
    assert (summary["failures"], summary["left_field"]) == (0, 0)


def test_a_run_along_the_pictures_edge_has_left_the_field():
    assert straight_run(20).left_field


def test_hotelling_by_hand_and_by_the_tables():
    cross = np.array([(1, 0), (-1, 0), (0, 2), (0, -2)], float)  # Variances of 2/3 and 8/3.
    assert hotelling(cross, (1, 2)) == pytest.approx((12, 4, 19, 0.2))
    assert hotelling(np.random.default_rng(0).normal(size=(10, 2)), (0, 0)).f_critical == pytest.approx(
        4.459, abs=1e-3
    )
    assert hotelling(cross[:2], (0, 0)) is None


def test_hotelling_rejects_a_true_target_one_time_in_twenty():
    samples = np.random.default_rng(1).multivariate_normal((5, 5), [[9, 5], [5, 4]], (2000, 10))
    tests = [hotelling(points, (5, 5)) for points in samples]
    assert np.mean([test.f > test.f_critical for test in tests]) == pytest.approx(0.05, abs=0.015)


def test_every_published_centroid_lies_at_its_distance_unless_noted():
    for cell, row in PUBLISHED.items():
        agrees = abs(math.dist(row[:2], TARGETS[cell[-1]]) - row.d_min_px) < 1.5
        assert agrees != (cell in TYPOS and TYPOS[cell].column == "centroid_x"), cell


def test_the_thesiss_special_set_ups_keep_their_own_delay():
    grid = conditions(["overhead", "half-lost"], ["naive"], [3000, 250, 250])
    assert grid == [("overhead", "naive", 250), ("overhead", "naive", 3000), ("half-lost", "naive", 500)]
