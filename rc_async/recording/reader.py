"""From a recording back to the events."""

import contextlib
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from mcap.exceptions import McapError
from mcap.records import Channel, Message
from mcap.stream_reader import StreamReader
from pydantic import TypeAdapter

from hal.contracts.vision import Frame
from hal.errors import InputError
from rc_async.events import Configured, Event, TrackingStarted
from rc_async.recording.topics import FRAMES, KIND_BY_TOPIC, VERSION, VERSION_KEY

_LARGEST_RECORD_BYTES = 100_000_000


class DamagedRecording(InputError):
    """Raised after all the events before the damage, such as a power cut leaves."""


@dataclass(frozen=True, slots=True)
class StoredFrame:
    """A picture, which is decoded only if it is shown."""

    message: bytes
    at: float = 0.0


def read_events(path: str | PathLike[str]) -> Iterator[Event]:
    """Every event but the frames, in the order of the run, one at a time. Raises `InputError`."""
    return (event for _, event in _stamped_events(path) if not isinstance(event, StoredFrame))


def read_run(paths: Sequence[Path], note_damage: Callable[[str], object]) -> Iterator[Event | StoredFrame]:
    """The parts of one run as one stream, with its frames. It ends at any damage."""
    for path in _parts_in_order(paths):
        clock_zero_ns = 0
        try:
            for time_ns, event in _stamped_events(path):
                if isinstance(event, StoredFrame):
                    yield replace(event, at=(time_ns - clock_zero_ns) / 1e9)
                else:
                    assert not isinstance(event, Frame)
                    clock_zero_ns = time_ns - round(event.at * 1e9)
                    yield event
        except DamagedRecording as damage:
            note_damage(f"{damage}. What comes before that was used.")
            return


def _parts_in_order(paths: Sequence[Path]) -> list[Path]:
    """Raises `InputError` unless they are different parts of one run."""
    if len(paths) == 1:
        return list(paths)
    starts: dict[Path, tuple[int, float]] = {path: _start(path) for path in paths}
    for path in paths:
        if starts[path][0] != starts[paths[0]][0]:
            raise InputError(f"{paths[0]} and {path} are recordings of different runs. Replay one at a time.")
    ordered = sorted(paths, key=starts.__getitem__)
    for earlier, later in itertools.pairwise(ordered):
        if starts[earlier] == starts[later]:
            raise InputError(f"{earlier} and {later} are the same part of a run. Give it once.")
    return ordered


def _start(path: Path) -> tuple[int, float]:
    """The Unix time at which the run's clock read 0, which no other run shares, and when this part began."""
    with contextlib.suppress(DamagedRecording):
        for time_ns, event in _stamped_events(path):
            if isinstance(event, Frame | StoredFrame):
                continue
            start = time_ns - round(event.at * 1e9), event.at
            if not isinstance(event, Configured | TrackingStarted):  # Every part repeats these.
                break
    return start


def _stamped_events(path: str | PathLike[str]) -> Iterator[tuple[int, Event | StoredFrame]]:
    has_events = False
    try:
        with Path(path).open("rb") as file:
            try:
                for stamped in _events(file, str(path)):
                    has_events = True
                    yield stamped
            except InputError:
                raise
            except (McapError, struct.error, ValueError):
                if has_events:
                    raise DamagedRecording(f"{path}: damaged or cut short at byte {file.tell():,}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not has_events:
        raise InputError(f"{path}: not a recording made by rc-async, or an empty one")


def _events(file: BinaryIO, name: str) -> Iterator[tuple[int, Event | StoredFrame]]:
    decoders: dict[int, Callable[[bytes], Event | StoredFrame]] = {}
    for record in StreamReader(file, record_size_limit=_LARGEST_RECORD_BYTES).records:
        if isinstance(record, Message):
            if decode := decoders.get(record.channel_id):
                yield record.log_time, decode(record.data)
        elif isinstance(record, Channel) and (version := record.metadata.get(VERSION_KEY)):
            if int(version) != int(VERSION):  # Anything but a number is damage.
                raise InputError(
                    f"{name}: its format is version {version!r}, and this program reads {VERSION}"
                )
            if record.topic == FRAMES:
                decoders[record.id] = StoredFrame
            elif record.topic in KIND_BY_TOPIC and record.id not in decoders:
                decoders[record.id] = TypeAdapter(KIND_BY_TOPIC[record.topic]).validate_json
