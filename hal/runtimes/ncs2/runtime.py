"""The `Runtime` whose networks run in `worker.py`."""

import json
import math
import socket
import subprocess
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hal.contracts.inference import Network, Tensor
from hal.errors import DeviceError
from hal.runtimes.files import check_loadable, unreadable
from hal.runtimes.model_folder import Shape
from hal.runtimes.openvino import check_present

_NAME = "OpenVINO 2022.3"
_WORKER = Path(__file__).with_name("worker.py")
_LOAD_TIMEOUT_S = 300.0
_REPLUG = "plug the stick in again, on a powered hub if need be, and start again"


class WorkerRuntime:
    """All its networks share one worker, since only one process can have the stick open."""

    suffixes: tuple[str, ...] = (".onnx", ".xml")

    def __init__(self, python: Path, device: str = "MYRIAD", run_timeout_s: float = 10.0) -> None:
        self._device, self._run_timeout_s = device, run_timeout_s
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair()
        advice = f"make {python} a Python 3.9 that imports {_NAME}, as docs/models.md shows"
        with theirs:
            try:
                # In a session of its own, so that Ctrl-C reaches only us.
                command = [str(python), str(_WORKER), device]
                self.process = subprocess.Popen(
                    command, stdin=theirs.fileno(), stdout=theirs.fileno(), start_new_session=True
                )
            except OSError as error:
                self._socket.close()
                raise DeviceError(f"Cannot start {python}: {error.strerror}.", advice) from error
        self._replies = self._socket.makefile("rb")
        self.close = weakref.finalize(self, _shut_down, self.process, self._socket, self._replies)
        try:
            check_present(device, self._exchange(b"", _LOAD_TIMEOUT_S, advice)[0]["devices"])
        except DeviceError:
            self.close()
            raise

    def load(self, path: Path) -> Network:
        check_loadable(path, _NAME, self.suffixes)
        reply, _ = self._exchange(_line({"load": str(path.resolve())}), _LOAD_TIMEOUT_S, _REPLUG)
        if "bad_file" in reply:
            raise unreadable(path, _NAME, reply["bad_file"])
        return _WorkerNetwork(
            self, reply["network"], tuple(reply["input"]), tuple(map(tuple, reply["outputs"]))
        )

    def run(self, index: int, tensor: Tensor, output_shapes: Sequence[Shape]) -> list[Tensor]:
        request = _line({"run": index}) + tensor.astype(np.float32, copy=False).tobytes()
        return self._exchange(request, self._run_timeout_s, _REPLUG, output_shapes)[1]

    def _exchange(
        self, request: bytes, timeout_s: float, advice: str, shapes: Sequence[Shape] = ()
    ) -> tuple[dict[str, Any], list[Tensor]]:
        with self._lock:
            try:
                self._socket.settimeout(timeout_s)
                if request:
                    self._socket.sendall(request)
                reply = json.loads(self._replies.readline())
                if "error" not in reply:
                    return reply, [self._read_tensor(shape) for shape in shapes]
                cause = reply["error"]
            except TimeoutError:
                cause = f"no answer within {timeout_s:g} s"
            except (OSError, ValueError):
                cause = "its process has ended"
            self.close()  # A late answer must never be taken for the next one.
        raise DeviceError(f"{_NAME} failed on {self._device}: {cause}", advice)

    def _read_tensor(self, shape: Shape) -> Tensor:
        return np.frombuffer(bytearray(self._replies.read(4 * math.prod(shape))), np.float32).reshape(shape)


@dataclass(frozen=True)
class _WorkerNetwork:
    runtime: WorkerRuntime
    index: int
    input_shape: Shape
    output_shapes: tuple[Shape, ...]

    def __call__(self, tensor: Tensor, /) -> Sequence[Tensor]:
        if tensor.shape != self.input_shape:
            raise ValueError(f"the network takes {self.input_shape}, not {tensor.shape}")
        return self.runtime.run(self.index, tensor, self.output_shapes)


def _line(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _shut_down(process: subprocess.Popen[bytes], *connections: Any) -> None:  # noqa: ANN401
    for connection in connections:
        connection.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)  # Time to release the stick.
    process.kill()
    process.wait()
