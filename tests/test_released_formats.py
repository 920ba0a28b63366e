"""What users stored with the released version opens whole, and its examples run."""

import asyncio
import gzip
import json
import os
import runpy
import shutil
import statistics
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import NonSeekingReader

from hal.detectors.loading import load_box_detector
from hal.runtimes.choice import open_runtime
from rc_async import Arrived, Seen, Situation, load_config, open_controller, read_events, replay_events
from rc_async.assembly.run import make_policy
from rc_async.assembly.saved import saved_calibration, with_saved_floor
from rc_async.cli.app import run
from sims.virtual_time import run_in_virtual_time

RELEASED = Path(__file__).resolve().parent / "released"
PATH_KEYS = {"policy", "model", "file", "folder"}


def assert_holds(section, file, values=None):
    """Every value in the TOML file is in the loaded section."""
    for key, written in (values or tomllib.loads(file.read_text())).items():
        loaded = getattr(section, key)
        if isinstance(written, dict):
            assert_holds(loaded, file, written)
        elif key in PATH_KEYS:
            assert loaded.resolve() == (file.parent / written).resolve()
        else:
            assert json.loads(json.dumps(loaded)) == written, key


@pytest.mark.parametrize("name", ["pixels.toml", "metres.toml"])
def test_a_config_keeps_every_value(name):
    assert_holds(load_config(RELEASED / "configs" / name), RELEASED / "configs" / name)


@pytest.fixture
def saved():
    return shutil.copytree(RELEASED / "saved", Path(os.environ["XDG_CONFIG_HOME"]) / "rc-async")


@pytest.mark.parametrize(
    ("sim", "file", "tolerance_px"),
    [
        ({"vehicle": "thesis"}, "calibrations/sim-d4b2706c0291.toml", 20),
        ({"vehicle": "tt"}, "calibrations/sim-54d8c0a42174.toml", 3),
        ({"tilt_deg": 20}, "cameras/sim-206712d54a20.toml", 20),
    ],
)
def test_a_run_finds_a_saved_calibration_and_drives_with_it(saved, sim, file, tolerance_px):
    async def drive():
        async with open_controller(load_config(sim={**sim, "render": False})) as vehicle:
            arrival = await vehicle.go_to(300, 300)
            assert_holds(vehicle.config, RELEASED / "saved" / file)
            return arrival

    assert run_in_virtual_time(drive()).position == pytest.approx((300, 300), abs=tolerance_px)


def test_the_calibrations_of_a_real_camera_and_a_named_vehicle_are_found(saved):
    config = with_saved_floor(load_config(hw="real", camera="0", vehicle="ble:rc-async-f43926"))
    config = config.model_copy(update={"calibration": saved_calibration(config, "28:CD:C1:F4:39:26")})
    assert_holds(config, RELEASED / "saved/cameras/real-98089e6d36f7.toml")
    assert_holds(config, RELEASED / "saved/calibrations/real-79bbcccc650e.toml")


@pytest.mark.parametrize("runtime", ["litert", "openvino"])
def test_a_policy_gives_the_values_that_it_gave(runtime):
    situation = Situation(
        x=100,
        y=300,
        heading_rad=0.5,
        previous_x=60,
        previous_y=280,
        target=(400, 200),
        field=(0, 0, 640, 480),
        step_px=50,
        turn_rad=0.5,
    )
    policy = make_policy(load_config(policy=RELEASED / "models/policy", runtime=runtime))
    assert policy.values(situation) == pytest.approx((0.2439, -0.1698, 0.0074), abs=1e-3)


@pytest.mark.parametrize("runtime", ["litert", "openvino"])
def test_a_detector_gives_the_box_that_it_gave(runtime):
    image = np.zeros((48, 64, 3), np.uint8)
    image[10:30, 20:44] = 250, 120, 30
    detector = load_box_detector(RELEASED / "models/boxes", open_runtime(runtime))
    best = detector.detect_all(image, 0.001)[0]
    assert detector.class_names == ("robot", "ball")
    assert (best.x, best.y, best.width, best.height) == pytest.approx((37.94, 13.06, 33.51, 27.12), abs=0.05)


@pytest.fixture(params=["step", "timed"])
def recording(request, tmp_path):
    file = tmp_path / "run.mcap"
    file.write_bytes(gzip.decompress((RELEASED / f"recordings/{request.param}.mcap.gz").read_bytes()))
    return file


def test_every_message_of_a_recording_is_read(recording):
    with recording.open("rb") as file:
        stored = NonSeekingReader(file).iter_messages(log_time_order=False)
        messages = [(channel.topic, json.loads(message.data)) for _, channel, message in stored]
    events = list(read_events(recording))
    assert [event.at for event in events] == [content["at"] for _, content in messages]
    assert Counter(topic for topic, _ in messages)["/estimates"] > 50
    assert [event.sighting.x for event in events if isinstance(event, Seen)] == [
        content["sighting"]["x"] for topic, content in messages if topic == "/sightings"
    ]
    assert [event.target for event in events if isinstance(event, Arrived)] == [(260, 330)]


def test_a_recording_replays_nearer_to_the_truth_than_its_sightings(recording, tmp_path):
    moments = list(replay_events(read_events(recording)))
    moving = [moment for moment in moments[len(moments) // 2 :] if moment.is_moving and moment.error_px]
    assert len(moving) > 10
    errors = [
        statistics.median(getattr(moment, name) for moment in moving)
        for name in ("error_px", "sighting_error_px")
    ]
    assert errors[0] < errors[1]
    assert run(["replay", str(recording), "--out", str(tmp_path / "report")]) == 0
    assert (tmp_path / "report/report.html").exists()


def test_a_policy_resumes_training_from_its_checkpoint(tmp_path):
    from rc_async.training.dqn.checkpoints import train_checkpoints
    from rc_async.training.dqn.recipe import DEFAULT

    folder = shutil.copytree(RELEASED / "checkpoints/dqn", tmp_path / "dqn")
    checkpoints = train_checkpoints(replace(DEFAULT, cells=16, steps=8192), folder, lambda checkpoint: None)
    assert [checkpoint.tally.steps for checkpoint in checkpoints] == [2048, 4096, 6144, 8192]
    assert (folder / "000000002048.pt").read_bytes() == (
        RELEASED / "checkpoints/dqn/000000002048.pt"
    ).read_bytes()


def test_supervised_training_resumes_from_its_checkpoint(tmp_path):
    import torch

    from rc_async.training.fit import Schedule, fit

    asked = []
    history = fit(
        torch.nn.Linear(2, 1),
        lambda step: asked.append(step) or (torch.eye(2), torch.ones(2, 1)),
        lambda output, target: {"square": ((output - target) ** 2).mean()},
        Schedule(502),
        checkpoint=Path(shutil.copy(RELEASED / "checkpoints/fit.pt", tmp_path)),
    )
    assert asked == [500, 501]
    assert history["square"][500] == pytest.approx(history["square"][499], abs=0.001)


@pytest.mark.parametrize(
    ("name", "arrivals"), [("square.py", 5), ("own_policy.py", 1), ("watch_events.py", 1)]
)
def test_an_example_drives_unchanged(name, arrivals, monkeypatch, capsys):
    monkeypatch.setattr(asyncio, "run", run_in_virtual_time)
    runpy.run_path(str(RELEASED / "examples" / name), run_name="__main__")
    assert capsys.readouterr().out.count("Arrived(") == arrivals


def test_the_example_backend_keeps_the_contract_unchanged(capsys):
    runpy.run_path(str(RELEASED / "examples/wifi_backend.py"), run_name="__main__")
    assert "keeps the contract" in capsys.readouterr().out
