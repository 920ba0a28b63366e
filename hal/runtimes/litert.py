"""Networks on LiteRT, the successor of tflite-runtime."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hal.contracts.inference import Network, Tensor
from hal.errors import DeviceError
from hal.runtimes.files import check_loadable, check_one_input, unreadable
from hal.runtimes.quantisation import Quantisation


class LiteRtRuntime:
    suffixes: tuple[str, ...] = (".tflite",)

    @staticmethod
    def is_installed() -> bool:
        return find_spec("ai_edge_litert") is not None

    def load(self, path: Path) -> Network:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            # Some systems have no wheel, and its ARM wheels install on glibc 2.27, but load only on 2.34.
            raise DeviceError(
                f"LiteRT does not load on this system: {error}", "--runtime openvino"
            ) from error
        check_loadable(path, "LiteRT", self.suffixes)
        try:
            # From memory, since a mapped file that is replaced under a run would crash it.
            interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
            with _native_stderr_dropped():
                interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise unreadable(path, "LiteRT", error) from error
        check_one_input(path, len(interpreter.get_input_details()))
        return _LiteRtNetwork(interpreter)


class _LiteRtNetwork:
    def __init__(self, interpreter: Any) -> None:  # noqa: ANN401
        (source,), results = interpreter.get_input_details(), interpreter.get_output_details()
        self.input_shape = tuple(source["shape"].tolist())
        self.output_shapes = [tuple(result["shape"].tolist()) for result in results]
        self._interpreter = interpreter
        self._input, *self._outputs = (
            (port["index"], Quantisation(port["dtype"], *port["quantization"])) for port in [source, *results]
        )

    def __call__(self, tensor: Tensor, /) -> Sequence[Tensor]:
        index, quantisation = self._input
        self._interpreter.set_tensor(index, quantisation.encode(tensor))
        self._interpreter.invoke()
        return [output.decode(self._interpreter.get_tensor(index)) for index, output in self._outputs]


@contextmanager
def _native_stderr_dropped() -> Iterator[None]:
    """LiteRT announces its XNNPACK delegate on descriptor 2, and Python has no switch for that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
