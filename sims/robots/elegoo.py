"""An ELEGOO V4: a Wi-Fi relay, and an Uno behind it at 9600 baud."""

import asyncio
import json
from contextlib import suppress

from sims.robots.firmware import RobotFirmware, Wheels

_BYTE_S = 10 / 9600
_PARSING_S = 0.012
_HEARTBEAT_LIMIT_S = 4.0
_SIGNS = {1: (-1, 1), 2: (1, -1), 3: (1, 1), 4: (-1, -1)}


class SimulatedElegoo(RobotFirmware):
    def __init__(self, wheels: Wheels) -> None:
        super().__init__(wheels)
        self._unread = b""
        self._wire_free_at = 0.0
        self._is_relaying = False

    def connect(self) -> None:
        self._unread, self._is_relaying = b"", True
        self._set_timer("heartbeat", _HEARTBEAT_LIMIT_S, self._hang_up)

    def receive(self, data: bytes) -> None:
        loop = asyncio.get_running_loop()
        *frames, self._unread = (self._unread + data).split(b"}")
        for frame in frames if self._is_relaying else []:
            if frame == b"{Heartbeat":
                self._set_timer("heartbeat", _HEARTBEAT_LIMIT_S, self._hang_up)
            else:
                self._wire_free_at = max(self._wire_free_at, loop.time()) + (len(frame) + 1) * _BYTE_S
                loop.call_at(self._wire_free_at + _PARSING_S, self._obey, frame + b"}")

    def _hang_up(self) -> None:
        self._is_relaying = False
        self._stop()

    def _obey(self, frame: bytes) -> None:
        with suppress(ValueError):
            match json.loads(frame):
                case {"N": 100}:
                    self._set_timer("move", None, self._stop)
                    self._stop()
                    self.transmit(b"{ok}")
                case {
                    "N": 2,
                    "H": str(label),
                    "D1": 1 | 2 | 3 | 4 as way,
                    "D2": int(duty),
                    "T": int(time_ms),
                }:
                    self._run(*(sign * (duty % 256) / 2.55 for sign in _SIGNS[way]))
                    self._set_timer("move", time_ms / 1000 or None, lambda: self._end(label))

    def _end(self, label: str) -> None:
        self._stop()
        self.transmit(b"{%s_ok}" % label.encode())
