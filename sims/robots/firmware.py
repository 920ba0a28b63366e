"""What all the simulated robots share: two wheels, and a link that tells them when it opens."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, Self

from sims.link import SimulatedLink


class Wheels(Protocol):
    def drive(self, left_percent: float, right_percent: float, now: float) -> None: ...


class RobotFirmware(ABC):
    """Give bytes to `receive`, inside a running event loop. Its answers go to `transmit`."""

    def __init__(self, wheels: Wheels) -> None:
        self.transmit: Callable[[bytes], None] = lambda answer: None
        self.powers = (0.0, 0.0)
        """Left and right, in percent."""
        self._wheels = wheels
        self._timers: dict[object, asyncio.TimerHandle] = {}

    def connect(self) -> None:  # noqa: B027
        """A host has connected."""

    @abstractmethod
    def receive(self, data: bytes) -> None: ...

    def _run(self, left: float, right: float) -> None:
        self.powers = left, right
        self._wheels.drive(left, right, asyncio.get_running_loop().time())

    def _set_timer(self, name: object, after_s: float | None, action: Callable[[], None]) -> None:
        """It replaces the last one of that name. `None` never comes."""
        if last := self._timers.pop(name, None):
            last.cancel()
        if after_s is not None:
            self._timers[name] = asyncio.get_running_loop().call_later(after_s, action)

    def _stop(self) -> None:
        self._run(0.0, 0.0)


class RobotLink(SimulatedLink):
    def __init__(self, firmware: RobotFirmware, *, seed: int, latency_s: tuple[float, float]) -> None:
        super().__init__(firmware, seed=seed, latency_s=latency_s)
        self.firmware = firmware

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        self.firmware.connect()
        return self
