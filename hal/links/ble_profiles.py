"""Which characteristics of a BLE device carry commands and answers."""

from collections.abc import Iterable
from typing import NamedTuple

from bleak.backends.characteristic import BleakGATTCharacteristic
from bleak.uuids import normalize_uuid_str

from hal.errors import DeviceError

NORDIC_UART_SERVICE = "6e400001-b5a3-f393-e0a9-e50e24dcca9e"
HM10_SERVICE = normalize_uuid_str("ffe0")


class Profile(NamedTuple):
    write_uuid: str
    notify_uuid: str


NORDIC_UART = Profile("6e400002-b5a3-f393-e0a9-e50e24dcca9e", "6e400003-b5a3-f393-e0a9-e50e24dcca9e")
MICRO_BIT = Profile(NORDIC_UART.notify_uuid, NORDIC_UART.write_uuid)
HM10 = Profile("ffe1", "ffe1")


def choose_characteristics(
    offered: Iterable[BleakGATTCharacteristic], own: Profile | None, others: Iterable[Profile] = ()
) -> tuple[BleakGATTCharacteristic, BleakGATTCharacteristic]:
    """The one to write and the one to subscribe to, of the first profile whose properties fit."""
    offered = list(offered)
    writable = {
        each.uuid: each for each in offered if {"write", "write-without-response"} & {*each.properties}
    }
    notifying = {each.uuid: each for each in offered if {"notify", "indicate"} & {*each.properties}}
    for profile in [own] if own else [NORDIC_UART, MICRO_BIT, HM10, *others]:
        write_uuid, notify_uuid = map(normalize_uuid_str, profile)
        if write_uuid in writable and notify_uuid in notifying:
            return writable[write_uuid], notifying[notify_uuid]
    wanted = "the UUIDs of the config or its robot" if own else "the Nordic UART or HM-10 service"
    raise DeviceError(
        f"The BLE device does not offer {wanted}.",
        f"set link.write_uuid (it can take {', '.join(writable) or 'none'}) "
        f"and link.notify_uuid ({', '.join(notifying) or 'none'}) in the config.",
    )
