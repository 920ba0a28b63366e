"""A simulated Neural Compute Stick 2: half precision, 15 frames a second, a pipeline and a plug."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hal.contracts.inference import Network, Tensor
from hal.contracts.vision import Detection, Detector, Image
from hal.errors import DeviceError
from hal.runtimes.litert import LiteRtRuntime
from sims.virtual_time import ModelledOffload

_FPS = 15


class SimulatedNcs2:
    """A `Runtime` whose weights, inputs and outputs are rounded to FP16. The sums inside stay FP32.

    For its timing too, give `CameraSightings` the detector through `pipelined`, and `offload`.
    """

    suffixes = LiteRtRuntime.suffixes

    def __init__(self) -> None:
        self.plugged_in = True
        self.offload = ModelledOffload(1 / _FPS)
        self._boots = 0

    def unplug(self) -> None:
        """The networks on it are lost: after `plug_in` they must be loaded again."""
        self.plugged_in = False
        self._boots += 1

    def plug_in(self) -> None:
        self.plugged_in = True

    def load(self, path: Path) -> Network:
        self.check_alive(self._boots)
        LiteRtRuntime().load(path)  # So that a bad file is refused under its own name.
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, path.name).write_bytes(_with_half_weights(path.read_bytes()))
            return _StickNetwork(self, self._boots, LiteRtRuntime().load(Path(folder, path.name)))

    def pipelined(self, detector: Detector) -> Detector:
        return _PipelinedDetector(detector)

    def check_alive(self, boot: int) -> None:
        if not self.plugged_in or boot != self._boots:
            raise DeviceError("The simulated NCS2 was unplugged.", "plug it in, and load the model again")


class _StickNetwork:
    def __init__(self, stick: SimulatedNcs2, boot: int, network: Network) -> None:
        self.input_shape, self.output_shapes = network.input_shape, network.output_shapes
        self._stick, self._boot, self._network = stick, boot, network

    def __call__(self, tensor: Tensor, /) -> Sequence[Tensor]:
        self._stick.check_alive(self._boot)
        return [_half(output) for output in self._network(_half(tensor))]


class _PipelinedDetector:
    """As in the thesis, the next frame is on its way in while one is worked on."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._in_flight: Detection | None = None

    def detect(self, image: Image) -> Detection | None:
        done, self._in_flight = self._in_flight, self._detector.detect(image)
        return done

    def forget(self) -> None:
        self._detector.forget()
        self._in_flight = None


def _half(tensor: Tensor) -> Tensor:
    with np.errstate(over="ignore"):  # The stick overflows to infinity too.
        return tensor.astype(np.float16).astype(np.float32)


def _with_half_weights(tflite: bytes) -> bytearray:
    from ai_edge_litert import schema_py_generated as schema  # Not every system has LiteRT.

    content = bytearray(tflite)
    model = schema.Model.GetRootAs(content)
    subgraph = model.Subgraphs(0)
    for tensor in map(subgraph.Tensors, range(subgraph.TensorsLength())):
        buffer = model.Buffers(tensor.Buffer())
        if tensor.Type() == schema.TensorType.FLOAT32 and buffer.DataLength():
            weights = buffer.DataAsNumpy().view(np.float32)
            weights[...] = _half(weights)
    return content
