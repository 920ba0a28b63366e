"""The one exporter: torch modules to a model folder that runs on LiteRT and OpenVINO."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from hal.graphs.folder_writer import write_model_folder
from hal.runtimes.model_folder import ModelFolder, Shape
from rc_async.training.export_trace import trace


def export_model(
    path: Path,
    kind: str,
    networks: Mapping[str, tuple[torch.nn.Module, Shape]],
    settings: Mapping[str, Any] | None = None,
    *,
    overwrite: bool = False,
) -> ModelFolder:
    """Write each named module at its input shape, in evaluation mode. The modules are left as they are.

    Shapes are given as torch takes them, (1, C) or (1, C, H, W). The files take and give (1, H, W, C).
    A module returns a tensor or a sequence of them. `settings` must be JSON.
    """
    graphs = {
        name: trace(copy.deepcopy(module).cpu().float().eval(), shape)
        for name, (module, shape) in networks.items()
    }
    return write_model_folder(path, kind, graphs, settings or {}, overwrite=overwrite)
