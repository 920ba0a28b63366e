"""An mBot's factory firmware. Nothing expires, and a cut-off frame takes its rest from the next."""

import asyncio
import struct

from sims.robots.firmware import RobotFirmware, Wheels

_HEAD, _END = b"\xff\x55", b"\r\n"
_LONGEST = 49
"""A longer frame fills its buffer, and is dropped."""
_VERSION = b"06.01.009"


class SimulatedMbot(RobotFirmware):
    def __init__(self, wheels: Wheels, deaf_s: float = 2.2) -> None:
        """A USB port resets it as it opens, and it is then deaf for that long."""
        super().__init__(wheels)
        self._deaf_s, self._deaf_until = deaf_s, 0.0
        self._unread = b""

    def connect(self) -> None:
        if self._deaf_s:
            self._stop()
            self._unread, self._deaf_until = b"", asyncio.get_running_loop().time() + self._deaf_s

    def receive(self, data: bytes) -> None:
        if asyncio.get_running_loop().time() < self._deaf_until:
            return
        self._unread += data
        while (frame := self._unread.partition(_HEAD)[2]) and len(frame) > (
            length := min(frame[0], _LONGEST)
        ):
            self._unread = frame[1 + length :]
            self._obey(frame[1 : 1 + length])

    def _obey(self, frame: bytes) -> None:
        match list(frame):
            case [index, 1, 0]:
                self.transmit(_HEAD + bytes([index, 4, len(_VERSION)]) + _VERSION + _END)
            case [_, 2, 5, _, _, _, _]:
                left, right = (min(max(duty, -255), 255) / 2.55 for duty in struct.unpack("<hh", frame[3:]))
                self._run(-left, right)
                self.transmit(_HEAD + _END)
            case [_, 4]:
                self._stop()
                self.transmit(_HEAD + _END)
