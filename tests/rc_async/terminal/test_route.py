import math
import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from rc_async import (
    CommandReport,
    Estimated,
    Seen,
    Sighting,
    TripStarted,
    load_config,
    read_columns,
    read_events,
)
from rc_async.cli.app import run
from rc_async.cli.options import parse_route
from rc_async.recording.path_figures import path_figures, smooth_line
from rc_async.terminal import drive

EIGHT = Path(__file__).parents[3] / "examples/eight.svg"
QUICK = '[sim]\nrender = false\nvehicle = "timed"\n'


@pytest.fixture(autouse=True)
def in_a_folder_with_a_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quick.toml").write_text(QUICK)


def drive_with(*arguments):
    return run(["--fast", "--no-ui", "--config", "quick.toml", "--record", "run.mcap", *map(str, arguments)])


def recorded(kind):
    return [event for event in read_events("run.mcap") if isinstance(event, kind)]


def test_a_drawing_is_fitted_driven_at_the_speed_and_reported(capsys):
    assert drive_with("--path", EIGHT, "--speed", 70, "--picture", "path.png") == 0
    said = capsys.readouterr()
    rms_px, speed = map(float, re.search(r"sightings.* ([\d.]+) px RMS.* (\d+) px/s", said.out).groups())
    assert "Following the path" in said.err and rms_px < 8 and 50 < speed < 77
    (trip,) = recorded(TripStarted)
    assert np.ptp(trip.path, axis=0) == pytest.approx((505, 284), abs=6)
    assert max(read_columns("run.mcap")["seen_x"]) > 560
    x, y = map(round, trip.path[300])
    assert cv2.imread("path.png")[y, x] @ [0, -1, 1] > 20, "the path is drawn in red"


def test_a_config_names_a_table_beside_it_and_an_option_takes_its_place():
    Path("mine").mkdir()
    Path("mine/path.csv").write_text("x;y\n150,5;400\n250;400\n250;300\n")
    Path("mine/run.toml").write_text(f'path = "path.csv"\n{QUICK}')
    assert run(["--fast", "--no-ui", "--config", "mine/run.toml", "--record", "run.mcap"]) == 0
    assert [trip.path for trip in recorded(TripStarted)] == [((150.5, 400), (250, 400), (250, 300))]
    assert load_config("mine/run.toml", **parse_route("1,2")).path is None
    Path("mine/run.toml").write_text("targets_m = [[1, 2, 90]]")
    assert load_config("mine/run.toml", path="a.svg").targets_m == ()


@pytest.mark.parametrize(
    ("table", "more", "message"),
    [
        ("100,400\n900,400", [], "path.csv: The path's corner (900, 400) is outside the field"),
        ("100,400\n300,470\n400,400", [], "is outside the field"),
        ("100,400\n300,oops", [], "path.csv, line 2"),
        ("100,400\n300,400", ["--target", "1,2"], "targets or a path, but not both"),
        ("100,400\n300,400", ["--agent", "kalman"], "Use the predictive agent"),
        ("100,400\n300,400", ["--speed", "0"], "--speed: "),
        (None, ["--target", "200,400,90", "--target", "5,5,90"], "outside the field"),
        (None, ["--target", "200,400,1000"], "--target: a heading is -360 to 360"),
        (None, ["--target", "200,400,north"], "is no target"),
        (None, ["--target", "200,400,90,1"], "is no target"),
    ],
)
def test_a_bad_route_exits_2_before_any_motion(table, more, message, monkeypatch, capsys):
    heard = []
    monkeypatch.setattr(drive, "ProgressLog", lambda _: heard.append)
    Path("path.csv").write_text(table or "")
    assert drive_with(*(["--path", "path.csv"] if table else []), *more) == 2
    assert message in capsys.readouterr().err
    assert not any(
        getattr(event.command, "duration_s", 0) for event in heard if isinstance(event, CommandReport)
    )


def test_a_speed_that_cannot_be_kept_to_is_pointed_out(capsys):
    assert drive_with("--sim-vehicle", "thesis", "--target", "170,400", "--speed", 10) == 0
    assert "speed limit has no effect" in capsys.readouterr().err


def test_targets_are_parsed_with_and_without_a_heading():
    assert parse_route("1, 2\n3,4, -90°") == {"targets": [(1, 2), (3, 4, -90)]}
    assert parse_route("0.5,0.3 M\n1m,2m,45") == {"targets_m": [(0.5, 0.3), (1, 2, 45)]}


@pytest.mark.parametrize(
    ("target", "floor_points", "heading_deg"),
    [
        ("250,300,200", None, 200),
        ("1m,0.5m,30", [[0, 0], [0, 1], [1, 1], [1, 0]], 120),  # The floor's x axis points down the picture.
    ],
)
def test_it_parks_with_the_heading(target, floor_points, heading_deg, capsys):
    if floor_points:
        corners = [[150, 100], [350, 100], [350, 300], [150, 300]]
        floor = f"[floor]\nframe_size = [640, 480]\npoints_px = {corners}\npoints_m = {floor_points}"
        Path("quick.toml").write_text(QUICK + floor)
    assert drive_with("--target", target) == 0
    last = recorded(Estimated)[-1]
    assert math.dist((last.x, last.y), (250, 300)) < 4
    assert math.degrees(last.heading_rad) % 360 == pytest.approx(heading_deg, abs=4)
    assert int(re.search(r"facing (\d+)°", capsys.readouterr().out)[1]) == pytest.approx(heading_deg, abs=4)


def test_the_figures_leave_out_the_way_to_a_closed_path_and_the_parking():
    def around(angle, radius):
        return 300 + radius * math.cos(angle), 240 + radius * math.sin(angle)

    line = smooth_line([around(angle, 100) for angle in np.linspace(0, math.tau, 60)], 38)
    lap = [around(angle, 104) for angle in np.linspace(0, math.tau, 100)]
    places = [*np.linspace((600, 240), lap[0], 50), *lap, *[lap[-1]] * 50]
    sightings = [Seen(index / 10, Sighting(*place)) for index, place in enumerate(places)]
    assert path_figures(line, sightings, 38) == pytest.approx((4, 4, 100 * math.tau / 9.9), abs=0.4)
    assert path_figures(line, sightings[:40], 38) is None and path_figures(line, [], 38) is None
