"""A sighting as a JSON message."""

import json
import math

from hal.contracts.vision import Sighting

LARGEST_MESSAGE_BYTES = 65536

_LONGEST_SIDE_PX = 65536
_OLDEST_MS = 60_000
_LATEST_S = 1e11
"""Unix time in seconds is within it. In milliseconds, a common mistake, it is not."""


def encode_sighting(sighting: Sighting) -> bytes:
    width, height = sighting.frame_size
    fields = {
        "x": sighting.x,
        "y": sighting.y,
        "width": width,
        "height": height,
        "heading": None if sighting.heading_rad is None else math.degrees(sighting.heading_rad),
        "score": sighting.score,
        "size": sighting.size_px,
        "age_ms": 1000 * sighting.age_s,
        "captured_at": sighting.captured_at,
    }
    return json.dumps({key: round(value, 4) for key, value in fields.items() if value is not None}).encode()


def decode_sighting(message: bytes) -> Sighting:
    """Raises `ValueError`, saying what is wrong with it."""
    if len(message) > LARGEST_MESSAGE_BYTES:
        raise ValueError(f"it has over {LARGEST_MESSAGE_BYTES} bytes")
    try:
        fields = json.loads(message, parse_int=float)
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")

    def number(key: str, low: float, high: float) -> float | None:
        value = fields.get(key)
        if value is not None and not (isinstance(value, float) and low <= value <= high):
            raise ValueError(f"{key} is not a number from {low:g} to {high:g}")
        return value

    width = int(number("width", 1, _LONGEST_SIDE_PX) or 640)
    height = int(number("height", 1, _LONGEST_SIDE_PX) or 480)
    # A tracker may follow the vehicle a little way out of the picture.
    x, y = number("x", -width / 2, 1.5 * width), number("y", -height / 2, 1.5 * height)
    if x is None or y is None:
        raise ValueError("it lacks x or y")
    heading, score = number("heading", -1e6, 1e6), number("score", -1e6, 1e6)
    return Sighting(
        x,
        y,
        (width, height),
        heading_rad=None if heading is None else math.remainder(math.radians(heading), math.tau),
        score=1.0 if score is None else score,
        size_px=number("size", 0, _LONGEST_SIDE_PX) or None,
        age_s=max(number("age_ms", -_OLDEST_MS, _OLDEST_MS) or 0.0, 0.0) / 1000,
        captured_at=number("captured_at", -_LATEST_S, _LATEST_S),
    )
