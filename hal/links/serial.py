"""A serial port: a USB cable, or a dongle that relays to a radio."""

import errno
import os
from typing import Self

import serialx

from hal.errors import DeviceError

_CLOSE_LIMIT_S = 0.5
_ADVICE_BY_ERRNO = {
    errno.EACCES: "join the port's group (sudo usermod -aG dialout $USER), then log in again.",
    errno.EBUSY: "close the other program that has it open, such as a serial monitor or another run.",
}


def list_serial_ports() -> dict[str, str]:
    """Each port's path, with what its maker calls it."""
    return {port.device: port.product or "" for port in serialx.list_serial_ports()}


class SerialLink:
    def __init__(self, path: str, baud: int) -> None:
        self._path = path
        self._baud = baud
        self.identity = ""

    async def __aenter__(self) -> Self:
        self._port = serialx.AsyncSerial(self._path, baudrate=self._baud, close_timeout=_CLOSE_LIMIT_S)
        try:
            await self._port.open()
        except (OSError, ValueError, serialx.SerialException) as error:
            ports = ", ".join(list_serial_ports()) or "none"
            raise DeviceError(
                f"Serial port {self._path} cannot be opened: {_reason(error)}.",
                _ADVICE_BY_ERRNO.get(getattr(error, "errno", 0), f"check the cable. Ports here: {ports}."),
            ) from error
        # A port that takes no more bytes must hold up the writer, or old moves would pile up behind it.
        self._port.transport.set_write_buffer_limits(high=0)
        self.identity = _usb_serial_number(self._path) or self._path
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._port.close()

    async def write(self, data: bytes) -> None:
        try:
            await self._port.write(data)
        except (OSError, serialx.SerialException) as error:
            raise self._lost(_reason(error)) from error

    async def read(self) -> bytes:
        try:
            data = await self._port.read(4096)
        except (OSError, serialx.SerialException) as error:
            raise self._lost(_reason(error)) from error
        if not data:
            raise self._lost("it was closed")
        return data

    def _lost(self, reason: str) -> DeviceError:
        return DeviceError(f"Serial port {self._path} was lost: {reason}.", "check the cable and the power.")


def _usb_serial_number(path: str) -> str | None:
    names = path, os.path.realpath(path)
    ports = serialx.list_serial_ports()
    return next((port.serial_number for port in ports if port.resolved_device in names), None)


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
