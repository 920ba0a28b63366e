import asyncio
import gzip
import math
from pathlib import Path

import cv2
import numpy as np
import pytest

from rc_async import (
    Abilities,
    Config,
    Estimated,
    InputError,
    Seen,
    Sighting,
    TrackingStarted,
    TripStarted,
    read_columns,
    read_events,
)
from rc_async.cli.app import run
from rc_async.recording.overlay import ESTIMATE, SEEN, TARGET
from rc_async.recording.reader import read_run
from rc_async.recording.video import FPS, drawn_frames
from tests.support.recorded import record

RELEASED = Path(__file__).parents[2] / "released/recordings"


@pytest.fixture
def released(request, tmp_path):
    file = tmp_path / "run.mcap"
    file.write_bytes(gzip.decompress((RELEASED / f"{request.param}.mcap.gz").read_bytes()))
    return file


def of_kind(kind, events):
    return [event for event in events if isinstance(event, kind)]


def has_colour(image, x, y, colour):
    return np.abs(image[round(y), round(x)].astype(int) - colour).max() < 60


@pytest.mark.parametrize(("released", "moves"), [("step", "F"), ("timed", "M")], indirect=["released"])
def test_the_columns_hold_every_sighting_with_its_estimate(released, moves):
    columns, events = read_columns(str(released)), list(read_events(released))
    seen = of_kind(Seen, events)
    assert {len(column) for column in columns.values()} == {len(seen)}
    assert all(isinstance(cell, int | float | str) for column in columns.values() for cell in column)
    assert columns["seen_x"] == [event.sighting.x for event in seen]
    estimates = {event.at: event.y for event in of_kind(Estimated, events)}
    np.testing.assert_equal(columns["y"], [estimates.get(event.at, math.nan) for event in seen])
    assert columns["time_s"][-1] == seen[-1].at - seen[0].at
    assert (columns["trip"][-1], columns["target_x"][-1], columns["target_y"][-1]) == (1, 260, 330)
    assert {moves, ""} <= set(columns["command"])
    assert [command == "M" for command in columns["command"]] == [not math.isnan(x) for x in columns["left"]]


@pytest.mark.parametrize("released", ["step"], indirect=True)
def test_a_damaged_recording_gives_its_first_rows_and_a_warning(released):
    whole = read_columns(released)["seen_x"]
    released.write_bytes(released.read_bytes()[:30_000])
    with pytest.warns(UserWarning, match="cut short"):
        part = read_columns(released)["seen_x"]
    assert 10 < len(part) < len(whole) and part == whole[: len(part)]
    with pytest.raises(InputError, match="No such file"):
        read_columns(released.with_name("absent.mcap"))


@pytest.mark.parametrize("released", ["timed"], indirect=True)
def test_the_video_lasts_as_long_as_the_run_and_overwrites_nothing(released, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run(["replay", str(released), "--video", "new/run.mp4"]) == 0
    events, video = list(read_events(released)), cv2.VideoCapture("new/run.mp4")
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) == pytest.approx(
        events[-1].at - of_kind(Seen, events)[0].at, abs=0.15
    )
    while (frame := video.read()[1]) is not None:
        last = frame
    estimate = of_kind(Estimated, events)[-1]
    assert last.shape == (480, 640, 3) and has_colour(last, estimate.x, estimate.y, ESTIMATE)
    before, reports = Path("new/run.mp4").read_bytes(), list(Path("runs").iterdir())
    for name, cause in ("new/run.mp4", "it exists"), ("run.gif", "must end in .mp4"):
        assert run(["replay", str(released), "--video", name]) == 2 and cause in capsys.readouterr().err
    assert Path("new/run.mp4").read_bytes() == before and list(Path("runs").iterdir()) == reports


def test_it_is_drawn_over_the_recorded_frames_with_the_zones_of_its_time(tmp_path):
    zone = [(300, 100), (400, 100), (400, 200), (300, 200)]

    async def add_zone(controller):
        await asyncio.sleep(1.5)
        controller.reconfigure(Config(**{**dict(controller.config), "field": {"keep_out": [zone]}}))
        await asyncio.sleep(0.5)

    record(add_zone, sim={"render": True}, recording={"file": tmp_path / "run.mcap", "frames": True})
    first, *_, last = drawn_frames(read_run([tmp_path / "run.mcap"], pytest.fail))
    assert first[380:420, 50:90].max(axis=2).min() < 70 and first[380:420, 50:90].min(axis=2).max() > 120, (
        "the tag"
    )
    redness = [np.mean(image[110:190, 310:390] @ [0, -1, 1]) for image in (first, last)]
    assert redness[1] > redness[0] + 30


def test_a_large_picture_is_scaled_with_its_marks_and_a_long_silence_is_cut_short():
    size = (2561, 1443)
    start = TrackingStarted(0.0, Config(), size, Abilities(timed=True), 0.05)
    trip = TripStarted(0.0, (2000, 1000), (400, 2000), (1000, 1000))
    seen = [Seen(at, Sighting(x, 600, size)) for at, x in ((0, 400), (0.5, 800), (86_400, 1200))]
    for count, image in enumerate(drawn_frames([start, trip, *seen]), 1):
        assert image.shape == (722, 1280, 3) and count < 7 * FPS
    assert has_colour(image, 600, 500, TARGET)
    assert has_colour(image, 500, 300, SEEN) and not has_colour(image, 700, 300, SEEN)
