"""What an Ultralytics export says about itself, read without that package."""

import ast
import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from hal.errors import InputError
from hal.files.text_file import read_text

_ONNX_METADATA_FIELD = 14
_MAX_METADATA_BYTES = 2_000_000


@dataclass(frozen=True)
class ExportMetadata:
    class_names: tuple[str, ...]
    """Empty if it has none."""
    task: str
    has_final_boxes: bool


def read_metadata(path: Path) -> ExportMetadata:
    """From inside the file, or else from a metadata.yaml beside it."""
    source, readers = path, {".onnx": _from_onnx, ".tflite": _from_tflite}
    try:
        content = readers[path.suffix.lower()](path) if path.suffix.lower() in readers else {}
        if "names" not in content and path.with_name("metadata.yaml").is_file():
            source = path.with_name("metadata.yaml")
            content = yaml.safe_load(read_text(source))
        names, arguments = _parsed(content.get("names", [])), _parsed(content.get("args") or {})
        if isinstance(names, dict):
            names = [names[key] for key in sorted(names, key=int)]
        has_final_boxes = "true" in (str(content.get("end2end")).lower(), str(arguments.get("nms")).lower())
        return ExportMetadata(tuple(map(str, names)), str(content.get("task", "detect")), has_final_boxes)
    except InputError:
        raise
    except (ValueError, TypeError, SyntaxError, AttributeError, yaml.YAMLError, zipfile.BadZipFile) as error:
        raise InputError(f"{source}: its metadata cannot be read: {error}") from error


def _parsed(value: Any) -> Any:  # noqa: ANN401
    """Exporters have written both JSON and Python literals."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except json.JSONDecodeError:
        return ast.literal_eval(value)


def _from_tflite(path: Path) -> dict[str, Any]:
    """The metadata is in a zip archive appended to the model."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if member.file_size <= _MAX_METADATA_BYTES and (text := archive.read(member)).startswith(
                    b"{"
                ):
                    return dict(_parsed(text.decode()))
    return {}


def _from_onnx(path: Path) -> dict[str, Any]:
    fields = _protobuf_fields(memoryview(path.read_bytes()))
    entries = (dict(_protobuf_fields(entry)) for number, entry in fields if number == _ONNX_METADATA_FIELD)
    return {str(entry.get(1, b""), "utf-8"): str(entry.get(2, b""), "utf-8") for entry in entries}


def _protobuf_fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The strings and nested messages, by field number. The onnx package is not there when driving."""
    while message:
        key, message = _varint(message)
        value, message = _varint(message)
        if key & 7 == 2:
            yield key >> 3, message[:value]
            message = message[value:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for index, byte in enumerate(data[:10]):
        value |= (byte & 127) << (7 * index)
        if byte < 128:
            return value, data[index + 1 :]
    raise ValueError("the file is damaged")
