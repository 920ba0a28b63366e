"""The thesis's FIFO, which makes the picture as late as an experiment wants it."""

import asyncio
from dataclasses import replace

from hal.contracts.vision import Sighting


class DelayLine:
    def __init__(self, hold_s: float) -> None:
        self._hold_s = hold_s
        self._held: asyncio.Queue[tuple[float, Sighting]] = asyncio.Queue()
        self._released: asyncio.Queue[tuple[float, Sighting]] = asyncio.Queue()

    def put(self, sighting: Sighting) -> None:
        (self._held if self._hold_s else self._released).put_nowait(
            (asyncio.get_running_loop().time(), sighting)
        )

    async def run(self) -> None:
        clock = asyncio.get_running_loop().time
        while True:
            entry = await self._held.get()
            await asyncio.sleep(entry[0] + self._hold_s - clock())
            self._released.put_nowait(entry)

    async def get(self) -> tuple[float, Sighting]:
        """The time, and a sighting whose age has grown by its stay here."""
        entered_at, sighting = await self._released.get()
        now = asyncio.get_running_loop().time()
        return now, replace(
            sighting, age_s=sighting.age_s + now - entered_at
        ) if now > entered_at else sighting

    async def get_within(self, seconds: float) -> tuple[float, Sighting] | None:
        try:
            async with asyncio.timeout(seconds):
                return await self.get()
        except TimeoutError:
            return None
