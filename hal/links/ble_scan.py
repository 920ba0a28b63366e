"""Finding the vehicle among the BLE devices in range."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import dataclass

from bleak import BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData

from hal.errors import DeviceError
from hal.links import bluez
from hal.links.ble_profiles import HM10_SERVICE, NORDIC_UART_SERVICE

NAME_PREFIX = "rc-async"
"""How this project's firmware begins its name."""
SCAN_S = 5.0

_RIVAL_WAIT_S = 0.6
"""After the first match by name, how long a second device has to show that the name is ambiguous."""
_MOST_LISTED = 12
_ACCESS_DENIED = "org.freedesktop.DBus.Error.AccessDenied"
_REMEDY_BY_PLATFORM = {
    "linux": "check that there is an adapter and that it is on "
    "(rfkill unblock bluetooth; sudo systemctl start bluetooth; bluetoothctl power on)",
    "darwin": "turn Bluetooth on and allow your terminal in System Settings > Privacy & Security > Bluetooth",
}


@dataclass(frozen=True)
class Advertiser:
    device: BLEDevice
    name: str
    rssi_dbm: int | None
    """None for a device that is already connected to this machine."""
    services: frozenset[str] = frozenset()

    @property
    def runs_our_firmware(self) -> bool:
        return _matches("", self.name, self.device.address)

    @property
    def likely_vehicle(self) -> bool:
        return bool({NORDIC_UART_SERVICE, HM10_SERVICE} & self.services) or self.runs_our_firmware

    def __str__(self) -> str:
        name = "".join(filter(str.isprintable, self.name)) or "no name"
        signal = "connected" if self.rssi_dbm is None else f"{self.rssi_dbm} dBm"
        return f"{name} ({self.device.address}, {signal})"


async def scan(
    seconds: float = SCAN_S, seconds_left_after: Callable[[Advertiser], float] = lambda seen: SCAN_S
) -> list[Advertiser]:
    """Likely vehicles first, then the nearest first."""
    loop = asyncio.get_running_loop()
    connected = await bluez.connected_devices()
    seen = {device.address: Advertiser(device, device.name or "", None) for device in connected}
    over = asyncio.Event()
    end: asyncio.TimerHandle | None = None

    def end_within(delay_s: float) -> None:
        nonlocal end
        if end is None or loop.time() + delay_s < end.when():
            if end:
                end.cancel()
            end = loop.call_later(delay_s, over.set)

    def note(device: BLEDevice, data: AdvertisementData) -> None:
        seen[device.address] = Advertiser(
            device, data.local_name or device.name or "", data.rssi, frozenset(data.service_uuids)
        )
        end_within(seconds_left_after(seen[device.address]))

    try:
        async with asyncio.timeout(2 * SCAN_S + seconds), BleakScanner(note):
            end_within(min([seconds, *map(seconds_left_after, seen.values())]))
            await over.wait()
    except Exception as error:  # Each of bleak's platforms lets its own kinds through.
        raise DeviceError(
            f"Bluetooth is not available: {describe(error)}.",
            f"{_remedy(error)}, or use a cable with --vehicle serial:PORT.",
        ) from error
    return sorted(seen.values(), key=lambda each: (not each.likely_vehicle, -(each.rssi_dbm or 0)))


async def find_vehicle(wanted: str) -> Advertiser:
    """By name or address. If that is empty, the one device that this project's firmware names."""

    def seconds_left_after(seen: Advertiser) -> float:
        if seen.device.address.casefold() == wanted.casefold():
            return 0.0
        return _RIVAL_WAIT_S if _matches(wanted, seen.name, seen.device.address) else SCAN_S

    in_range = await scan(SCAN_S, seconds_left_after)
    matching = [each for each in in_range if _matches(wanted, each.name, each.device.address)]
    if len(matching) == 1:
        return matching[0]
    label = wanted or f"{NAME_PREFIX}-…"
    listing = "; ".join(map(str, (matching or in_range)[:_MOST_LISTED])) or "nothing"
    advice = "choose one with --vehicle ble:NAME_OR_ADDRESS."
    if matching:
        raise DeviceError(f"Several BLE vehicles are called {label}: {listing}.", advice)
    raise DeviceError(
        f"No BLE vehicle {label} was found. In range: {listing}.",
        f"switch the vehicle on and disconnect any phone from it, or {advice}",
    )


def describe(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "no answer in time"
    if _ACCESS_DENIED in str(error):
        return "the system does not let this user reach BlueZ"
    if isinstance(error, FileNotFoundError | ConnectionRefusedError):
        return "the system's D-Bus is not running"
    # bleak puts a code beside the message of some errors, which `str` would show as a tuple.
    return (str(error.args[0]) if str(error).startswith("(") else str(error)).rstrip(".") or type(
        error
    ).__name__


def _remedy(error: Exception) -> str:
    if _ACCESS_DENIED in str(error):  # Old BlueZ, as on a Jetson Nano, to users of SSH and to services.
        return "join the bluetooth group (sudo usermod -aG bluetooth $USER) and log in again"
    return _REMEDY_BY_PLATFORM.get(sys.platform, "turn Bluetooth on")


def _matches(wanted: str, name: str, address: str) -> bool:
    if wanted:
        return wanted.casefold() in (name.casefold(), address.casefold())
    return name.casefold().replace("_", "-").startswith(NAME_PREFIX)
