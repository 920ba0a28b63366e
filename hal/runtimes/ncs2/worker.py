"""Runs networks on OpenVINO 2022.3 for another process. It stands alone, and is written for Python 3.9.

Usage: python worker.py DEVICE

Each message, on standard input and output, is a line of JSON followed by raw float32 tensors.

    (at the start)                      ->  {"devices": [NAME, ...]}
    {"load": PATH}                      ->  {"network": N, "input": SHAPE, "outputs": [SHAPE, ...]}
    {"run": N} and the input            ->  {} and the outputs

A failure is answered with {"bad_file": TEXT} or {"error": TEXT}. The worker ends when its input does.
"""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np


class Worker:
    def __init__(self, device: str, requests: BinaryIO, replies: BinaryIO) -> None:
        self._device, self._requests, self._replies = device, requests, replies
        self._networks: list[tuple[list[int], Any]] = []

    def serve(self) -> None:
        try:
            from openvino.runtime import Core

            self._core = Core()
            self._reply({"devices": self._core.available_devices})
            for line in self._requests:
                request = json.loads(line)
                if "load" in request:
                    self._load(request["load"])
                else:
                    self._run(request["run"])
        except Exception as error:
            self._reply({"error": f"{type(error).__name__}: {error}"})

    def _load(self, path: str) -> None:
        try:
            model = self._core.read_model(path)
            shape, outputs = list(model.input().shape), [list(port.shape) for port in model.outputs]
        except RuntimeError as error:
            self._reply({"bad_file": str(error)})
            return
        exact = {"INFERENCE_PRECISION_HINT": "f32", "LP_TRANSFORMS_MODE": "NO"}
        config = exact if self._device == "CPU" else {}
        self._networks.append(
            (shape, self._core.compile_model(model, self._device, config).create_infer_request())
        )
        self._reply({"network": len(self._networks) - 1, "input": shape, "outputs": outputs})

    def _run(self, index: int) -> None:
        shape, request = self._networks[index]
        content = self._requests.read(4 * int(np.prod(shape)))
        request.get_input_tensor().data[...] = np.frombuffer(content, np.float32).reshape(shape)
        request.infer()
        self._reply({}, [tensor.data.astype(np.float32).tobytes() for tensor in request.output_tensors])

    def _reply(self, header: dict[str, Any], tensors: Sequence[bytes] = ()) -> None:
        self._replies.write(b"".join([json.dumps(header).encode(), b"\n", *tensors]))
        self._replies.flush()


def main() -> None:
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # The stick's driver prints, and that must not land among the replies.
        Worker(sys.argv[1], sys.stdin.buffer, replies).serve()


if __name__ == "__main__":
    main()
