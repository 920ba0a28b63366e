import asyncio
from pathlib import Path
from types import SimpleNamespace

import pytest
import serialx

from hal.contracts.vehicle import Drive, Stage
from hal.errors import DeviceError, InputError
from hal.links.open import open_link
from hal.vehicle.driver import VehicleDriver
from sims.conformance.vehicle import check_link
from sims.fakes import FakeMotors
from sims.firmware import SimulatedFirmware
from sims.link import SimulatedLink
from sims.serve.terminal import serve_on_terminal


def vehicle_on_terminal():
    return serve_on_terminal(SimulatedLink(SimulatedFirmware(FakeMotors(), timed=True), seed=0))


async def test_it_keeps_the_contract_and_leaks_no_file():
    async with vehicle_on_terminal() as path:
        files = set(Path("/dev/fd").iterdir())
        await check_link(open_link(f"serial:{path}"))
        assert len(set(Path("/dev/fd").iterdir())) <= len(files)


async def test_a_port_that_is_unplugged_and_plugged_in_again_is_used_again(tmp_path):
    port = tmp_path / "my vehicle"
    plugged = vehicle_on_terminal()
    port.symlink_to(await plugged.__aenter__())
    async with vehicle_on_terminal() as new_path, VehicleDriver(open_link(f"serial:{port}")) as driver:
        move = driver.send(Drive(50, 50, 2000))
        await asyncio.sleep(0.05)
        port.unlink()
        await plugged.__aexit__(None, None, None)
        assert await move is Stage.UNCONFIRMED
        port.symlink_to(new_path)
        while not driver.ready:
            await asyncio.sleep(0.02)
        assert await driver.send(Drive(50, 50, 10)) is Stage.ENDED


@pytest.mark.parametrize("number", ["A50285BI", None])
async def test_a_port_is_identified_by_its_usb_serial_number_or_else_its_path(tmp_path, monkeypatch, number):
    async with vehicle_on_terminal() as path:
        (alias := tmp_path / "by-id").symlink_to(path)
        other = SimpleNamespace(resolved_device=str(tmp_path / "other"), serial_number="0001")
        ours = SimpleNamespace(resolved_device=path, serial_number=number)
        monkeypatch.setattr(serialx, "list_serial_ports", lambda: [other, ours])
        async with VehicleDriver(open_link(f"serial:{alias}")) as driver:
            assert driver.identity == (number or str(alias))


def test_a_link_need_not_have_an_identity():
    assert VehicleDriver(SimpleNamespace()).identity == ""


async def test_a_port_in_use_says_so():
    async with vehicle_on_terminal() as path, open_link(f"serial:{path}"):
        with pytest.raises(DeviceError, match="close the other program"):
            await open_link(f"serial:{path}").__aenter__()


@pytest.mark.parametrize("name", ["absent", "plain file", "."])
async def test_what_is_not_a_port_is_named(tmp_path, name):
    (tmp_path / "plain file").write_text("kept")
    with pytest.raises(DeviceError, match=f"(?s){tmp_path / name} cannot be opened.*Ports here"):
        await open_link(f"serial:{tmp_path / name}").__aenter__()
    assert (tmp_path / "plain file").read_text() == "kept"


@pytest.mark.parametrize("spec", ["serial", "serial:", "/dev/ttyUSB0", "bluetooth"])
def test_a_malformed_option_shows_the_forms(spec):
    with pytest.raises(InputError, match="serial:PORT"):
        open_link(spec)
