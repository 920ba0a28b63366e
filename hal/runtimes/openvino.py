"""Networks on OpenVINO, in this process, on any of its devices."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from hal.contracts.inference import Network, Tensor
from hal.errors import DeviceError, InputError
from hal.runtimes.files import cause_of, check_loadable, check_one_input, unreadable
from hal.runtimes.quantisation import Quantisation, tflite_scalings

VIRTUAL_DEVICES = ("AUTO", "HETERO", "MULTI", "BATCH")
FREE_SIDE_PX = 640
"""For an image input whose size the file leaves open, as YOLO exports may."""
_CPU_SETTINGS = {
    "INFERENCE_NUM_THREADS": 1,
    # Left alone, the CPU plugin computes in bf16 or f16 where it can, and disagrees with LiteRT.
    "INFERENCE_PRECISION_HINT": "f32",
    # Its rewriting of quantised networks into integer kernels gives wrong scores on some processors.
    "LP_TRANSFORMS_MODE": "NO",
}


def _open_core() -> Any:  # noqa: ANN401
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # Importing it sends an analytics event otherwise.
    try:
        import openvino
    except ImportError as error:
        raise DeviceError(
            f"OpenVINO does not load on this system: {error}",
            "a .tflite model on LiteRT. On Windows on ARM, only an x64 Python can `pip install openvino`",
        ) from error
    return openvino.Core()


def available_devices() -> list[str]:
    return list(_open_core().available_devices) if find_spec("openvino") else []


def check_present(device: str, present: list[str]) -> None:
    """`device` may be a numbered one such as GPU.1, or a list such as AUTO:GPU,CPU."""
    known = {*VIRTUAL_DEVICES, *present, *(name.partition(".")[0] for name in present)}
    for name in re.split("[:,]", device):
        if name not in known and name.removesuffix(".0") not in present:
            raise DeviceError(
                f"OpenVINO has no device {name} here. It has: {', '.join(present) or 'none'}.",
                "choose one of those, or plug the device in and install its driver",
            )


class OpenVinoRuntime:
    suffixes: tuple[str, ...] = (".onnx", ".xml", ".tflite")

    def __init__(self, device: str = "CPU") -> None:
        self._core = _open_core()
        self._device = device
        self._core.set_property("CPU", _CPU_SETTINGS)
        if device != "CPU":
            check_present(device, self._core.available_devices)

    def load(self, path: Path) -> Network:
        check_loadable(path, "OpenVINO", self.suffixes)
        try:
            model = self._core.read_model(path)
        except RuntimeError as error:
            raise unreadable(path, "OpenVINO", error) from error
        check_one_input(path, len(model.inputs))
        _protect_slices(model)
        shape = model.input().partial_shape
        if shape.is_dynamic and shape.rank.is_static:
            sides = [side.get_length() if side.is_static else FREE_SIDE_PX for side in shape]
            with suppress(RuntimeError):
                model.reshape([1, *sides[1:]])
        if any(port.partial_shape.is_dynamic for port in [*model.inputs, *model.outputs]):
            raise InputError(f"{path}: the network's shapes are not fixed. Export it without dynamic axes.")
        try:
            return _OpenVinoNetwork(self._core.compile_model(model, self._device), self._device, path)
        except RuntimeError as error:
            raise DeviceError(
                f"OpenVINO cannot run {path} on {self._device}: {cause_of(error)}",
                "export the model again, at a fixed size and without NMS",
            ) from error


def _protect_slices(model: Any) -> None:  # noqa: ANN401
    """OpenVINO drops a Slice before a GatherElements as needless, and then fails on the shapes.

    That hits YOLO26's oriented-box, pose and segmentation exports. max(x, x) between the two prevents it.
    """
    try:
        from openvino import opset13
    except ImportError:  # Before 2025, as on a Jetson Nano.
        from openvino.runtime import opset13

    for node in model.get_ops():
        if node.get_type_name() == "GatherElements":
            data = node.input_value(0)
            node.input(0).replace_source_output(opset13.maximum(data, data).output(0))


class _OpenVinoNetwork:
    def __init__(self, compiled: Any, device: str, path: Path) -> None:  # noqa: ANN401
        self.input_shape = tuple(compiled.input().shape)
        self.output_shapes = [tuple(port.shape) for port in compiled.outputs]
        self._device = device
        self._request = compiled.create_infer_request()
        # Views of the request's own buffers, which spare a conversion on each call.
        self._input = self._request.get_input_tensor().data
        self._outputs = [self._request.get_output_tensor(i).data for i in range(len(compiled.outputs))]
        ends = [end.dtype for end in (self._input, *self._outputs)]
        # OpenVINO keeps a .tflite file's integer ends, but not what their numbers stand for.
        is_scaled = path.suffix.lower() == ".tflite" and any(end.kind in "iu" for end in ends)
        scalings = tflite_scalings(path) if is_scaled else [(0.0, 0)] * len(ends)
        self._encoding, *self._decodings = (
            Quantisation(end.type, *scaling) if end.kind in "iu" else Quantisation(np.float32)
            for end, scaling in zip(ends, scalings, strict=True)
        )

    def __call__(self, tensor: Tensor, /) -> Sequence[Tensor]:
        if tensor.shape != self.input_shape:
            raise ValueError(f"the network takes {self.input_shape}, not {tensor.shape}")
        self._input[...] = self._encoding.encode(tensor)
        try:
            self._request.infer(share_outputs=True)
        except RuntimeError as error:
            raise DeviceError(f"OpenVINO's device {self._device} failed: {error}") from error
        return [way.decode(output.copy()) for way, output in zip(self._decodings, self._outputs, strict=True)]
