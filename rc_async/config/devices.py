"""Which devices a run uses."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_serializer, model_validator

from hal.addresses.redact import redact_address
from rc_async.config.choices import DetectorName, RuntimeName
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


class DevicesConfig(Section):
    camera: str | None = Field(default=None, coerce_numbers_to_str=True, repr=False)
    positions: str | None = None
    """Takes the place of the camera."""
    vehicle: str = "ble"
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

    @field_serializer("camera", "positions", "vehicle")
    def _without_secrets(self, address: str | None) -> str | None:
        return address and redact_address(address)
