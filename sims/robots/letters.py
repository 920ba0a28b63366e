"""One-letter Arduino sketches. Nothing is answered, nothing expires, and an unknown byte stops the car."""

import asyncio
import math

from sims.robots.firmware import RobotFirmware, Wheels

_SPINNING = {"F": (1, 1), "B": (-1, -1), "L": (-1, 1), "R": (1, -1)}
_PIVOTING = _SPINNING | {"L": (0, 1), "R": (1, 0)}
_BYTE_S = 10 / 9600


class SimulatedLetters(RobotFirmware):
    def __init__(self, wheels: Wheels, *, pivots: bool = False, loop_s: float = _BYTE_S) -> None:
        """It reads one byte in each `loop_s`. A sketch that pivots sets pins, and only a stop clears them."""
        super().__init__(wheels)
        self._pivots, self._loop_s = pivots, loop_s
        self._last_turn = -1
        self._percent = 100.0
        self._pins: tuple[set[int], set[int]] = set(), set()

    def receive(self, data: bytes) -> None:
        loop = asyncio.get_running_loop()
        for byte in data:
            self._last_turn = max(self._last_turn + 1, math.ceil(loop.time() / self._loop_s))
            loop.call_at(self._last_turn * self._loop_s, self._obey, chr(byte))

    def _obey(self, letter: str) -> None:
        if letter in "0123456789":
            self._percent = 10.0 * int(letter)
            return
        signs = (_PIVOTING if self._pivots else _SPINNING).get(letter)
        if not (signs and self._pivots):
            self._pins = set(), set()
        for pins, sign in zip(self._pins, signs or (0, 0), strict=True):
            pins.add(sign)
        self._run(*(self._percent * sum(pins) for pins in self._pins))
