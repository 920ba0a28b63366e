"""Sony's toio Core Cube, by the motor page of its specification."""

from hal.robots.codec import Codec

_SERVICE = "10b20100-5b3b-4571-9508-cf3efcd7bbae"
_MOTORS = "10b20102-5b3b-4571-9508-cf3efcd7bbae"
_TOP_SPEED = 50
"""Of 115. The cube is so narrow that this already spins it at 10 rad/s."""


class Toio(Codec):
    title = "toio cube"
    expires = True
    step_percent, turn_percent = 36, 60
    uuids = _MOTORS, _MOTORS

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        # A time of 0 would run for ever.
        return [bytes([2, *_motor(1, left), *_motor(2, right), max(round(duration_ms / 10), 1)])]

    def stop(self) -> list[bytes]:
        return self.drive(0, 0, 10)

    @classmethod
    def is_advertised(cls, name: str, services: frozenset[str]) -> bool:
        return _SERVICE in services or name.startswith("toio")


def _motor(number: int, percent: int) -> tuple[int, int, int]:
    speed = round(percent * _TOP_SPEED / 100)
    return number, 2 if speed < 0 else 1, abs(speed)
