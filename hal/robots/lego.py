"""LEGO's Boost, Technic and City hubs, by the LEGO Wireless Protocol 3."""

import struct
from collections.abc import Sequence

from hal.contracts.vehicle import Stage
from hal.errors import DeviceError
from hal.robots.codec import Codec

_SERVICE = "00001623-1212-efde-1623-785feabcd123"
_CHARACTERISTIC = "00001624-1212-efde-1623-785feabcd123"
_ATTACHED_IO, _OUTPUT_COMMAND, _FEEDBACK = 0x04, 0x81, 0x82
_ATTACHED = 1
_AT_ONCE_WITH_FEEDBACK, _RUNNING = 0x11, 0x01
_SPEED_FOR_TIME, _WRITE_DIRECT = 0x09, 0x51
_BRAKE, _FULL_POWER, _NO_RAMPS = 127, 100, 0
_PLAIN_MOTORS = {1, 2}
"""They have no encoder, and take only a power that never expires."""
_BUILT_IN_MOTOR = 39
_MOTORS = {*_PLAIN_MOTORS, 38, _BUILT_IN_MOTOR, 46, 47, 48, 49, 65, 75, 76}
_OLD_BOOST_PORTS = {0x37: "A", 0x38: "B", 1: "C", 2: "D"}


class Lego(Codec):
    title = "LEGO model"
    answers = frozenset({Stage.STARTED, Stage.ENDED})
    settling_s = 2.0
    """The hub announces its ports one by one, and does not say which is the last."""
    uuids = _CHARACTERISTIC, _CHARACTERISTIC

    def __init__(self, ports: Sequence[str] | None = None, mirrored: bool | None = None) -> None:
        self._wanted, self._mirrored = ports, mirrored
        self._kind_by_port: dict[int, int] = {}
        self._wheels: list[int] = []
        self._left_sign = 1
        self._answering_port = -1

    def open(self) -> list[bytes]:
        self._kind_by_port = {}
        return []

    def prepare(self) -> list[bytes]:
        self._wheels = self._choose_wheels()
        kinds = {self._kind_by_port[port] for port in self._wheels}
        self.expires = not kinds & _PLAIN_MOTORS
        mirrored = kinds != {_BUILT_IN_MOTOR} if self._mirrored is None else self._mirrored
        self._left_sign = -1 if mirrored else 1
        return []

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        powers = dict(zip(self._wheels, (self._left_sign * left, right), strict=True))
        self._answering_port = self._wheels[bool(right)]
        if not self.expires:
            return [_power(port, power) for port, power in powers.items()]
        ending = _FULL_POWER, _BRAKE, _NO_RAMPS
        return [
            _output(port, struct.pack("<BHbBBB", _SPEED_FOR_TIME, duration_ms, speed, *ending))
            for port, speed in powers.items()
        ]

    def stop(self) -> list[bytes]:
        ports = self._wheels or list(self._kind_by_port)
        self._answering_port = ports[-1] if ports else -1
        return [_power(port, _BRAKE) for port in ports]

    def decode(self, received: bytes) -> tuple[set[Stage], bytes]:
        answers: set[Stage] = set()
        while received and len(received) >= (length := max(received[0], 1)):
            message, received = received[:length], received[length:]
            match list(message[2:]):
                case [kind, port, event, *device] if kind == _ATTACHED_IO:
                    self._kind_by_port.pop(port, None)
                    if event == _ATTACHED and device and device[0] in _MOTORS:
                        self._kind_by_port[port] = device[0]
                case [kind, *pairs] if kind == _FEEDBACK:
                    for port, bits in zip(pairs[::2], pairs[1::2], strict=False):
                        if port == self._answering_port:
                            answers |= self._meaning(bits)
        return answers, received

    @classmethod
    def is_advertised(cls, name: str, services: frozenset[str]) -> bool:
        return _SERVICE in services

    def _meaning(self, bits: int) -> set[Stage]:
        """Plain power is done as soon as it is set, just as a stop is."""
        if not self.expires:
            return {Stage.STARTED, Stage.ENDED}
        return {Stage.STARTED if bits & _RUNNING else Stage.ENDED}

    def _choose_wheels(self) -> list[int]:
        kinds = dict(sorted(self._kind_by_port.items()))
        names = _OLD_BOOST_PORTS if 0x37 in kinds else dict(enumerate("ABCD"))
        ports = {names[port]: port for port in kinds if port in names}
        found = f"The LEGO hub has motors on {', '.join(ports)}" if ports else "The LEGO hub has no motors"
        if self._wanted:
            if {*self._wanted} <= ports.keys():
                return [ports[name] for name in self._wanted]
            raise DeviceError(f"{found}, and lego.ports names {' and '.join(self._wanted)}.")
        wheels = [port for port in kinds if kinds[port] == _BUILT_IN_MOTOR] or list(ports.values())
        if len(wheels) < 2:
            raise DeviceError(f"{found}. It needs one for each side.", "plug both in.")
        if len(wheels) > 2 or kinds[wheels[0]] != kinds[wheels[1]]:
            raise DeviceError(
                f"{found}, which are not one pair. A model with a steering motor cannot be driven yet.",
                'if one motor drives each side, name the two in the config: lego.ports = ["A", "B"].',
            )
        return wheels


def _power(port: int, percent: int) -> bytes:
    return _output(port, struct.pack("<BBb", _WRITE_DIRECT, 0, percent))


def _output(port: int, command: bytes) -> bytes:
    return bytes([5 + len(command), 0, _OUTPUT_COMMAND, port, _AT_ONCE_WITH_FEEDBACK]) + command
