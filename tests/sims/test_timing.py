import asyncio
import math

import numpy as np
import pytest

from hal.detectors.aruco import ArucoDetector
from rc_async.assembly.simulated import make_world
from rc_async.config.run import SimConfig
from sims.camera import SimulatedCamera
from sims.pose import Pose
from sims.sightings import SimulatedSightings
from sims.timing import Timing
from sims.virtual_time import run_in_virtual_time
from tests.support.virtual import in_virtual_time, now

PERIOD_S = 1 / 15
UNEVEN = ["bursts", "steps", "wander", "stalls"]


def clock_hand(at):
    """A vehicle whose x tells the time."""
    assert at <= now()
    return Pose(100 + at, 200, 0)


def watch(timing, delay_s=1.0, seconds=100, **settings):
    """The arrival times, the scenes' times and the sightings, over whole cycles of every pattern."""

    async def collect():
        exact = {"jitter_s": 0, "lost_fraction": 0, "noise_px": 0} | settings
        async with SimulatedSightings(clock_hand, seed=3, delay_s=delay_s, timing=timing, **exact) as source:
            seen = []
            while now() < seconds + 2:
                seen.append((await source.next_sighting(), now()))
            return [(at, sighting.x - 100, sighting) for sighting, at in seen if at > 2]

    arrivals, scenes, sightings = zip(*run_in_virtual_time(collect()), strict=True)
    return np.array(arrivals), np.array(scenes), sightings


@pytest.mark.parametrize("pattern", UNEVEN)
@pytest.mark.parametrize("drops", [False, True])
@pytest.mark.parametrize("delay_s", [0.0, 0.12, 0.25, 1.0])
def test_every_pattern_has_the_mean_delay_asked_for(pattern, drops, delay_s):
    arrivals, scenes, _ = watch(Timing(pattern, drops), delay_s)
    assert np.mean(arrivals - scenes) == pytest.approx(delay_s, abs=0.04 if delay_s == 0 else 0.015)


@pytest.mark.parametrize(
    ("pattern", "range_s", "longest_gap_s"),
    [("bursts", 0.3, 0.33), ("steps", 0.4, 0.467), ("wander", 0.6, 0.073), ("stalls", 0.57, 0.63)],
)
def test_queued_frames_all_arrive_in_order(pattern, range_s, longest_gap_s):
    arrivals, scenes, _ = watch(Timing(pattern))
    assert np.diff(scenes) == pytest.approx(PERIOD_S)
    assert np.ptp(arrivals - scenes) == pytest.approx(range_s, abs=0.035)
    assert np.diff(arrivals).max() == pytest.approx(longest_gap_s, abs=0.035)


@pytest.mark.parametrize(("pattern", "range_s"), [("steps", 0.4), ("wander", 0.6)])
def test_with_dropping_the_cadence_shows_no_change_of_delay(pattern, range_s):
    arrivals, scenes, _ = watch(Timing(pattern, drops_frames=True))
    assert np.diff(arrivals) == pytest.approx(PERIOD_S)
    assert np.ptp(arrivals - scenes) == pytest.approx(range_s, abs=0.001)


def test_a_stall_that_drops_loses_its_frames():
    arrivals, scenes, _ = watch(Timing("stalls", drops_frames=True))
    assert arrivals - scenes == pytest.approx(1.0)
    assert np.diff(arrivals[1:][np.diff(arrivals) > 0.6]) == pytest.approx(5.0)
    assert len(arrivals) == pytest.approx(0.88 * 1500, abs=3)


def test_stamps_give_the_capture_time_from_another_origin():
    _, scenes, sightings = watch(Timing("wander", drops_frames=True, stamped=True))
    offsets = [sighting.captured_at for sighting in sightings] - scenes
    assert offsets.min() > 100 and np.ptp(offsets) < 1e-6
    assert watch(Timing("wander"), seconds=1)[2][0].captured_at is None


def test_noise_has_the_size_and_correlation_asked_for():
    y = np.array([seen.y for seen in watch(Timing(), seconds=400, noise_px=3, noise_correlation=0.9)[2]])
    assert y.std() == pytest.approx(3, rel=0.1)
    assert np.corrcoef(y[1:], y[:-1])[0, 1] == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("pattern", UNEVEN)
@pytest.mark.parametrize("drops", [False, True])
@in_virtual_time
async def test_a_camera_delivers_as_sightings_do_but_skips_to_the_newest_frame(pattern, drops):
    settings = {
        "seed": 3,
        "delay_s": 1.0,
        "jitter_s": 0,
        "lost_fraction": 0,
        "timing": Timing(pattern, drops, True),
    }
    source, camera = (
        SimulatedSightings(clock_hand, **settings),
        SimulatedCamera(clock_hand, size=(8, 8), **settings),
    )
    arrivals, frames = {}, []

    async def listen():
        while now() < 13:
            sighting = await source.next_sighting()
            arrivals[round(now(), 6)] = sighting.captured_at

    async def look():
        await asyncio.sleep(1)
        while now() < 12:
            frames.append((await camera.read(), now()))
            await asyncio.sleep(0.05)

    async with source, camera:
        await asyncio.gather(listen(), look())
    for frame, read_at in frames[1:]:
        newest = max(at for at in arrivals if at <= read_at + 1e-6)
        assert frame.captured_at == pytest.approx(arrivals[newest], abs=1e-5)


@pytest.mark.parametrize("width", [320, 1920])
@pytest.mark.parametrize("tilt_deg", [0, 20])
@in_virtual_time
async def test_another_width_shows_the_same_scene(width, tilt_deg):
    scale, settings = width / 640, {"start": (200, 300), "tilt_deg": tilt_deg}
    usual, world = make_world(SimConfig(**settings)), make_world(SimConfig(width=width, **settings))
    async with usual.sightings() as first, world.sightings() as second, world.camera() as camera:
        small, scaled, frame = await first.next_sighting(), await second.next_sighting(), await camera.read()
    assert scaled.frame_size == frame.image.shape[1::-1] == (width, width * 3 // 4)
    assert (scaled.x + 0.5, scaled.y + 0.5) == pytest.approx(
        ((small.x + 0.5) * scale, (small.y + 0.5) * scale)
    )
    found = ArucoDetector().detect(frame.image)
    assert math.dist((found.x, found.y), world.view.show(world.start)[:2]) < 1
    assert found.width == pytest.approx(38 * scale, rel=0.15)
