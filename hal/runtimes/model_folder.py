"""A model is a folder: `model.json`, and for each named network NAME.tflite and NAME.onnx.

Both files of a network take and give the same layout, which for images is NHWC.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hal.contracts.inference import Network, Runtime
from hal.errors import InputError
from hal.files.text_file import read_text

FORMAT_VERSION = 1
MANIFEST = "model.json"

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Signature:
    input_shape: Shape
    output_shapes: tuple[Shape, ...]

    def __str__(self) -> str:
        return f"{list(self.input_shape)} → {', '.join(str(list(shape)) for shape in self.output_shapes)}"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    kind: str
    networks: Mapping[str, Signature]
    settings: Mapping[str, Any]

    @classmethod
    def open(cls, path: Path, *kinds: str) -> Self:
        """With `kinds`, a folder of any other kind is refused."""
        if not path.is_dir():
            raise InputError(f"{path}: no such model folder")
        manifest = path / MANIFEST
        if not manifest.is_file():
            raise InputError(f"{path}: not a model folder, for it has no {MANIFEST}")
        text = read_text(manifest)
        try:
            content = json.loads(text)
            version = content["format_version"]
            if version > FORMAT_VERSION:
                raise ValueError(f"format version {version} is newer than this program's {FORMAT_VERSION}")
            networks = {
                name: Signature(tuple(shapes["input"]), tuple(map(tuple, shapes["outputs"])))
                for name, shapes in content["networks"].items()
            }
            folder = cls(path, str(content["kind"]), networks, dict(content["settings"]))
        except KeyError as error:
            raise InputError(f"{manifest}: the key {error} is missing") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{manifest}: {error}") from error
        if kinds and folder.kind not in kinds:
            wanted = " or ".join(map(repr, kinds))
            raise InputError(f"{path}: this is a {folder.kind!r} model, and a {wanted} model is needed")
        return folder

    def manifest_text(self) -> str:
        networks = {
            name: {"input": signature.input_shape, "outputs": signature.output_shapes}
            for name, signature in self.networks.items()
        }
        content = {"format_version": FORMAT_VERSION, "kind": self.kind, "networks": networks}
        return json.dumps({**content, "settings": dict(self.settings)}, indent=1, ensure_ascii=False) + "\n"

    def setting(self, name: str) -> Any:  # noqa: ANN401
        if name not in self.settings:
            raise InputError(f"{self.path / MANIFEST}: the setting {name!r} is missing")
        return self.settings[name]

    def load(self, name: str, runtime: Runtime, expected: Signature | None = None) -> Network:
        """The file must have the shapes that the manifest gives, and the `expected` ones."""
        if name not in self.networks:
            raise InputError(f"{self.path / MANIFEST}: no network {name!r} among {list(self.networks)}")
        candidates = [self.path / f"{name}{suffix}" for suffix in runtime.suffixes]
        file = next((candidate for candidate in candidates if candidate.is_file()), None)
        if file is None:
            raise InputError(f"{candidates[0]}: no such file, though {MANIFEST} lists the network")
        network = runtime.load(file)
        found = Signature(network.input_shape, tuple(network.output_shapes))
        for wanted in (self.networks[name], expected or found):
            if found != wanted:
                raise InputError(f"{file}: wrong shape. It is {found}, and should be {wanted}")
        return network
