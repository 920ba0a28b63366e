"""Sleeping until a deadline, or until something happens."""

import asyncio
import math


class Alarm:
    def __init__(self) -> None:
        self._sleeper: asyncio.Future[None] | None = None

    def ring(self, *_: object) -> None:
        if self._sleeper and not self._sleeper.done():
            self._sleeper.set_result(None)

    async def sleep_until(self, deadline: float) -> None:
        loop = asyncio.get_running_loop()
        self._sleeper = loop.create_future()
        # A timer may fire a clock tick early, and in virtual time the clock would then never move on.
        timer = loop.call_at(deadline + 1e-6, self.ring) if deadline < math.inf else None
        try:
            await self._sleeper
        finally:
            if timer:
                timer.cancel()
