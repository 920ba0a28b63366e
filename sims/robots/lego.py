"""A LEGO hub: it announces its ports, and gives feedback on each motor's commands."""

import struct
from collections.abc import Mapping
from functools import partial

from sims.robots.firmware import RobotFirmware, Wheels

BOOST = {0: 39, 1: 39, 3: 38}
OLD_BOOST = {2: 38, 0x37: 39, 0x38: 39}
TECHNIC = {1: 46, 3: 46}
CITY = {0: 1, 1: 1}
_LAMP = {0x32: 23}
_RUNNING, _DONE, _DISCARDED, _IDLE = 1, 2, 4, 8
_ANNOUNCING_S = 0.06


class SimulatedLego(RobotFirmware):
    def __init__(self, wheels: Wheels, devices: Mapping[int, int] = BOOST) -> None:
        """`devices` gives each port's type. Unless they are built in, the wheels' motors face each other."""
        super().__init__(wheels)
        self._devices = {**devices, **_LAMP}
        built_in = [port for port, kind in devices.items() if kind == 39]
        self._ports, self._left_sign = (built_in, 1) if built_in else (list(devices)[:2], -1)
        self._percents = dict.fromkeys(devices, 0)
        self._running: set[int] = set()

    def connect(self) -> None:
        messages = [bytes([15, 0, 4, port, 1, kind, *bytes(9)]) for port, kind in self._devices.items()]
        if self._left_sign == 1:  # The two built-in motors are also announced as one virtual port.
            messages.append(bytes([9, 0, 4, 0x10, 2, 39, 0, *self._ports]))
        for turn, message in enumerate(messages, 1):
            self._set_timer(message, turn * _ANNOUNCING_S, partial(self.transmit, message))

    def receive(self, data: bytes) -> None:
        if len(data) < 8 or (data[0], data[2], data[4]) != (len(data), 0x81, 0x11):
            return
        port, command = data[3], data[5:]
        if port in self._percents and command[:2] == b"\x51\x00":
            (power,) = struct.unpack("<b", command[2:])
            self._set(port, 0 if power == 127 else power)
        elif port in self._percents and command[0] == 9 and self._devices[port] > 2:
            time_ms, speed = struct.unpack("<Hb", command[1:4])
            self._set(port, speed, time_ms / 1000)
        else:
            self.transmit(bytes([5, 0, 5, 0x81, 6]))

    def _set(self, port: int, percent: int, for_s: float | None = None) -> None:
        bits = (_DONE | _IDLE if for_s is None else _RUNNING) | _DISCARDED * (port in self._running)
        self._running = self._running - {port} if for_s is None else self._running | {port}
        self._percents[port] = percent
        left, right, *_ = [*map(self._percents.__getitem__, self._ports), 0]
        self._run(self._left_sign * left, right)
        self._set_timer(port, for_s, lambda: self._end(port))
        self.transmit(bytes([5, 0, 0x82, port, bits]))

    def _end(self, port: int) -> None:
        self._running.discard(port)
        self._set(port, 0)
