import asyncio
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from dbus_fast import BusType
from dbus_fast.aio import MessageBus

from hal.contracts.vehicle import Stage, Step
from hal.errors import DeviceError
from hal.links import bluez
from hal.links.open import open_link
from hal.vehicle.driver import VehicleDriver
from sims.conformance.firmware import check_firmware
from sims.fakes import FakeMotors
from sims.firmware import SimulatedFirmware
from sims.virtual_time import run_in_virtual_time
from tests.support.bleak_on_bumble import plug_in_adapter
from tests.support.gatt_vehicle import OWN, Air, GattVehicle


@pytest.fixture(autouse=True)
def no_system_bus(monkeypatch, tmp_path):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={tmp_path}/absent")


@pytest.fixture
def in_room(monkeypatch):
    """Runs `scene(add_vehicle)` in virtual time, with an adapter plugged in."""
    air = Air()

    async def add_vehicle(name="rc-async-0000f1", profile="nordic"):
        firmware = SimulatedFirmware(FakeMotors(), timed=True)
        return await GattVehicle(air, firmware, name, profile).switch_on()

    async def run(scene):
        await plug_in_adapter(air, monkeypatch)
        await scene(add_vehicle)

    return lambda scene: run_in_virtual_time(run(scene))


@pytest.mark.parametrize("profile", ["nordic", "micro:bit", "hm-10", "own"])
def test_the_protocol_runs_over_each_profile(in_room, profile):
    async def scene(add_vehicle):
        await add_vehicle("Robot", profile)
        uuids = (OWN(1).upper(), OWN(2)) if profile == "own" else None
        assert await check_firmware(open_link("ble:robot", uuids=uuids))

    in_room(scene)


def test_an_unknown_profile_lists_what_the_device_offers(in_room):
    async def scene(add_vehicle):
        vehicle = await add_vehicle(profile="own")
        with pytest.raises(DeviceError, match=f"write_uuid.*{OWN(1)}.*notify_uuid.*{OWN(2)}"):
            await open_link("ble").__aenter__()
        assert not vehicle.device.connections

    in_room(scene)


def test_the_default_is_the_one_vehicle_with_our_name(in_room):
    async def scene(add_vehicle):
        stranger = await add_vehicle("Headphones")
        with pytest.raises(DeviceError, match=r"(?s)In range: Headphones.*--vehicle"):
            await open_link("ble").__aenter__()
        first = await add_vehicle("rc-async-00000a")
        async with VehicleDriver(open_link("ble")):
            pass
        second = await add_vehicle("rc-async-00000b")
        with pytest.raises(DeviceError, match=r"(?s)Several.*00000[ab].*00000[ab].*--vehicle"):
            await open_link("ble").__aenter__()
        async with VehicleDriver(open_link(f"ble:{second.address.lower()}")):
            pass
        assert (stranger.connections, first.connections, second.connections) == (0, 1, 1)

    in_room(scene)


def test_after_a_drop_it_subscribes_again_to_the_same_vehicle(in_room):
    async def scene(add_vehicle):
        ours = await add_vehicle()
        async with VehicleDriver(open_link("ble")) as driver:
            newcomer = await add_vehicle("rc-async-00000b")
            step = driver.send(Step("F"))
            await asyncio.sleep(0.3)
            await ours.drop()
            assert await step is Stage.UNCONFIRMED
            await asyncio.sleep(2)
            assert await driver.send(Step("L")) is Stage.ENDED
        assert (ours.connections, newcomer.connections, ours.firmware.moves_started) == (2, 0, 2)
        assert ours.written[-1].startswith(b"S ")

    in_room(scene)


def test_the_address_identifies_the_vehicle_however_it_was_found(in_room):
    async def scene(add_vehicle):
        vehicle = await add_vehicle()
        for spec in "ble", "ble:RC-ASYNC-0000F1", f"ble:{vehicle.address.lower()}":
            driver = VehicleDriver(open_link(spec))
            assert driver.identity == ""
            async with driver:
                assert driver.identity == vehicle.address

    in_room(scene)


def test_a_vehicle_that_another_run_drives_is_refused(in_room):
    async def scene(add_vehicle):
        vehicle = await add_vehicle()
        with bluez.claim(vehicle.address), pytest.raises(DeviceError, match="Another run"):
            await open_link("ble").__aenter__()

    in_room(scene)


BUS_THAT_DENIES_BLUEZ = """<busconfig><listen>unix:path={}</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
<deny send_destination="org.bluez"/></policy></busconfig>"""


@pytest.mark.skipif(not shutil.which("dbus-daemon"), reason="needs dbus-daemon")
async def test_a_user_whom_bluez_denies_as_on_a_nano_is_told_to_join_its_group(tmp_path, monkeypatch):
    (tmp_path / "bus.conf").write_text(BUS_THAT_DENIES_BLUEZ.format(tmp_path / "bus"))
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={tmp_path}/bus.conf"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon, ExitStack() as stack:
        stack.callback(daemon.terminate)
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", daemon.stdout.readline().strip())
        service = await MessageBus(bus_type=BusType.SYSTEM).connect()
        stack.callback(service.disconnect)
        await service.request_name("org.bluez")
        with pytest.raises(DeviceError, match="usermod -aG bluetooth") as caught:
            await open_link("ble").__aenter__()
    assert "rfkill" not in str(caught.value)


async def test_without_dbus_it_says_what_to_try():
    with pytest.raises(DeviceError, match=r"(?s)D-Bus is not running.*systemctl start bluetooth"):
        await open_link("ble").__aenter__()
