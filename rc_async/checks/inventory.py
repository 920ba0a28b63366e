"""What is plugged in or in range, each with the option that chooses it."""

import asyncio
import shlex
import sys

from hal.cameras.csi import csi_command
from hal.cameras.open import list_usb_cameras, open_camera
from hal.cameras.settings import CameraSettings
from hal.errors import DeviceError
from hal.links.ble_scan import Advertiser, scan
from hal.links.serial import list_serial_ports
from hal.robots.catalogue import robot_advertised
from hal.runtimes.litert import LiteRtRuntime
from hal.runtimes.openvino import available_devices

Entry = tuple[str, str]
"""The option, and a description."""

_SCAN_S = 3.0


async def take_inventory() -> dict[str, list[Entry]]:
    cameras, radios = await asyncio.gather(_cameras(), _radios())
    ports = [
        (f"--vehicle {shlex.quote(f'serial:{path}')}", name) for path, name in list_serial_ports().items()
    ]
    runtimes = [(f"--runtime openvino --device {name}", "") for name in available_devices()]
    if LiteRtRuntime.is_installed():
        runtimes.insert(0, ("--runtime litert", "on the CPU; the default wherever it loads"))
    return {
        "Cameras": cameras,
        "BLE devices": radios,
        "Serial ports": ports,
        "Inference": runtimes,
    }


async def _cameras() -> list[Entry]:
    if sys.platform == "linux":
        cameras = [(f"--camera {index}", name) for index, name in list_usb_cameras().items()]
        return cameras + (await _try_in_turn("csi:") if csi_command(0, CameraSettings()) else [])
    return await _try_in_turn("")


async def _try_in_turn(prefix: str) -> list[Entry]:
    """For cameras that the system does not list."""
    cameras: list[Entry] = []
    while True:
        spec = f"{prefix}{len(cameras)}"
        try:
            async with open_camera(spec) as camera:
                height, width = (await camera.read()).image.shape[:2]
        except DeviceError as error:
            # Without the system's permission, every camera seems to be missing.
            return cameras or [("", str(error))]
        cameras.append((f"--camera {spec}", f"{width}×{height}"))


async def _radios() -> list[Entry]:
    try:
        in_range = await scan(_SCAN_S)
    except DeviceError as error:
        return [("", str(error))]
    return [entry for each in in_range if (entry := _radio_entry(each))]


def _radio_entry(device: Advertiser) -> Entry | None:
    option = f"--vehicle ble:{device.device.address}"
    if robot := robot_advertised(device.name, device.services):
        return f"{option} --robot {robot}", str(device)
    if device.likely_vehicle:
        return option, f"{device}, likely a vehicle"
    return (option, str(device)) if device.name else None
