"""A bumble GATT server in front of simulated firmware, on a simulated radio."""

import asyncio
import os

from bumble import gatt
from bumble.controller import Controller
from bumble.core import AdvertisingData
from bumble.device import Device
from bumble.hci import Address
from bumble.host import Host
from bumble.link import LocalLink
from bumble.transport.common import AsyncPipeSink

NUS = "6E40000{}-B5A3-F393-E0A9-E50E24DCCA9E".format
OWN = "12345678-0000-4000-8000-00000000000{}".format
LEGO = "0000162{}-1212-EFDE-1623-785FEABCD123".format
TOIO = "10B2010{}-5B3B-4571-9508-CF3EFCD7BBAE".format
PROFILES = {
    "nordic": (NUS(1), {NUS(2): "WRITE|WRITE_WITHOUT_RESPONSE", NUS(3): "NOTIFY"}),
    "micro:bit": (NUS(1), {NUS(3): "WRITE", NUS(2): "INDICATE"}),
    "hm-10": ("FFE0", {"FFE1": "WRITE_WITHOUT_RESPONSE|NOTIFY"}),
    "mbot": ("FFE1", {"FFE3": "WRITE|WRITE_WITHOUT_RESPONSE", "FFE2": "NOTIFY"}),
    "lego": (LEGO(3), {LEGO(4): "WRITE|WRITE_WITHOUT_RESPONSE|NOTIFY"}),
    "toio": (TOIO(0), {TOIO(2): "WRITE_WITHOUT_RESPONSE|NOTIFY"}),
    "own": (OWN(0), {OWN(1): "WRITE", OWN(2): "NOTIFY"}),
}


class Air(LocalLink):
    def send_acl_data(self, sender_controller, destination_address, transport, data):
        """bumble stamps data with the sender's random address, though BlueZ connects from its public one."""
        connection = sender_controller.le_connections.get(destination_address)
        if connection and (receiver := self.find_le_controller(destination_address)):
            deliver = receiver.on_link_acl_data
            asyncio.get_running_loop().call_soon(deliver, connection.self_address, transport, data)


def new_device(air, name, address):
    controller = Controller(name, link=air)
    return Device(name, Address(address), host=Host(controller, AsyncPipeSink(controller)))


class GattVehicle:
    def __init__(self, air, firmware, name="rc-async-0000f1", profile="nordic"):
        # An address is claimed machine-wide, so tests that run side by side need their own.
        self.address = (b"\xf0" + os.getpid().to_bytes(4) + bytes([len(air.controllers)])).hex(":").upper()
        self.device = new_device(air, name, self.address)
        self.written = []
        self.connections = 0
        self.firmware = firmware
        self._tasks = set()
        service, properties = PROFILES[profile]
        value = gatt.CharacteristicValue(write=self._on_write)
        characteristics = [
            gatt.Characteristic(uuid, gatt.Characteristic.Properties.from_string(names), "WRITEABLE", value)
            for uuid, names in properties.items()
        ]
        self.device.add_service(gatt.Service(service, characteristics))
        self.device.on("connection", self._on_connection)
        # A robot's own firmware may speak first.
        characteristics[-1].on("subscription", lambda *_: getattr(firmware, "connect", lambda: None)())
        tell = self.device.indicate_subscribers if profile == "micro:bit" else self.device.notify_subscribers
        firmware.transmit = lambda data: self._start(tell(characteristics[-1], data))

    async def switch_on(self):
        await self.device.power_on()
        fields = [
            (AdvertisingData.FLAGS, b"\x06"),
            (AdvertisingData.COMPLETE_LOCAL_NAME, self.device.name.encode()),
        ]
        await self.device.start_advertising(
            auto_restart=True,
            advertising_data=bytes(AdvertisingData(fields)),
            advertising_interval_min=100,
            advertising_interval_max=100,
        )
        return self

    async def drop(self):
        for connection in list(self.device.connections.values()):
            await connection.disconnect()

    def _on_connection(self, connection):
        self.connections += 1

    def _on_write(self, connection, data):
        self.written.append(bytes(data))
        self.firmware.receive(bytes(data))

    def _start(self, work):
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
