import random
from itertools import groupby

import numpy as np
import pytest

from hal.contracts.vision import Sighting
from rc_async.estimation.capture_times import CaptureClock

PERIOD_S = 1 / 15
FRAMES = [index * PERIOD_S for index in range(150)]


def dated(arrivals, stamps=None):
    """Frames that arrive together are one burst. Gives the capture times, and what the clock said of each."""
    clock, times, said = CaptureClock(), [], []
    frames = zip(arrivals, stamps or [None] * len(arrivals), strict=True)
    for now, burst in groupby(frames, key=lambda frame: frame[0]):
        for each in clock.date([(at, Sighting(0, 0, captured_at=stamp)) for at, stamp in burst], now):
            times.append(now - each.sighting.age_s)
            said.append(each)
    return np.array(times), said


def skips(said):
    return {index: each.skip_s for index, each in enumerate(said) if each.skip_s}


@pytest.mark.parametrize("jitter_s", [0.0, 0.005, 0.01])
def test_a_steady_camera_is_dated_by_arrival_and_its_jitter_is_measured(jitter_s):
    rng = random.Random(0)
    arrivals = [at + rng.gauss(0, jitter_s) for at in FRAMES]
    times, said = dated(arrivals)
    assert times == pytest.approx(arrivals) and not skips(said)
    assert np.mean([each.jitter_s for each in said[75:]]) == pytest.approx(jitter_s, rel=0.3, abs=0.001)


@pytest.mark.parametrize("size", [2, 5, 10])
def test_the_frames_of_a_burst_get_their_spacing_back(size):
    times, said = dated([FRAMES[index - index % size + size - 1] + 0.2 for index in range(150)])
    assert times[2 * size :] - 0.2 == pytest.approx(FRAMES[2 * size :], abs=0.002)
    assert not skips(said)


def test_frames_that_queued_through_a_stall_keep_their_times():
    times, said = dated([max(at, FRAMES[60]) if index > 50 else at for index, at in enumerate(FRAMES)])
    assert times == pytest.approx(FRAMES, abs=0.002) and not skips(said)


@pytest.mark.parametrize("gap_s", [0.4, 0.6, 2.0])
def test_a_gap_that_no_frames_fill_is_reported_once(gap_s):
    _, said = dated([at + gap_s * (index >= 60) for index, at in enumerate(FRAMES)])
    assert skips(said) == {60: pytest.approx(gap_s, abs=0.002)}


def test_extra_frames_show_a_delay_that_shrank():
    _, said = dated(
        [max(at - 0.4 * (index >= 60), FRAMES[60] * (index >= 60)) for index, at in enumerate(FRAMES)]
    )
    assert list(skips(said).values()) == [pytest.approx(-0.4, abs=PERIOD_S)]


@pytest.mark.parametrize("lost", [0.02, 0.1, 0.3])
def test_frames_lost_by_chance_are_seldom_a_skip(lost):
    rng = random.Random(0)
    arrivals = [index * PERIOD_S for index in range(1500) if rng.random() > lost]
    times, said = dated(arrivals)
    assert times == pytest.approx(arrivals)
    assert len(skips(said)) <= 0.01 * len(arrivals)


def test_only_a_frame_that_is_off_the_cadence_waits_for_others():
    clock, frame = CaptureClock(), Sighting(0, 0)
    for at in FRAMES[:40]:
        clock.date([(at, frame)], at)
    assert clock.burst_wait_s([(FRAMES[40], frame)]) == 0
    assert 0 < clock.burst_wait_s([(FRAMES[45], frame)]) < PERIOD_S / 2
    assert clock.burst_wait_s([(FRAMES[45], Sighting(0, 0, captured_at=1.0))]) == 0


@pytest.mark.parametrize("seed", range(5))
def test_stamps_on_any_clock_undo_any_unevenness(seed):
    rng = random.Random(seed)
    epoch, rate = rng.uniform(-1e9, 2e9), 1 + rng.uniform(-1e-4, 1e-4)
    arrivals = np.maximum.accumulate([at + rng.uniform(0.1, 0.9) for at in FRAMES]).tolist()
    times, said = dated(arrivals, [epoch + rate * at for at in FRAMES])
    assert np.ptp(times - FRAMES) < 0.015
    assert not skips(said) and not any(each.jitter_s for each in said)


@pytest.mark.parametrize("jump_s", [-3600, -1, 3600])
def test_a_clock_that_jumps_is_set_afresh(jump_s):
    times, _ = dated(FRAMES, [100 + at + jump_s * (index >= 60) for index, at in enumerate(FRAMES)])
    assert times == pytest.approx(FRAMES, abs=0.002)


def test_a_clock_that_stands_is_ignored():
    assert dated(FRAMES, [100.0] * len(FRAMES))[0] == pytest.approx(FRAMES)
