"""Graphs as a model folder."""

import tempfile
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hal.files.output_folder import check_output_folder
from hal.graphs.graph import Graph
from hal.runtimes.model_folder import MANIFEST, ModelFolder

_PACKAGES = {".tflite": "ai_edge_litert", ".onnx": "onnx"}
SUFFIXES = tuple(suffix for suffix, package in _PACKAGES.items() if find_spec(package))
"""Those that can be written here: onnx is in an extra, and not every system has LiteRT."""


def check_free(path: Path) -> None:
    """Call it before long work that ends in `write_model_folder`."""
    check_output_folder(path, MANIFEST, *(f"*{suffix}" for suffix in _PACKAGES))


def write_model_folder(
    path: Path,
    kind: str,
    graphs: Mapping[str, Graph],
    settings: Mapping[str, Any],
    *,
    overwrite: bool = False,
    suffixes: Sequence[str] = SUFFIXES,
) -> ModelFolder:
    """Other files in the folder stay. The manifest comes last, so half a model is never taken for one."""
    if not overwrite:
        check_free(path)
    folder = ModelFolder(path, kind, {name: graph.signature for name, graph in graphs.items()}, settings)
    files = {name + suffix: _encode(graph, suffix) for name, graph in graphs.items() for suffix in suffixes}
    files[MANIFEST] = folder.manifest_text().encode()
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path) as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        for name in files:
            Path(staging, name).replace(path / name)
    return ModelFolder.open(path)


def _encode(graph: Graph, suffix: str) -> bytes:
    if suffix == ".tflite":
        from hal.graphs.tflite_writer import to_tflite

        return to_tflite(graph.folded())
    from hal.graphs.onnx_writer import to_onnx

    return to_onnx(graph.folded())
