"""An MCAP file that is whole after every write, so that any reader opens it however the process ends."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.records import Channel, DataEnd, Footer, Header, McapRecord, Message, Schema, Statistics

from rc_async.recording.topics import VERSION, VERSION_KEY, Entry, schema_of

OVERHEAD_BYTES = 16_000
"""More than all that a file holds beside its messages."""
_MESSAGE_HEADER_BYTES = 31
_MAGIC = b"\x89MCAP0\r\n"


def stored_size(entries: Sequence[Entry]) -> int:
    return sum(_MESSAGE_HEADER_BYTES + len(entry.data) for entry in entries)


class McapFile:
    """Each write puts messages over the old summary and footer, and new ones after them. It blocks."""

    def __init__(self, path: Path) -> None:
        """Raises `OSError`, also when the path exists."""
        self.path = path
        self._file = path.open("xb", buffering=0)
        self._channel_ids: dict[str, int] = {}
        self._definitions: list[McapRecord] = []
        self._counts: Counter[int] = Counter()
        self._span_ns: list[int] = []
        self._data_end, self._ending = 0, b""
        try:
            self._extend(_MAGIC + _pack([Header("", "rc-async")]))
        except OSError:
            self.discard()
            raise

    @property
    def size(self) -> int:
        return self._data_end + len(self._ending)

    def append(self, entries: Sequence[Entry]) -> None:
        """After an `OSError` the file is as it was, and can only be closed."""
        records: list[McapRecord] = []
        for topic, time_ns, data in entries:
            if topic not in self._channel_ids:
                records += self._define(topic)
            channel = self._channel_ids[topic]
            records.append(Message(channel, time_ns, data, time_ns, self._counts[channel] % 2**32))
            self._counts[channel] += 1
        times = self._span_ns + [entry.time_ns for entry in entries]
        self._span_ns = [min(times), max(times)]
        try:
            self._extend(_pack(records))
        except OSError:
            # The old ending's blocks are still allocated, so this works on a full disk.
            with contextlib.suppress(OSError):
                self._file.truncate(self.size)
                self._write(self._ending)
            raise

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.close()
        self.path.unlink(missing_ok=True)

    def _define(self, topic: str) -> list[McapRecord]:
        number = self._channel_ids[topic] = len(self._channel_ids) + 1
        name, schema = schema_of(topic)
        records = [
            Schema(number, schema, "jsonschema", name),
            Channel(number, topic, "json", {VERSION_KEY: VERSION}, number),
        ]
        self._definitions += records
        return records

    def _extend(self, data: bytes) -> None:
        first_ns, last_ns = self._span_ns or (0, 0)
        statistics = Statistics(
            attachment_count=0,
            channel_count=len(self._channel_ids),
            channel_message_counts=self._counts,
            chunk_count=0,
            message_count=self._counts.total(),
            message_end_time=last_ns,
            message_start_time=first_ns,
            metadata_count=0,
            schema_count=len(self._channel_ids),
        )
        data_end, mark = self._data_end + len(data), _pack([DataEnd(0)])
        summary = [*self._definitions[::2], *self._definitions[1::2], statistics]
        ending = mark + _pack([*summary, Footer(data_end + len(mark), 0, 0)]) + _MAGIC
        self._write(data + ending)
        self._data_end, self._ending = data_end, ending

    def _write(self, data: bytes) -> None:
        self._file.seek(self._data_end)
        while data:
            data = data[self._file.write(data) :]


def _pack(records: Iterable[McapRecord]) -> bytes:
    builder = RecordBuilder()
    for record in records:
        record.write(builder)
    return bytes(builder.end())
