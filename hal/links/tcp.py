"""A TCP connection to a vehicle on Wi-Fi."""

import asyncio
from typing import Self

from hal.errors import DeviceError

CONNECT_LIMIT_S = 5.0
CLOSE_LIMIT_S = 0.5
NETWORK_ADVICE = "switch the vehicle on, join its network, and check its address and port."


def reason_of(error: BaseException) -> str:
    return "no answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__


class TcpLink:
    def __init__(self, host: str, port: int) -> None:
        self._address = host, port
        self._name = f"{host}:{port}"

    async def __aenter__(self) -> Self:
        try:
            async with asyncio.timeout(CONNECT_LIMIT_S):
                self._reader, self._writer = await asyncio.open_connection(*self._address)
        except OSError as error:
            raise DeviceError(
                f"{self._name} cannot be reached: {reason_of(error)}.", NETWORK_ADVICE
            ) from error
        self._writer.transport.set_write_buffer_limits(high=0)
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._writer.close()
        try:
            async with asyncio.timeout(CLOSE_LIMIT_S):
                await self._writer.wait_closed()
        except OSError:
            self._writer.transport.abort()

    async def write(self, data: bytes) -> None:
        try:
            self._writer.write(data)
            await self._writer.drain()
        except OSError as error:
            raise self._lost(reason_of(error)) from error

    async def read(self) -> bytes:
        try:
            data = await self._reader.read(4096)
        except OSError as error:
            raise self._lost(reason_of(error)) from error
        if not data:
            raise self._lost("it was closed")
        return data

    def _lost(self, reason: str) -> DeviceError:
        return DeviceError(f"The connection to {self._name} was lost: {reason}.", NETWORK_ADVICE)
