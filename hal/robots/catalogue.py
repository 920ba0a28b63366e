"""The robots by name, and how to tell them over BLE."""

from hal.robots.codec import Codec
from hal.robots.elegoo import Elegoo
from hal.robots.lego import Lego
from hal.robots.letters import Letters
from hal.robots.mbot import Mbot
from hal.robots.ros2 import Ros2
from hal.robots.toio import Toio

CODECS: dict[str, type[Codec]] = {
    "elegoo": Elegoo,
    "lego": Lego,
    "letters": Letters,
    "mbot": Mbot,
    "ros2": Ros2,
    "toio": Toio,
}
ROBOT_UUIDS = [codec.uuids for codec in CODECS.values() if codec.uuids]


def robot_advertised(name: str, services: frozenset[str]) -> str | None:
    return next((robot for robot, codec in CODECS.items() if codec.is_advertised(name, services)), None)


def robot_written_at(uuid: str) -> str | None:
    """By the whole UUID of the characteristic that takes its commands."""
    forms = uuid, uuid.removeprefix("0000").removesuffix("-0000-1000-8000-00805f9b34fb")
    return next((robot for robot, codec in CODECS.items() if codec.uuids and codec.uuids[0] in forms), None)
