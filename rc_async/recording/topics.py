"""How events are stored: one JSON message each, on a topic for its kind."""

import base64
import dataclasses
import functools
import json
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, cast, get_args, get_origin

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json

from hal.contracts.vehicle import CommandReport, LinkReport, Stage
from hal.contracts.vision import Frame, Image
from rc_async import events
from rc_async.pictures.jpeg import encode_jpeg

VERSION_KEY, VERSION = "rc_async_version", "1"
FRAMES = "/frames"
KIND_BY_TOPIC: dict[str, type[events.Event]] = {
    "/config": events.Configured,
    "/tracking": events.TrackingStarted,
    "/sightings": events.Seen,
    "/estimates": events.Estimated,
    "/commands": CommandReport,
    "/acks": CommandReport,
    "/link": LinkReport,
    "/status": events.Status,
    "/trips": events.TripStarted,
    "/arrivals": events.Arrived,
    "/faults": events.Fault,
    "/end": events.Ended,
}
_TOPIC_BY_KIND = {kind: topic for topic, kind in KIND_BY_TOPIC.items()}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number"}
_JPEG_QUALITY = 85


class Entry(NamedTuple):
    topic: str
    time_ns: int
    data: bytes


@dataclasses.dataclass(frozen=True)
class _Time:
    sec: int
    nsec: int


@dataclasses.dataclass(frozen=True)
class _CompressedImage:
    timestamp: _Time
    data: bytes
    frame_id: str = "camera"
    format: str = "jpeg"


def encode(event: events.Event, clock_zero_ns: int) -> Entry:
    """`clock_zero_ns` is the Unix time at which the loop's clock read 0."""
    if isinstance(event, Frame):
        time_ns = clock_zero_ns + round(event.received_at * 1e9)
        jpeg = base64.b64encode(encode_jpeg(event.image, _JPEG_QUALITY))
        return Entry(FRAMES, time_ns, to_json(_CompressedImage(_Time(*divmod(time_ns, 10**9)), jpeg)))
    topic = _TOPIC_BY_KIND[type(event)]
    if isinstance(event, CommandReport):
        topic = "/commands" if event.stage is Stage.SENT else "/acks"
    # The fallback is for numpy's scalars.
    return Entry(topic, clock_zero_ns + round(event.at * 1e9), to_json(event, fallback=lambda x: x.item()))


def decode_frame(message: bytes) -> Image | None:
    """`None` if it is damaged."""
    import cv2

    try:
        jpeg = np.frombuffer(base64.b64decode(json.loads(message)["data"]), np.uint8)
        return cast(Image | None, cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    except (ValueError, KeyError, cv2.error):
        return None


@functools.cache
def schema_of(topic: str) -> tuple[str, bytes]:
    """Its name, and a JSON Schema."""
    if topic == FRAMES:
        return "foxglove.CompressedImage", to_json(_describe(_CompressedImage))
    kind = KIND_BY_TOPIC[topic]
    return f"rc_async.{kind.__name__}", to_json(_describe(kind))


def _describe(kind: Any) -> dict[str, Any]:  # noqa: ANN401
    """Foxglove refuses the `$ref`, `anyOf` and `null` that pydantic's schemas are made of."""
    if get_origin(kind) in (Union, UnionType):
        options = [_describe(option) for option in get_args(kind) if option is not NoneType]
        if options[0]["type"] != "object":
            return options[0]
        return _object({name: part for option in options for name, part in option["properties"].items()})
    if get_origin(kind) is tuple:
        return {"type": "array", "items": _describe(get_args(kind)[0])}
    if dataclasses.is_dataclass(kind):
        return _object({field.name: _describe(field.type) for field in dataclasses.fields(kind)})
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return _object({})
    if kind is bytes:
        return {"type": "string", "contentEncoding": "base64"}
    return {"type": _JSON_TYPES.get(kind, "string")}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}
