"""The real devices that a config names. Nothing is opened here, and a bad option raises `InputError`.

Each library is imported only if it is used, to keep the start quick.
"""

from collections.abc import Callable
from typing import cast

from hal.addresses.backends import load_backend, names_backend
from hal.contracts.inference import Runtime
from hal.contracts.vehicle import Link, Vehicle
from hal.contracts.vision import Camera, Detector, Frame, Offload, SightingSource
from hal.links.open import open_link
from hal.sightings.camera import CameraSightings
from hal.vehicle.dialects import NUMBERED, Words
from hal.vehicle.driver import VehicleDriver
from rc_async.config.devices import DevicesConfig


def make_detector(config: DevicesConfig, runtime: Runtime | None = None) -> Detector:
    from rc_async.assembly.detector_choice import choose_detector

    return choose_detector(
        config.model,
        tag_id=config.tag_id,
        detector=config.detector,
        class_name=config.class_name,
        runtime=runtime or config.runtime,
        device=config.device,
    )


def make_camera(config: DevicesConfig) -> Camera:
    from hal.cameras.open import open_camera
    from hal.cameras.settings import CameraSettings

    if config.camera and names_backend(config.camera):
        return cast(Camera, load_backend(config.camera, Camera))
    return open_camera(config.camera or "", CameraSettings(**dict(config.capture)))


def make_sightings(
    config: DevicesConfig, offload: Offload, on_frame: Callable[[Frame], None] = lambda frame: None
) -> SightingSource:
    if not config.positions:
        return CameraSightings(make_camera(config), make_detector(config), offload, on_frame)
    if names_backend(config.positions):
        return cast(SightingSource, load_backend(config.positions, SightingSource))
    from hal.sightings.zeromq import ZeroMqSightings

    return ZeroMqSightings(config.positions)


def make_vehicle(config: DevicesConfig) -> Vehicle:
    if names_backend(config.vehicle):
        link = load_backend(config.vehicle, Link, Vehicle)
        if hasattr(link, "abilities"):
            return cast(Vehicle, link)
    else:
        write_uuid, notify_uuid = config.link.write_uuid, config.link.notify_uuid
        uuids = (write_uuid, notify_uuid) if write_uuid and notify_uuid else None
        link = open_link(config.vehicle, baud=config.link.baud, uuids=uuids)
    return VehicleDriver(link, Words(**dict(config.words)) if config.words else NUMBERED)
