"""ELEGOO's Smart Robot Car V4. Its only move that expires goes straight or spins, so it takes steps."""

from hal.contracts.vehicle import Stage
from hal.robots.codec import Codec

_STOPPED = b"{ok}"
_DIRECTION_BY_FORWARD_WHEELS = {(False, True): 1, (True, False): 2, (True, True): 3, (False, False): 4}


class Elegoo(Codec):
    title = "ELEGOO car"
    expires = True
    proportional = False
    answers = frozenset({Stage.ENDED})
    keep_alive = b"{Heartbeat}"
    step_percent, turn_percent = 45, 100
    baud = 9600

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        direction, duty = _DIRECTION_BY_FORWARD_WHEELS[left > 0, right > 0], round(2.55 * abs(left))
        return [b'{"H":"1","N":2,"D1":%d,"D2":%d,"T":%d}' % (direction, duty, duration_ms)]

    def stop(self) -> list[bytes]:
        return [b'{"N":100}']

    def decode(self, received: bytes) -> tuple[set[Stage], bytes]:
        return {Stage.ENDED} if _STOPPED in received else set(), received[1 - len(_STOPPED) :]
