"""The Nordic UART Service on MicroPython's own Bluetooth module, with no library to install."""

from binascii import crc32

import bluetooth
from machine import unique_id

_CONNECTED, _DISCONNECTED, _WRITTEN = 1, 2, 3
_WRITE_WITHOUT_RESPONSE, _WRITE, _NOTIFY = 0x04, 0x08, 0x10
_FLAGS, _SERVICES, _NAME = 0x01, 0x07, 0x09
_DISCOVERABLE_BLE_ONLY = b"\x06"
_ADVERTISING_INTERVAL_US = 100_000

_SERVICE = bluetooth.UUID("6E400001-B5A3-F393-E0A9-E50E24DCCA9E")
_COMMANDS = (bluetooth.UUID("6E400002-B5A3-F393-E0A9-E50E24DCCA9E"), _WRITE | _WRITE_WITHOUT_RESPONSE)
_ANSWERS = (bluetooth.UUID("6E400003-B5A3-F393-E0A9-E50E24DCCA9E"), _NOTIFY)


class Radio:
    def __init__(self) -> None:
        self.received = []  # Bytes, or None where the host went away.
        self.has_had_a_host = False
        self._connection = None
        self._ble = bluetooth.BLE()
        self._ble.active(True)
        self.name = f"rc-async-{crc32(unique_id()) & 0xFFFFFF:06x}"
        self._ble.config(gap_name=self.name)
        ((self._commands, self._answers),) = self._ble.gatts_register_services(
            ((_SERVICE, (_COMMANDS, _ANSWERS)),)
        )
        # Appending keeps writes that come back to back.
        self._ble.gatts_set_buffer(self._commands, 256, True)
        self._ble.irq(self._on_event)
        self.advertise()

    def advertise(self) -> None:
        # The name and the service do not both fit in one packet of 31 bytes.
        self._ble.gap_advertise(
            _ADVERTISING_INTERVAL_US,
            adv_data=_field(_FLAGS, _DISCOVERABLE_BLE_ONLY) + _field(_NAME, self.name.encode()),
            resp_data=_field(_SERVICES, bytes(_SERVICE)),
        )

    def send(self, data: bytes) -> None:
        connection = self._connection
        if connection is not None:
            try:
                self._ble.gatts_notify(connection, self._answers, data)
            except OSError as error:  # The link has just dropped, or is full. The host allows for that.
                print("Answer lost:", error)

    def _on_event(self, event: int, data: tuple) -> None:
        if event == _CONNECTED:
            self._connection = data[0]
            self.has_had_a_host = True
        elif event == _DISCONNECTED:
            self._connection = None
            self.received.append(None)
        elif event == _WRITTEN and data[1] == self._commands:
            self.received.append(self._ble.gatts_read(self._commands))


def _field(kind: int, value: bytes) -> bytes:
    return bytes((len(value) + 1, kind)) + value
