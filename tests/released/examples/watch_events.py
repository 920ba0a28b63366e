"""Watch a trip: how far the vehicle has got beyond what the late picture shows."""

import asyncio
import math

from rc_async import Controller, Estimated, Seen, load_config, open_controller


async def watch(vehicle: Controller) -> None:
    seen = None
    async for event in vehicle.stream:
        match event:
            case Seen(sighting=sighting):
                seen = (sighting.x, sighting.y)
            case Estimated(x=x, y=y, delay_s=delay_s) if seen and delay_s:
                print(f"{1000 * delay_s:.0f} ms late, {math.dist(seen, (x, y)):.0f} px behind")


async def main() -> None:
    async with open_controller(load_config(add_delay_ms=500)) as vehicle:
        watching = asyncio.create_task(watch(vehicle))
        print(await vehicle.go_to(320, 330))
    await watching


asyncio.run(main())
