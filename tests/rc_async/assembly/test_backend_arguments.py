import sys
from pathlib import Path

import pytest

from hal.addresses import redact
from rc_async import Fault, InputError, load_config, read_events
from rc_async.assembly.real import make_camera, make_sightings, make_vehicle
from rc_async.camera_calibration.saved import camera_file
from rc_async.cli.app import run
from rc_async.config.run import Config

BACKENDS = """
from rc_async import DeviceError, FakeCamera, FakeMotors, SimulatedFirmware, SimulatedLink

calls = []

def link(host, port=7000, login=None):
    calls.append((host, port, login))
    if port < 0:
        raise ValueError(f"no port for {login}")
    return SimulatedLink(SimulatedFirmware(FakeMotors(), timed=True), seed=0)

def camera(**arguments):
    calls.append(arguments)
    return FakeCamera()

class Failing:
    silence_cause = ""
    def __init__(self, host, token, unused): self._words = f"{host} turned down {token}."
    async def __aenter__(self): return self
    async def __aexit__(self, *exc_info): pass
    async def next_sighting(self): raise DeviceError(self._words)
    def reopen(self): pass
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "with_arguments.py").write_text(BACKENDS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(redact, "_secrets", set())
    yield
    sys.modules.pop("with_arguments", None)


def config_of(text, **options):
    Path("run.toml").write_text(text)
    return load_config("run.toml", **options)


def test_each_factory_gets_its_own_arguments_with_their_types():
    config = config_of(
        'vehicle = "with_arguments:link"\nvehicle_arguments = {host = "car", port = 81}\n'
        "[camera_arguments]\nsize = [64, 48]\nflip = true",
        camera="with_arguments:camera",
    )
    make_vehicle(config), make_camera(config)
    assert sys.modules["with_arguments"].calls == [("car", 81, None), {"size": [64, 48], "flip": True}]


@pytest.mark.parametrize(
    ("vehicle", "arguments", "cause"),
    [
        ("with_arguments:link", "{}", "missing 1 .*'host'. Its arguments are: host, port, login"),
        ("with_arguments:link", '{hots = "car"}', "unexpected keyword argument 'hots'. Its arguments"),
        ("with_arguments:link", '{host = "car", port = "81"}', "cannot be made: '<' not supported"),
        (
            "with_arguments:link",
            "{host = 'car', port = -1, login = {user = 'me', password = 'a\\b c'}}",
            r"no port for {'user': 'me', 'password': '\*\*\*'}",
        ),
        ("with_arguments:link", '"car"', "vehicle_arguments: give a section"),
        ("serial:absent", "{baud = 9600}", "only for a backend of your own"),
    ],
)
def test_a_mistake_is_named(vehicle, arguments, cause):
    with pytest.raises(InputError, match=cause):
        make_vehicle(config_of(f'vehicle = "{vehicle}"\nvehicle_arguments = {arguments}'))


def test_a_built_in_source_takes_no_arguments():
    with pytest.raises(InputError, match="positions_arguments is only for"):
        make_sightings(Config(positions="tcp://127.0.0.1:0", positions_arguments={"a": 1}), None)


def test_an_option_that_replaces_the_device_drops_its_arguments():
    text = 'vehicle = "with_arguments:link"\nvehicle_arguments = {host = "car"}'
    assert config_of(text, vehicle="other:link").vehicle_arguments == {}
    assert config_of(text, vehicle="with_arguments:link").vehicle_arguments == {"host": "car"}


def test_a_secret_reaches_neither_the_terminal_nor_the_recording(capfd):
    config = config_of(
        'hw = "real"\nvehicle = "with_arguments:link"\npositions = "with_arguments:Failing"\n'
        'vehicle_arguments = {host = "car"}\n'
        'positions_arguments = {host = "tracker", token = "hunter2", unused = "hunter3"}'
    )
    assert run(["--config", "run.toml", "--no-ui", "--record", "run.mcap", "--target", "300,200"]) == 1
    said, events = "".join(capfd.readouterr()), list(read_events(Path("run.mcap")))
    assert "tracker turned down ***." in said
    assert [event.cause for event in events if isinstance(event, Fault)] == ["tracker turned down ***."]
    assert "hunter" not in said + repr(config) + repr(events) + Path("run.mcap").read_text("latin-1")


def test_a_cameras_calibration_belongs_to_its_arguments_but_not_its_secrets():
    def file(**arguments):
        return camera_file(Config(hw="real", camera="with_arguments:camera", camera_arguments=arguments))

    assert file(channel=1) != file(channel=2)
    assert file(channel=1, password="old") == file(password="new", channel=1)
    assert file(url="http://me:old@cam") == file(url="http://me:new@cam")
