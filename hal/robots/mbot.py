"""Makeblock's mBot, with its factory firmware."""

import re
import struct

from hal.contracts.vehicle import Stage
from hal.robots.codec import Codec

_STOP = bytes.fromhex("ff 55 02 00 04")
_ASK_VERSION = bytes.fromhex("ff 55 03 07 01 00")
_ANSWER = re.compile(rb"\xff\x55(\r\n|\x07)")
"""An acknowledgement, or the start of the version."""


class Mbot(Codec):
    title = "mBot"
    answers = frozenset({Stage.STARTED, Stage.ENDED})
    uuids = "ffe3", "ffe2"

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        return [
            bytes.fromhex("ff 55 07 00 02 05") + struct.pack("<hh", round(-2.55 * left), round(2.55 * right))
        ]

    def stop(self) -> list[bytes]:
        """After a cut-off frame, a single stop is read as the rest of it, and is acknowledged all the same.

        So there are three, and the answer that counts is the version.
        """
        return [3 * _STOP, _ASK_VERSION]

    def decode(self, received: bytes) -> tuple[set[Stage], bytes]:
        *pieces, rest = _ANSWER.split(received)
        return {Stage.STARTED if kind == b"\r\n" else Stage.ENDED for kind in pieces[1::2]}, rest[-3:]

    @classmethod
    def is_advertised(cls, name: str, services: frozenset[str]) -> bool:
        return name.startswith("Makeblock")
