"""A source of sightings that goes wrong on demand."""

import random
from dataclasses import replace
from typing import Self

from hal.contracts.vision import Sighting, SightingSource
from hal.errors import DeviceError


class Crash(DeviceError):
    """Nothing in the loop catches it, so it stands for any exception."""


class FaultySightings:
    """A source whose faults can be switched on and off."""

    silence_cause = "The camera hangs."

    def __init__(self, source: SightingSource, seed: int) -> None:
        self.hangs = self.is_frozen = self.is_broken = False
        self.scale = 1.0
        self.ghost_share = 0.0
        self.second_tag: tuple[float, float] | None = None
        self._source = source
        self._rng = random.Random(seed)
        self._last: Sighting | None = None

    async def __aenter__(self) -> Self:
        await self._source.__aenter__()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._source.__aexit__(*exc_info)

    def reopen(self) -> None:
        self.is_frozen = False

    async def next_sighting(self) -> Sighting:
        rng, sighting = self._rng, await self._source.next_sighting()
        while self.hangs:
            sighting = await self._source.next_sighting()
        if self.is_broken:
            raise Crash("A task has failed.")
        if self.is_frozen and self._last:
            return replace(self._last, repeated=True)
        x, y = sighting.x, sighting.y
        if rng.random() < self.ghost_share:
            x, y = rng.uniform(0, 639), rng.uniform(0, 479)
        elif self.second_tag and rng.random() < 0.5:
            x, y = rng.gauss(self.second_tag[0], 0.6), rng.gauss(self.second_tag[1], 0.6)
        x, y, size = (
            (x + 0.5) * self.scale - 0.5,
            (y + 0.5) * self.scale - 0.5,
            (round(640 * self.scale), round(480 * self.scale)),
        )
        self._last = replace(sighting, x=x, y=y, frame_size=size)
        return self._last
