import asyncio
import signal

import pytest

from hal.contracts.vehicle import Drive
from hal.vehicle.driver import VehicleDriver
from rc_async.process.signals import run_until_signal
from sims.fakes import FakeMotors
from sims.firmware import SimulatedFirmware
from sims.link import SimulatedLink


class WindowsLoop(asyncio.SelectorEventLoop):
    add_signal_handler = asyncio.AbstractEventLoop.add_signal_handler


@pytest.mark.parametrize("loop", [asyncio.SelectorEventLoop, WindowsLoop])
def test_ctrl_c_writes_the_stop_even_if_it_is_pressed_twice(loop):
    firmware = SimulatedFirmware(FakeMotors(), timed=True)
    heard, receive = [], firmware.receive
    firmware.receive = lambda data: heard.append(data) or receive(data)

    async def drive():
        async with VehicleDriver(SimulatedLink(firmware, seed=0)) as vehicle:
            vehicle.send(Drive(50, 50, 2000))
            while not firmware.moving:
                await asyncio.sleep(0.01)
            try:
                signal.raise_signal(signal.SIGINT)
                await asyncio.Event().wait()
            finally:
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(SystemExit, match="130"):
        run_until_signal(drive(), loop)
    assert heard[-1].startswith(b"S ") and not firmware.moving
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
