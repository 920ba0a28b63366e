"""The real devices that a config names. Nothing is opened here, and a bad option raises `InputError`.

Each library is imported only if it is used, to keep the start quick.
"""

from collections.abc import Callable
from typing import Any, cast

from hal.addresses.backends import load_backend, names_backend
from hal.contracts.inference import Runtime
from hal.contracts.vehicle import Link, Vehicle
from hal.contracts.vision import Camera, Detector, Frame, Offload, SightingSource
from hal.errors import InputError
from hal.links.open import open_link
from hal.robots.catalogue import CODECS, ROBOT_UUIDS, robot_written_at
from hal.robots.codec import Codec
from hal.sightings.camera import CameraSightings
from hal.vehicle.dialects import Words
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


def _own_backend(config: DevicesConfig, key: str, *contracts: type) -> Any:  # noqa: ANN401
    """None if that key names a built-in device."""
    spec, arguments = getattr(config, key), getattr(config, f"{key}_arguments")
    if spec and names_backend(spec):
        return load_backend(spec, *contracts, arguments=arguments)
    if arguments:
        raise InputError(f"{key}_arguments is only for a backend of your own: give {key} as MODULE:FACTORY.")
    return None


def make_camera(config: DevicesConfig) -> Camera:
    from hal.cameras.open import open_camera
    from hal.cameras.settings import CameraSettings

    if (camera := _own_backend(config, "camera", Camera)) is not None:
        return cast(Camera, camera)
    return open_camera(config.camera or "", CameraSettings(**dict(config.capture)))


def make_sightings(
    config: DevicesConfig, offload: Offload, on_frame: Callable[[Frame], None] = lambda frame: None
) -> SightingSource:
    if not config.positions:
        return CameraSightings(make_camera(config), make_detector(config), offload, on_frame)
    if (source := _own_backend(config, "positions", SightingSource)) is not None:
        return cast(SightingSource, source)
    from hal.sightings.zeromq import ZeroMqSightings

    return ZeroMqSightings(config.positions)


def make_vehicle(config: DevicesConfig) -> Vehicle:
    codec = _make_codec(config, config.robot) if config.robot else None
    if (link := _own_backend(config, "vehicle", Link, Vehicle)) is not None:
        if hasattr(link, "abilities"):
            if codec:
                raise InputError(
                    f"--robot needs a link, and the backend {config.vehicle} is a whole vehicle."
                )
            return cast(Vehicle, link)
    else:
        link = _make_link(config, codec)
    if codec:
        return VehicleDriver(link, codec)
    if config.words:
        return VehicleDriver(link, Words(**dict(config.words)))

    def recognise() -> Codec | None:
        robot = robot_written_at(getattr(link, "write_uuid", "")) if _may_be_any_robot(config) else None
        return _make_codec(config, robot) if robot else None

    return VehicleDriver(link, recognise=recognise)


def _make_codec(config: DevicesConfig, robot: str) -> Codec:
    """A robot's settings, if it has any, are the config's section of its name."""
    settings = dict(getattr(config, robot, {}))
    return CODECS[robot](**{key: value for key, value in settings.items() if value is not None})


def _make_link(config: DevicesConfig, codec: Codec | None) -> Link:
    baud, write_uuid, notify_uuid = config.link.baud, config.link.write_uuid, config.link.notify_uuid
    uuids = (write_uuid, notify_uuid) if write_uuid and notify_uuid else None
    if codec:
        if _is_unnamed(config):
            raise InputError(
                f"Name the {codec.title} with --vehicle, so that no other is driven. "
                "`rc-async devices` lists BLE devices and serial ports. On Wi-Fi, give tcp://HOST:PORT, "
                "or ws://HOST:9090 for ROS."
            )
        baud, uuids = baud if "baud" in config.link.model_fields_set else codec.baud, uuids or codec.uuids
    others = ROBOT_UUIDS if _may_be_any_robot(config) else []
    return open_link(config.vehicle, baud=baud, uuids=uuids, other_uuids=others)


def _is_unnamed(config: DevicesConfig) -> bool:
    return config.vehicle.lower() in ("ble", "ble:")


def _may_be_any_robot(config: DevicesConfig) -> bool:
    """The user has named a device, and has said nothing of its firmware."""
    return not (_is_unnamed(config) or config.robot or config.words or config.link.write_uuid)
