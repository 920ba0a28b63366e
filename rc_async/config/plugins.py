"""The keys that name a user's own controller or estimator. Reading them runs none of that code."""

from pathlib import Path
from typing import Annotated, get_args

from pydantic import AfterValidator, ValidationInfo

from hal.addresses.backends import names_backend
from rc_async.config.choices import AgentName

BUILT_IN_AGENTS: tuple[str, ...] = get_args(AgentName)


def _plugin(spec: str, info: ValidationInfo, choices: str = "") -> str:
    """In a config file, a relative path starts at that file's folder."""
    if not names_backend(spec):
        raise ValueError(f"give {choices}FILE.py:NAME, where NAME is a class in that file")
    file, name = spec.rsplit(":", 1)
    folder = (info.context or {}).get("folder")
    return f"{folder / Path(file).expanduser()}:{name}" if folder and file.endswith(".py") else spec


def _agent(name: str, info: ValidationInfo) -> str:
    return name if name in BUILT_IN_AGENTS else _plugin(name, info, f"{', '.join(BUILT_IN_AGENTS)} or ")


AgentSpec = Annotated[str, AfterValidator(_agent)]
EstimatorSpec = Annotated[str, AfterValidator(_plugin)]
