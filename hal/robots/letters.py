"""Arduino cars that take one letter for each direction, and keep to it until the next."""

from hal.robots.codec import Codec


class Letters(Codec):
    title = "car"
    proportional = False
    settling_s = 2.5
    """An Uno restarts when its USB port opens, and nothing says when it listens again."""
    baud = 9600

    def __init__(
        self, forward: str = "F", left: str = "L", right: str = "R", stop: str = "S", speed: str = ""
    ) -> None:
        self._forward, self._left, self._right = forward.encode(), left.encode(), right.encode()
        self._stop, self._speed = stop.encode(), speed.encode()
        self._last = self._stop

    @property
    def caution(self) -> str:
        return f"{super().caution} If its sketch turns by one wheel or has a delay, it may leave the picture."

    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        letter = self._forward if left == right else self._right if left > right else self._left
        last, self._last = self._last, letter
        # Some sketches only ever set pins, and clear them at a stop.
        return [letter if last in (letter, self._stop) else self._stop + letter]

    def stop(self) -> list[bytes]:
        self._last = self._stop
        return [self._stop]

    def prepare(self) -> list[bytes]:
        return [self._speed] if self._speed else []
