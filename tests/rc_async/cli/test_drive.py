import json
import math
import re
import shutil
import subprocess
import sys

import cv2
import pytest

from rc_async import Arrived, models, read_events
from rc_async.cli.app import run
from sims.world import World


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_demo_ends_with_a_summary_and_a_picture_and_needs_no_extra(tmp_path):
    program = "import sys; from rc_async.cli.app import run; print(run(['--fast']), *sys.modules)"
    lines = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True
    ).stdout.splitlines()
    status, *modules = lines[-1].split()
    assert status == "0"
    assert sum("reached in" in line for line in lines) == 3
    assert not {"torch", "gymnasium", "onnx", "matplotlib", "openvino"} & set(modules)
    (picture,) = tmp_path.glob("runs/*.png")
    assert cv2.imread(str(picture)).shape == (480, 640, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "absent.toml"], "absent.toml: No such file"),
        (["--model", "absent"], "absent"),
        (["--delay", "nan"], "finite"),
        (["--add-delay", "-5"], "--add-delay: Input should be greater"),
        (["--ui", "8000"], "--ui: give HOST:PORT"),
        (["--tolerance", "0"], "--tolerance: Input should be greater"),
        (["--picture", "path.jpg"], "must end in .png"),
        (["--target", "nan,5"], "--target: Input should be a finite"),
        (["--target", "480"], "two numbers"),
        (["--target=480,100", "--target"], "two numbers"),
        (["--target", "-5,100"], "outside the field"),
        (["--target", "480,100", "--target", "900,100"], "(900, 100) is outside the field"),
        (["--target", "5,100"], "(5, 100) is outside the field"),
        (["--hw", "real"], "fast is for simulated devices"),
        (["--vehicle", "ble"], "Add --hw real"),
    ],
)
def test_a_bad_option_exits_2_and_names_the_mistake(arguments, message, capsys):
    assert run(["--fast", *arguments]) == 2
    printed = capsys.readouterr()
    assert message in printed.err
    assert "Calibrating" not in printed.err


@pytest.mark.parametrize("option", ["--model", "--policy"])
def test_a_model_of_the_wrong_shape_exits_2(tmp_path, option, capsys):
    right, wrong = (models.TAG, models.POLICY) if option == "--model" else (models.POLICY, models.TAG)
    folder = shutil.copytree(right, tmp_path / "model")
    for file in folder.glob("*.tflite"):
        shutil.copy(next(wrong.glob("*.tflite")), file)
    assert run(["--fast", option, str(folder)]) == 2
    assert "shape" in capsys.readouterr().err


def test_a_route_past_the_limit_is_refused(capsys):
    assert run(["--fast", *["--target", "100,100"] * 10_001]) == 2
    assert "--target: " in (said := capsys.readouterr().err) and "at most 10000" in said


def test_the_picture_overwrites_nothing(tmp_path):
    (tmp_path / "photo.png").write_text("precious")
    assert run(["--fast", "--picture", "photo.png"]) == 2
    assert (tmp_path / "photo.png").read_text() == "precious"


def test_an_empty_file_may_take_the_recording(tmp_path):
    (tmp_path / "run.mcap").touch()
    assert run(["--fast", "--target", "150,400", "--record", "run.mcap"]) == 0
    assert any(isinstance(event, Arrived) for event in read_events("run.mcap"))


def test_a_failed_trip_exits_1(tmp_path, capsys):
    wall = [[300, -10], [320, -10], [320, 490], [300, 490]]
    (tmp_path / "walled.toml").write_text(f"[field]\nkeep_out = {json.dumps([wall])}")
    assert run(["--fast", "--config", "walled.toml", "--target", "580,240"]) == 1
    assert "No way to the target" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("vehicle", "figure"), [("thesis", r"Step +(4[6-9]|5[0-7])\."), ("tt", r"Speed +\d+ px/s")]
)
def test_calibrate_shows_the_figures_and_the_next_run_starts_from_them(vehicle, figure, capsys):
    def outcome():
        assert run(["--fast", "--sim-vehicle", vehicle, "--add-delay", "2000", "--target", "480,100"]) == 0
        return re.search(r"reached in .*", capsys.readouterr().out)[0]

    first = outcome()
    assert run(["calibrate", "--fast", "--sim-vehicle", vehicle, "--seed", "1"]) == 0
    shown = capsys.readouterr().out
    assert re.search(figure, shown)
    assert re.search(r"Delay +[23]\d\d ms", shown)
    assert outcome() != first  # The same seed would give the same run from the same figures.


def drive_without_frames(capsys, tmp_path, *arguments, sim=""):
    (tmp_path / "quick.toml").write_text(f"[sim]\nrender = false\n{sim}")
    assert run(["--fast", "--config", "quick.toml", *arguments]) == 0
    printed = capsys.readouterr()
    return printed, float(re.search(r"stopped ([\d.]+) px", printed.out)[1])


def test_the_tolerance_can_be_chosen(capsys, tmp_path):
    printed, distance_px = drive_without_frames(capsys, tmp_path, "--target", "110,400", "--tolerance", "50")
    assert distance_px == pytest.approx(40, abs=2)
    assert "noisy" not in printed.out + printed.err


@pytest.mark.parametrize(("option", "asked"), [([], "3"), (["--tolerance", "1.5"], "1.5")])
def test_a_tolerance_that_noise_hides_is_not_claimed(capsys, tmp_path, option, asked):
    sim = 'vehicle = "tt"\nnoise_px = 3\nnoise_correlation = 0.9'
    printed, _ = drive_without_frames(capsys, tmp_path, "--target", "300,300", *option, sim=sim)
    for said in printed:
        assert (
            float(re.search(rf"within (\S+) px; the sightings are too noisy to show {asked} px", said)[1]) > 3
        )


def test_an_agent_that_overshoots_says_where_it_stopped(capsys, tmp_path, monkeypatch):
    world = World(delay_s=0.26, memory_s=100)
    monkeypatch.setattr("rc_async.assembly.run.make_world", lambda _: world)
    late = ["--agent", "naive", "--delay", "260", "--add-delay", "2740", "--target", "250,400"]
    printed, distance_px = drive_without_frames(capsys, tmp_path, *late)
    assert distance_px == pytest.approx(math.dist(world.body.pose_at(100)[:2], (250, 400)), abs=3)
    assert distance_px > 60 and "passed within 30 px" in printed.out
