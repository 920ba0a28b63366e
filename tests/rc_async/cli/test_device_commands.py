import asyncio
import math
import re
import signal

import pytest

from hal.cameras.open import open_camera
from hal.sightings.zeromq import ZeroMqSightings
from rc_async.cli.app import run
from tests.support.program import running, serve_sim


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    with serve_sim(tmp_path_factory.mktemp("sim"), "--sim-vehicle", "timed") as served:
        yield served


@pytest.fixture(autouse=True)
def no_system_bus(monkeypatch, tmp_path):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={tmp_path}/absent")


@pytest.mark.parametrize("source", ["camera", "positions"])
def test_doctor_passes_a_sound_chain_and_moves_nothing(sim, source, capsys):
    assert run(["doctor", *getattr(sim, source), *sim.vehicle]) == 0
    said = capsys.readouterr().out
    assert "timed vehicle" in said and "Round trip" in said
    assert bool(re.search(r"ok +Tag +3[789] px", said)) == (source == "camera")
    assert set(sim.path()) == {(70, 400)}


def test_doctor_names_all_that_is_missing(tmp_path, capsys):
    assert run(["doctor", "--camera", f"{tmp_path}/video0"]) == 1
    said = capsys.readouterr().out
    assert said.count("FAIL") == 2 and "no camera" in said and "Bluetooth is not available" in said


def test_devices_lists_the_rest_though_bluetooth_is_missing(capsys):
    assert run(["devices"]) == 0
    said = capsys.readouterr().out
    assert "Bluetooth is not available" in said and "--runtime openvino --device CPU" in said


async def test_serve_sightings_publishes_what_the_camera_sees(sim, tmp_path):
    with running("serve-sightings", *sim.camera, "--bind", "tcp://127.0.0.1:0", cwd=tmp_path) as server:
        url = server.stdout.readline().split()[3].rstrip(".")
        async with ZeroMqSightings(url) as source:
            seen = await asyncio.wait_for(source.next_sighting(), 60)
        server.send_signal(signal.SIGTERM)
        assert (server.stdout.read(), server.wait()) == ("", 143)
    assert math.dist((seen.x, seen.y), (70, 400)) < 2 and abs(seen.heading_rad) < 0.2 and seen.age_s > 0
    assert seen.captured_at is not None


@pytest.mark.parametrize(("text", "stamped"), [("", True), ("[sim]\nstamped = false", False)])
async def test_serve_sim_stamps_frames_and_sightings_unless_told_not_to(tmp_path, text, stamped):
    (tmp_path / "sim.toml").write_text(text)
    with serve_sim(tmp_path, "--config", "sim.toml") as sim:
        async with open_camera(sim.camera[1]) as camera, ZeroMqSightings(sim.positions[1]) as source:
            taken = await camera.read(), await source.next_sighting()
    assert [each.captured_at is not None for each in taken] == [stamped] * 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT])
def test_serve_sim_ends_quietly_on_a_signal(tmp_path, number):
    with serve_sim(tmp_path) as served:
        served.process.send_signal(number)
        assert (served.process.stdout.read(), served.process.wait()) == ("", 128 + number)


def test_serve_sim_keeps_an_existing_file(tmp_path, capsys):
    (tmp_path / "truth.csv").write_text("mine")
    assert run(["serve-sim", "--truth", str(tmp_path / "truth.csv")]) == 2
    assert (tmp_path / "truth.csv").read_text() == "mine" and "exists" in capsys.readouterr().err
