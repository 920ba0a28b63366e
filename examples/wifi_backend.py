"""A backend of your own: a vehicle reached over Wi-Fi, whose firmware speaks the protocol on a TCP port.

Drive with it:  rc-async --hw real --vehicle examples/wifi_backend.py:WifiLink
Check it:       python examples/wifi_backend.py
"""

import asyncio
from typing import Self

from rc_async import DeviceError, FakeMotors, SimulatedFirmware, check_link


class WifiLink:
    """A `Link`. The project adds the protocol, reconnecting and the last stop."""

    def __init__(self, host: str = "vehicle.local", port: int = 7000) -> None:
        """A config can set these under `[vehicle_arguments]`."""
        self._host, self._port = host, port
        self.identity = f"{host}:{port}"

    async def __aenter__(self) -> Self:
        try:
            async with asyncio.timeout(3):
                self._reader, self._writer = await asyncio.open_connection(self._host, self._port)
        except OSError as error:
            raise DeviceError(f"{self._host} cannot be reached.", "join the vehicle's network.") from error
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        self._writer.close()

    async def write(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def read(self) -> bytes:
        if data := await self._reader.read(1024):
            return data
        raise DeviceError(f"{self._host} hung up.")


async def act_as_vehicle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    firmware = SimulatedFirmware(FakeMotors(), timed=True)
    firmware.transmit = writer.write
    while data := await reader.read(1024):
        firmware.receive(data)
    writer.close()


async def main() -> None:
    async with await asyncio.start_server(act_as_vehicle, "127.0.0.1", 0) as server:
        await check_link(WifiLink(*server.sockets[0].getsockname()))
        await asyncio.sleep(0.1)  # Let the fake vehicle see the last hang-up.
    print("WifiLink keeps the contract.")


if __name__ == "__main__":
    asyncio.run(main())
