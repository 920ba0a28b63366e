"""Drive a square in the simulator. For a real vehicle, use load_config(hw="real")."""

import asyncio

from rc_async import load_config, open_controller


async def main() -> None:
    async with open_controller(load_config()) as vehicle:
        for x, y in (160, 380), (320, 380), (320, 220), (160, 220), (160, 380):
            print(await vehicle.go_to(x, y))


asyncio.run(main())
