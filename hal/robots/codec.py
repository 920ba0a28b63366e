"""What the streaming driver needs to know of a robot."""

from abc import ABC, abstractmethod

from hal.contracts.vehicle import Stage


class Codec(ABC):
    """Each item of a list is one write. The defaults suit firmware that never answers or stops by itself."""

    title = "robot"
    expires = False
    """It stops by itself when a `drive` has run its time."""
    proportional = True
    """Each wheel takes any power, either way. Otherwise it is asked only to spin or to go straight."""
    answers: frozenset[Stage] = frozenset()
    """`STARTED` if it answers each `drive` at once, and `ENDED` if it answers each `stop`."""
    settling_s = 0.0
    """For this long after connecting, it is only told to stop."""
    keep_alive = b""
    """Written twice a second."""
    step_percent, turn_percent = 50, 80
    """The powers of the step commands."""
    baud = 115200
    uuids: tuple[str, str] | None = None
    """To write and to subscribe to, if it has a BLE service of its own."""

    @abstractmethod
    def drive(self, left: int, right: int, duration_ms: int) -> list[bytes]:
        """Powers are from -100 to 100 %, and not both 0. The time is from 1 to 2000 ms."""

    @abstractmethod
    def stop(self) -> list[bytes]: ...

    def open(self) -> list[bytes]:
        """What must come before the first stop of each connection."""
        return []

    def prepare(self) -> list[bytes]:
        """What to write once it has settled. Raises `DeviceError` if it cannot be driven."""
        return []

    def decode(self, received: bytes) -> tuple[set[Stage], bytes]:
        """The answers in these bytes, and the bytes to put before the next ones."""
        return set(), b""

    @classmethod
    def is_advertised(cls, name: str, services: frozenset[str]) -> bool:
        """Whether a BLE device with this name and these services is such a robot."""
        return False

    @property
    def caution(self) -> str:
        if self.expires:
            return ""
        return f"If the link drops or this program is killed, the {self.title} may keep driving."
