"""Which devices a run uses."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_serializer, model_validator

from hal.addresses.redact import redact_address
from rc_async.config.choices import DetectorName, RobotName, RuntimeName
from rc_async.config.section import FilePath, Section

_BLE_PACKET_BYTES = 20


def _fits_a_packet(word: str) -> str:
    if not word.isascii() or len(word) > _BLE_PACKET_BYTES - len("\r\n"):
        raise ValueError("a word is at most 18 ASCII characters")
    return word


def _checked_uuid(uuid: str) -> str:
    if not re.fullmatch(r"(?i)[0-9a-f]{4}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", uuid):
        raise ValueError('give a UUID such as "FFE1" or "6E400002-B5A3-F393-E0A9-E50E24DCCA9E"')
    return uuid


def _checked_letter(letter: str) -> str:
    if not (letter.isascii() and len(letter) == 1):
        raise ValueError('give one ASCII character, such as "F"')
    return letter


def _checked_topic(topic: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", topic, re.ASCII):
        raise ValueError('give a topic\'s name, such as "/cmd_vel"')
    return topic


Letter = Annotated[str, AfterValidator(_checked_letter)]
LegoPort = Literal["A", "B", "C", "D"]
Topic = Annotated[str, AfterValidator(_checked_topic)]
Word = Annotated[str, AfterValidator(_fits_a_packet)]
Uuid = Annotated[str, AfterValidator(_checked_uuid)]
Arguments = Annotated[dict[str, Any], Field(exclude=True, repr=False)]
"""For a backend's factory. Any of them may be a secret, so none is shown or stored."""


class CaptureConfig(Section):
    width: int = Field(default=640, ge=64, le=8192)
    height: int = Field(default=480, ge=48, le=8192)
    fps: float = Field(default=15.0, ge=1, le=240)
    lock_focus: bool = True
    max_exposure_ms: float = Field(default=20.0, ge=0, le=1000)


class LinkConfig(Section):
    baud: int = Field(default=115200, ge=300, le=4_000_000)
    write_uuid: Uuid | None = None
    notify_uuid: Uuid | None = None

    @model_validator(mode="after")
    def _both_uuids(self) -> Self:
        if bool(self.write_uuid) != bool(self.notify_uuid):
            raise ValueError("give both write_uuid and notify_uuid, even if they are the same")
        return self


class WordsConfig(Section):
    """For firmware with its own words and no sequence numbers."""

    forward: Word = Field(min_length=1)
    left: Word = Field(min_length=1)
    right: Word = Field(min_length=1)
    stop: Word = ""
    stop_works_mid_move: bool = False
    enable: Word = ""
    done: Word = ""
    ending: Literal["\n", "\r", "\r\n", ""] = "\n"

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        commands = [word for word in (self.forward, self.left, self.right, self.stop, self.enable) if word]
        if len(set(commands)) < len(commands):
            raise ValueError("each command needs a word of its own")
        if self.stop_works_mid_move and not self.stop:
            raise ValueError("stop_works_mid_move needs a word for stop")
        return self


class LettersConfig(Section):
    forward: Letter = "F"
    left: Letter = "L"
    right: Letter = "R"
    stop: Letter = "S"
    speed: Letter | None = None

    @model_validator(mode="after")
    def _all_differ(self) -> Self:
        if len({letter for _, letter in self}) < len(dict(self)):
            raise ValueError("each command needs a letter of its own")
        return self


class LegoConfig(Section):
    ports: tuple[LegoPort, LegoPort] | None = None
    mirrored: bool | None = None

    @model_validator(mode="after")
    def _two_ports(self) -> Self:
        if self.ports and len(set(self.ports)) < 2:
            raise ValueError("ports are two different ones: the left motor's and the right motor's")
        return self


class Ros2Config(Section):
    topic: Topic = "/cmd_vel"
    stamped: bool = False
    top_speed_m_s: float = Field(default=0.2, gt=0, le=5)
    top_turn_rad_s: float = Field(default=2.0, gt=0, le=20)
    pose_topic: Topic = "/rc_async/pose"

    @model_validator(mode="after")
    def _two_topics(self) -> Self:
        if self.topic.lstrip("/") == self.pose_topic.lstrip("/"):
            raise ValueError("topic and pose_topic must differ")
        return self


class DevicesConfig(Section):
    camera: str | None = Field(default=None, coerce_numbers_to_str=True, repr=False)
    positions: str | None = None
    """Takes the place of the camera."""
    vehicle: str = "ble"
    robot: RobotName | None = None
    camera_arguments: Arguments = Field(default_factory=dict)
    positions_arguments: Arguments = Field(default_factory=dict)
    vehicle_arguments: Arguments = Field(default_factory=dict)
    tag_id: int = Field(default=0, ge=0, le=49)
    detector: DetectorName = "cnn"
    model: FilePath | None = None
    class_name: str | None = Field(default=None, coerce_numbers_to_str=True)
    runtime: RuntimeName | None = None
    device: str | None = None
    capture: CaptureConfig = CaptureConfig()
    link: LinkConfig = LinkConfig()
    words: WordsConfig | None = None
    letters: LettersConfig = LettersConfig()
    lego: LegoConfig = LegoConfig()
    ros2: Ros2Config = Ros2Config()

    @model_validator(mode="after")
    def _one_firmware(self) -> Self:
        if self.robot and self.words:
            raise ValueError("robot and [words] both describe the firmware. Give one of them")
        return self

    @field_serializer("camera", "positions", "vehicle")
    def _without_secrets(self, address: str | None) -> str | None:
        return address and redact_address(address)
