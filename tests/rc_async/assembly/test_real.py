import asyncio
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from hal.concurrency.opening import open_together
from hal.contracts.vehicle import Stage, Step
from hal.errors import DeviceError, InputError
from hal.sightings.camera import CameraSightings
from hal.vehicle.driver import VehicleDriver
from rc_async.assembly.real import make_camera, make_vehicle
from rc_async.config.loading import load_config
from sims.fakes import FakeCamera, FakeDetector
from sims.link import SimulatedLink
from sims.serve.terminal import serve_on_terminal
from sims.virtual_time import ModelledOffload
from sims.world import World
from tests.support.virtual import in_virtual_time
from tests.support.word_firmware import WordFirmware

WORDS = '[words]\nforward = "fwd"\nleft = "lft"\nright = "rgt"\n'


async def test_a_few_lines_of_config_drive_firmware_with_its_own_words(tmp_path):
    (tmp_path / "robot.toml").write_text(WORDS + 'stop = "off"\ndone = "done"\n[link]\nbaud = 9600\n')
    async with serve_on_terminal(SimulatedLink(firmware := WordFirmware(), seed=0)) as port:
        async with make_vehicle(load_config(tmp_path / "robot.toml", vehicle=f"serial:{port}")) as vehicle:
            assert await vehicle.send(Step("R")) is Stage.ENDED
        while len(firmware.heard) < 3:
            await asyncio.sleep(0.02)
    assert [word for _, word in firmware.heard] == ["off", "rgt", "off"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WORDS + 'stop = "fwd"', "word of its own"),
        (WORDS + "stop_works_mid_move = true", "needs a word for stop"),
        (WORDS + 'stop = "arrêt"', "words.stop.*ASCII"),
        ('[link]\nwrite_uuid = "FFE1"', "both"),
        ('[link]\nwrite_uuid = "FFE"', "link.write_uuid"),
        ("[capture]\nfps = nan", "capture.fps"),
    ],
)
def test_a_mistake_in_the_device_config_is_named(tmp_path, text, cause):
    (tmp_path / "robot.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "robot.toml")


def test_a_camera_password_is_used_but_never_shown_or_stored():
    config = load_config(camera="rtsp://me:secret@camera/1")
    assert "secret" in config.camera and "secret" not in f"{config!r} {config} {config.model_dump_json()}"


def test_a_users_own_backends_plug_in(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    example = Path(__file__).parents[3] / "examples/wifi_backend.py"
    config = load_config(camera="sims.fakes:FakeCamera", vehicle=f"{example}:WifiLink")
    assert isinstance(make_camera(config), FakeCamera) and isinstance(make_vehicle(config), VehicleDriver)


@in_virtual_time
async def test_one_error_names_all_that_is_missing():
    camera, world = FakeCamera(), World()
    camera.plugged_in = False
    world.link.drop(for_s=9)
    with pytest.raises(DeviceError, match=r"(?s)unplugged.*out of range"):
        async with AsyncExitStack() as stack:
            sightings = CameraSightings(camera, FakeDetector(), ModelledOffload())
            await open_together(stack, {"Camera": sightings, "Vehicle": VehicleDriver(world.link)})


@in_virtual_time
async def test_the_vehicle_is_stopped_before_a_camera_that_opened_later_is_closed():
    class SlowCamera(FakeCamera):
        async def __aenter__(self):
            await asyncio.sleep(3)

        async def __aexit__(self, *exc_info):
            still_enabled.append(world.firmware.accepts_moves)

    world, still_enabled = World(), []
    async with AsyncExitStack() as stack:
        sightings = CameraSightings(SlowCamera(), FakeDetector(), ModelledOffload())
        await open_together(stack, {"Camera": sightings, "Vehicle": VehicleDriver(world.link)})
    assert still_enabled == [False]
