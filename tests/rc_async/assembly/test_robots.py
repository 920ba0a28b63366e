import math
import sys
from functools import partial
from types import SimpleNamespace
from typing import get_args

import pytest
from structlog.testing import capture_logs

from benchmarks.trials.robots import ROBOTS
from hal.contracts.vehicle import Stage, Step
from hal.errors import DeviceError, InputError
from hal.robots.catalogue import CODECS, robot_advertised
from rc_async.assembly.real import make_vehicle
from rc_async.assembly.robot import pose_in_metres
from rc_async.assembly.run import open_controller
from rc_async.checks import inventory
from rc_async.checks.vehicle import check_answers
from rc_async.cli.app import run
from rc_async.config.choices import RobotName
from rc_async.config.loading import load_config
from rc_async.config.run import Config
from rc_async.events import Estimated
from rc_async.geometry.mapping import floor_for
from sims.robots.mbot import SimulatedMbot
from sims.world import World
from tests.support.bleak_on_bumble import plug_in_adapter
from tests.support.gatt_vehicle import LEGO, Air, GattVehicle
from tests.support.robots import FLOOR, Bench, NoWheels
from tests.support.virtual import in_virtual_time


@pytest.fixture(autouse=True)
def no_system_bus(monkeypatch, tmp_path):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={tmp_path}/absent")


async def switch_on(monkeypatch, robot, name):
    air, wheels = Air(), NoWheels()
    await plug_in_adapter(air, monkeypatch)
    firmware = (partial(SimulatedMbot, deaf_s=0) if robot == "mbot" else ROBOTS[robot].firmware)(wheels)
    return await GattVehicle(
        air, firmware, name, "hm-10" if robot == "letters" else robot
    ).switch_on(), wheels


def test_the_option_offers_every_codec():
    assert {*get_args(RobotName)} == CODECS.keys()


@pytest.mark.parametrize(
    ("robot", "is_given"),
    [("mbot", True), ("letters", True), ("mbot", False), ("toio", False), ("lego", False)],
)
@in_virtual_time
async def test_a_named_ble_robot_is_driven_by_the_option_or_by_its_services(monkeypatch, robot, is_given):
    _, wheels = await switch_on(monkeypatch, robot, "Mine")
    async with make_vehicle(Config(vehicle="ble:mine", robot=robot if is_given else None)) as vehicle:
        assert type(vehicle.codec) is CODECS[robot] and await vehicle.send(Step("F")) is Stage.ENDED
    assert any(left == right > 0 for _, left, right in wheels.changes) and wheels.changes[-1][1:] == (0, 0)


@in_virtual_time
async def test_a_robot_that_was_not_named_is_listed_but_never_picked(monkeypatch):
    mbot, _ = await switch_on(monkeypatch, "mbot", "Makeblock_LE")
    with pytest.raises(DeviceError, match="In range: Makeblock_LE"):
        await make_vehicle(Config()).__aenter__()
    with pytest.raises(InputError, match="Name the mBot with --vehicle"):
        make_vehicle(Config(robot="mbot"))
    ((option, _),) = await inventory._radios()
    assert option == f"--vehicle ble:{mbot.address} --robot mbot" and not mbot.connections


def test_hubs_and_cubes_are_told_by_their_adverts():
    assert robot_advertised("Renamed", frozenset({LEGO(3).lower()})) == "lego"
    assert robot_advertised("toio-a1B", frozenset()) == "toio" and not robot_advertised("Phone", frozenset())


@pytest.mark.parametrize(
    ("robot", "measured", "warned"),
    [
        ("mbot", 1, 1),
        ("toio", 0, 0),
        ("lego", 1, 0),
        ("lego-plain", 1, 1),
        ("elegoo", 1, 0),
        ("letters", 0, 1),
        ("ros2", 0, 1),
    ],
)
@in_virtual_time
async def test_doctor_checks_each_robot_without_moving_it(robot, measured, warned):
    bench = Bench(robot)
    connected, trip, *warnings = await check_answers(bench.driver, numbered=True)
    assert bench.codec.title in connected.fact and trip.verdict == "ok" and (" ms" in trip.fact) == measured
    assert len(warnings) == warned and len(bench.wheels.changes) == 1


@in_virtual_time
async def test_a_run_over_a_users_own_link_warns_once(monkeypatch):
    bench, world = Bench("mbot"), World()
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(
        sys.modules, "mine", SimpleNamespace(link=lambda: bench.link, eyes=lambda: world.sightings())
    )
    config = Config(
        hw="real", vehicle="mine:link", positions="mine:eyes", robot="mbot", recording={"enabled": False}
    )
    with capture_logs() as logs:
        async with open_controller(config) as controller:
            controller.go_to(300, 200)
            while not await bench.is_moving_after(0.05):
                pass
    assert sum("mBot may keep driving" in log["event"] for log in logs) == 1
    assert not await bench.is_moving_after(0.1)


@pytest.mark.parametrize(("text", "baud"), [("", 9600), ("[link]\nbaud = 115200", 115200)])
def test_a_robot_has_its_own_baud_rate_unless_the_config_gives_one(tmp_path, monkeypatch, text, baud):
    opened = []
    monkeypatch.setattr("hal.links.serial.SerialLink", lambda *arguments: opened.append(arguments))
    (tmp_path / "robot.toml").write_text(f'robot = "letters"\n[letters]\nstop = "x"\nspeed = "5"\n{text}')
    codec = make_vehicle(load_config(tmp_path / "robot.toml", vehicle="serial:COM3")).codec
    assert opened == [("COM3", baud)] and codec.stop() + codec.prepare() == [b"x", b"5"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('robot = "roomba"', "robot: .*'mbot'"),
        ('robot = "mbot"\n[words]\nforward = "f"\nleft = "l"\nright = "r"', "Give one of them"),
        ('[letters]\nstop = "F"', "letter of its own"),
        ('[letters]\nstop = "stop"', "letters.stop: give one ASCII character"),
        ('[lego]\nports = ["A", "A"]', "two different"),
        ('[ros2]\ntopic = "cmd vel"', "ros2.topic"),
        ("[ros2]\ntop_speed_m_s = 0", "ros2.top_speed_m_s"),
    ],
)
def test_a_mistake_in_a_robots_config_is_named(tmp_path, text, cause):
    (tmp_path / "robot.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "robot.toml")


def test_the_option_needs_real_hardware(capsys):
    assert run(["--robot", "mbot"]) == 2 and "--hw real" in capsys.readouterr().err


@pytest.mark.parametrize("y_sign", [1, -1])
def test_the_published_pose_has_z_up_however_the_floor_was_measured(y_sign):
    config = Config(floor=FLOOR | {"points_m": [(x, y_sign * y) for x, y in FLOOR["points_m"]]})
    down_the_picture = Estimated(0, 400, 200, math.pi / 2, (0, 0, 0), None)
    pose = pose_in_metres(down_the_picture, floor_for(config, (640, 480)))
    assert pose == pytest.approx((1, -0.5, -math.pi / 2), abs=1e-3)
