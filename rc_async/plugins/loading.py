"""Making a user's plug-in, and saying where its code failed."""

import traceback
from pathlib import Path
from typing import Any

from hal.addresses.backends import load_backend
from hal.errors import InputError
from rc_async.config.run import Config
from rc_async.errors import TripFailed
from rc_async.plugins.contract import OwnController, OwnEstimator

USER_ERRORS = (Exception, SystemExit)


class PluginFailed(TripFailed):
    """A user's code raised an error, or gave an answer that cannot be used."""


def load_controller(spec: str) -> OwnController:
    controller: OwnController = _load(spec, OwnController, "Agent")
    return controller


def load_estimator(spec: str) -> OwnEstimator:
    estimator: OwnEstimator = _load(spec, OwnEstimator, "Estimator")
    return estimator


def check_plugins(config: Config) -> None:
    """Raises `InputError`."""
    if config.own_agent:
        load_controller(config.own_agent)
    if config.estimator:
        load_estimator(config.estimator)


def describe(error: BaseException, spec: str) -> str:
    """With the deepest line that is in the user's file."""
    stem = Path(spec.rpartition(":")[0].removesuffix(".py")).name.rpartition(".")[2]
    lines = [
        frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).stem == stem
    ]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1].lineno})" if lines else "")


def _load(spec: str, contract: type, role: str) -> Any:  # noqa: ANN401
    try:
        return load_backend(spec, contract, role=role)
    except InputError:
        raise
    except USER_ERRORS as error:
        raise InputError(f"{role} {spec} cannot be started. {describe(error, spec)}") from error
