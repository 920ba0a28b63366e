"""Every check that a config calls for."""

import asyncio
import sys

from hal.concurrency.offload import ThreadOffload
from rc_async.assembly.real import make_sightings, make_vehicle
from rc_async.checks.bluetooth import check_bluez
from rc_async.checks.finding import Finding
from rc_async.checks.vehicle import check_answers
from rc_async.checks.vision import FrameTally, check_view
from rc_async.config.devices import DevicesConfig


async def check_chain(config: DevicesConfig) -> list[Finding]:
    on_bluez = sys.platform == "linux" and config.vehicle.lower().partition(":")[0] == "ble"
    frames = FrameTally()
    async with ThreadOffload() as offload:
        sightings, vehicle = make_sightings(config, offload, frames.add), make_vehicle(config)
        bluez = [await offload(check_bluez)] if on_bluez else []
        view, answers = await asyncio.gather(
            check_view(sightings, frames), check_answers(vehicle, numbered=config.words is None)
        )
    return view + bluez + answers
