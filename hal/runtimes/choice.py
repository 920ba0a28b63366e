"""Choosing a runtime."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from hal.contracts.inference import Network, Runtime
from hal.errors import DeviceError, InputError
from hal.runtimes.litert import LiteRtRuntime
from hal.runtimes.openvino import OpenVinoRuntime

RuntimeName = Literal["litert", "openvino"]
NCS2_PYTHON = "RC_ASYNC_NCS2_PYTHON"
"""The environment variable that names the interpreter with OpenVINO 2022.3."""


class DefaultRuntime:
    """LiteRT, which starts faster and is smaller. OpenVINO for other files, or where LiteRT does not load."""

    def __init__(self) -> None:
        first = LiteRtRuntime.suffixes if LiteRtRuntime.is_installed() else ()
        self.suffixes = tuple(dict.fromkeys([*first, *OpenVinoRuntime.suffixes]))

    @cached_property
    def _openvino(self) -> Runtime:
        return OpenVinoRuntime()

    def load(self, path: Path) -> Network:
        if path.suffix.lower() in LiteRtRuntime.suffixes:
            with suppress(DeviceError):
                return LiteRtRuntime().load(path)
        return self._openvino.load(path)


def open_runtime(name: RuntimeName | None = None, device: str | None = None) -> Runtime:
    """`device` is one of OpenVINO's, such as GPU or MYRIAD. Raises `DeviceError` if it is absent."""
    device = (device or "CPU").upper()
    if name == "litert":
        if device != "CPU":
            raise InputError(f"LiteRT runs on the CPU only. For {device}, choose the openvino runtime.")
        return LiteRtRuntime()
    if name is None and device == "CPU":
        return DefaultRuntime()
    return _open_ncs2(device) if "MYRIAD" in device else OpenVinoRuntime(device)


def _open_ncs2(device: str) -> Runtime:
    if python := os.environ.get(NCS2_PYTHON):
        from hal.runtimes.ncs2.runtime import WorkerRuntime

        return WorkerRuntime(Path(python), device)
    try:
        return OpenVinoRuntime(device)
    except DeviceError as error:
        advice = f"the NCS2 needs OpenVINO 2022.3: set {NCS2_PYTHON} to a Python that has it (docs/models.md)"
        raise DeviceError(error.problem, advice) from error
