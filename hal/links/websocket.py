"""A WebSocket, such as a rosbridge's. Each write is one message."""

import asyncio
import contextlib
from typing import Self

import aiohttp

from hal.errors import DeviceError
from hal.links.tcp import CLOSE_LIMIT_S, CONNECT_LIMIT_S, NETWORK_ADVICE, reason_of

_PING_S = 1.0
"""aiohttp closes the connection if the answer takes half as long."""


class WebSocketLink:
    def __init__(self, url: str) -> None:
        self._url = url

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            session = await stack.enter_async_context(aiohttp.ClientSession())
            try:
                async with asyncio.timeout(CONNECT_LIMIT_S):
                    self._socket = await session.ws_connect(self._url, heartbeat=_PING_S)
            except (aiohttp.ClientError, OSError) as error:
                problem = f"{self._url} cannot be reached: {reason_of(error)}."
                raise DeviceError(problem, NETWORK_ADVICE) from error
            self._held = stack.pop_all()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        async with self._held:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_LIMIT_S):
                    await self._socket.close()

    async def write(self, data: bytes) -> None:
        try:
            await (self._socket.send_str(data.decode()) if data.isascii() else self._socket.send_bytes(data))
        except (aiohttp.ClientError, OSError) as error:
            raise self._lost(reason_of(error)) from error

    async def read(self) -> bytes:
        message = await self._socket.receive()
        if message.type is aiohttp.WSMsgType.TEXT:
            return str(message.data).encode()
        if message.type is aiohttp.WSMsgType.BINARY:
            return bytes(message.data)
        error = self._socket.exception()
        raise self._lost(reason_of(error) if error else "it was closed")

    def _lost(self, reason: str) -> DeviceError:
        return DeviceError(f"The connection to {self._url} was lost: {reason}.", NETWORK_ADVICE)
