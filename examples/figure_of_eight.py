"""Follow a figure of eight in the simulator. For a real vehicle, use load_config(hw="real")."""

import asyncio
import math

from rc_async import load_config, open_controller

ANGLES = [math.tau * (step / 100 - 1 / 4) for step in range(101)]
EIGHT = [(240 + 120 * math.sin(angle), 340 + 60 * math.sin(2 * angle)) for angle in ANGLES]


async def main() -> None:
    async with open_controller(load_config(sim={"vehicle": "timed"})) as vehicle:
        print(await vehicle.follow_path(EIGHT, speed=120))


asyncio.run(main())
