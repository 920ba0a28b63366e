"""A Bluetooth Low Energy link, through bleak."""

import asyncio
import contextlib
from collections.abc import Sequence
from typing import Self

from bleak import BleakClient

from hal.errors import DeviceError
from hal.links import bluez
from hal.links.ble_profiles import Profile, choose_characteristics
from hal.links.ble_scan import describe, find_vehicle

_CONNECT_LIMIT_S = 15.0
_CONNECT_TRIES = 3
"""Interference often spoils a connection as it opens."""
_DISCONNECT_LIMIT_S = 3.0
"""BlueZ takes over 2 s. Leaving sooner would hand the next run a connection that is about to end."""
_MOST_UNREAD_BYTES = 4096


class _Inbox:
    """Belongs to one connection, so that the late callbacks of an old one do no harm."""

    def __init__(self) -> None:
        self.unread = b""
        self.lost = False
        self.changed = asyncio.Event()

    def notified(self, _: object, data: bytearray) -> None:
        self.unread = (self.unread + data)[-_MOST_UNREAD_BYTES:]
        self.changed.set()

    def disconnected(self, _: object) -> None:
        self.lost = True
        self.changed.set()


class BleLink:
    def __init__(
        self, name_or_address: str = "", profile: Profile | None = None, others: Sequence[Profile] = ()
    ) -> None:
        """With no profile it tries the usual ones, and then the `others`."""
        self._wanted = name_or_address
        self._profile = profile
        self._others = others
        self.identity = ""
        self.write_uuid = ""
        """Of the profile that was found."""

    async def __aenter__(self) -> Self:
        for tries_left in reversed(range(_CONNECT_TRIES)):
            found = await find_vehicle(self._wanted)
            device = found.device
            # Reconnecting must never pick another vehicle. Only our firmware's names are sure to be unique,
            # and its boards may take a new address when they reboot.
            if self._wanted.casefold() != device.address.casefold():
                self._wanted = found.name if found.runs_our_firmware else device.address
            async with contextlib.AsyncExitStack() as stack:
                stack.enter_context(bluez.claim(device.address))
                self._inbox = _Inbox()
                self._client = BleakClient(device, self._inbox.disconnected, timeout=_CONNECT_LIMIT_S)
                stack.push_async_callback(self._disconnect)
                try:
                    await self._connect()
                except DeviceError:
                    raise
                except Exception as error:  # Each of bleak's platforms lets its own kinds through.
                    if tries_left and not isinstance(error, TimeoutError):
                        continue
                    raise DeviceError(
                        f"Connecting to the BLE vehicle {self._wanted} failed: {describe(error)}.",
                        "bring it nearer, check its battery, and run `rc-async doctor`.",
                    ) from error
                self.identity = device.address
                self._held = stack.pop_all()
                break
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._held.aclose()

    async def write(self, data: bytes) -> None:
        response = "write-without-response" not in self._commands.properties
        try:
            await self._client.write_gatt_char(self._commands, data, response=response)
        except Exception as error:
            raise DeviceError(f"The BLE link to {self._wanted} dropped: {describe(error)}.") from error

    async def read(self) -> bytes:
        inbox = self._inbox
        while not inbox.unread:
            if inbox.lost:
                raise DeviceError(f"The BLE link to {self._wanted} dropped.")
            inbox.changed.clear()
            await inbox.changed.wait()
        data, inbox.unread = inbox.unread, b""
        return data

    async def _connect(self) -> None:
        async with asyncio.timeout(_CONNECT_LIMIT_S):
            await self._client.connect()
            # bleak retries some failures by itself, and reports each as a disconnection.
            self._inbox.lost = False
            offered = self._client.services.characteristics.values()
            self._commands, answers = choose_characteristics(offered, self._profile, self._others)
            self.write_uuid = self._commands.uuid
            await self._client.start_notify(answers, self._inbox.notified)

    async def _disconnect(self) -> None:
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_DISCONNECT_LIMIT_S):
                await self._client.disconnect()
