"""Callers see float32, whatever number type a network's input and outputs have."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hal.contracts.inference import Tensor
from hal.errors import InputError


@dataclass(frozen=True, slots=True)
class Quantisation:
    """real = scale × (stored − zero_point). A scale of 0 means that numbers are stored as they are."""

    dtype: type[Any]
    scale: float = 0.0
    zero_point: int = 0

    def encode(self, real: Tensor) -> NDArray[Any]:
        if not self.scale:
            return real.astype(self.dtype, copy=False)
        limits = np.iinfo(self.dtype)
        stored = np.rint(real / self.scale + self.zero_point)
        return np.clip(stored, limits.min, limits.max).astype(self.dtype)

    def decode(self, stored: NDArray[Any]) -> Tensor:
        real = stored.astype(np.float32, copy=False)
        return (real - np.float32(self.zero_point)) * np.float32(self.scale) if self.scale else real


def tflite_scalings(path: Path) -> list[tuple[float, int]]:
    """The scale and zero point of a .tflite file's input, and then of each output."""
    try:
        from ai_edge_litert import schema_py_generated as schema
    except ImportError as error:
        raise InputError(
            f"{path}: its input or output holds integers, whose scale only LiteRT can read, and LiteRT is not"
            " installed. Use an export with float ends, or an ONNX one."
        ) from error

    body = schema.Model.GetRootAs(path.read_bytes()).Subgraphs(0)
    found = [
        body.Tensors(index).Quantization() for index in [body.Inputs(0), *body.OutputsAsNumpy().tolist()]
    ]
    return [(q.Scale(0), q.ZeroPoint(0)) if q and q.ScaleLength() else (0.0, 0) for q in found]
