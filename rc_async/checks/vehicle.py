"""Does the vehicle answer, and how quickly? It is only ever told to stop."""

import asyncio
import statistics

from hal.contracts.vehicle import Halt, Stage, Vehicle
from hal.errors import DeviceError
from hal.robots.codec import Codec
from hal.vehicle.driver import VehicleDriver
from rc_async.checks.finding import Finding

_PINGS = 10
_GOOD_ROUND_TRIP_S = 0.15
_LINK_ADVICE = "bring the vehicle nearer and check its battery. On a Pi, put Wi-Fi on 5 GHz or use a cable."


async def check_answers(vehicle: Vehicle, *, numbered: bool) -> list[Finding]:
    try:
        async with vehicle:
            if not numbered:
                fact = "Connected. Firmware with its own words answers only to a move, so no more is known."
                return [Finding("ok", "Vehicle", fact)]
            kind = "timed" if vehicle.abilities.timed else "step"
            if isinstance(vehicle, VehicleDriver) and vehicle.codec:
                return await _check_robot(vehicle, vehicle.codec, kind)
            return [Finding("ok", "Vehicle", f"Connected to a {kind} vehicle."), await _ping(vehicle)]
    except (DeviceError, OSError) as error:
        return [Finding.of_error("Vehicle", error)]


async def _check_robot(vehicle: Vehicle, codec: Codec, kind: str) -> list[Finding]:
    findings = [Finding("ok", "Vehicle", f"Connected to the {codec.title}, a {kind} vehicle.")]
    if Stage.ENDED in codec.answers:
        findings.append(await _ping(vehicle))
    else:
        findings.append(Finding("ok", "Round trip", "Unknown, because this firmware never answers."))
    if codec.caution:
        findings.append(
            Finding("warn", "Stopping", codec.caution, "drive it on a closed floor, and stay near.")
        )
    return findings


async def _ping(vehicle: Vehicle) -> Finding:
    clock = asyncio.get_running_loop().time
    times_s = []
    for _ in range(_PINGS):
        sent_at = clock()
        if await vehicle.send(Halt(lock=True)) is not Stage.ENDED:
            return Finding("FAIL", "Round trip", "The vehicle stopped answering.", _LINK_ADVICE)
        times_s.append(clock() - sent_at)
    typical_s = statistics.median(times_s)
    fact = f"{1000 * typical_s:.0f} ms, at worst {1000 * max(times_s):.0f} ms"
    good = typical_s <= _GOOD_ROUND_TRIP_S and max(times_s) <= 2 * _GOOD_ROUND_TRIP_S
    return Finding.judge("Round trip", fact, _LINK_ADVICE, good=good)
