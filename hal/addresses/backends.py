"""A user's own device, named as `module:factory` or `path/to/file.py:factory`."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from hal.addresses.redact import hide_secrets_in
from hal.errors import InputError

_SPEC = re.compile(
    r"(?!(?i:ble|serial|csi):|\w+://)(?P<module>[^\W\d][\w.]*|[^@]+\.py):(?P<factory>[^\W\d]\w*)"
)
_ENTERING = ("__aenter__", "__aexit__")


def names_backend(spec: str) -> bool:
    return _SPEC.fullmatch(spec) is not None


def load_backend(
    spec: str, *contracts: type, arguments: Mapping[str, object] | None = None, role: str = "Backend"
) -> Any:  # noqa: ANN401
    """Call the factory with those keywords. What it makes must have the members of one of the contracts."""
    module_name, factory_name = spec.rsplit(":", 1)
    folder, file = Path.cwd(), None
    if module_name.endswith(".py"):
        file = Path(module_name).expanduser().resolve()
        if not file.is_file():
            raise InputError(f"{role} {spec}: there is no file {file}.")
        folder, module_name = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = _import_file(file) if file else importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"{role} {spec} cannot be imported: {error}.") from error
    if not callable(factory := getattr(module, factory_name, None)):
        raise InputError(f"{role} {spec}: {module_name} has no function or class named {factory_name}.")
    device = _call(f"{role} {spec}", factory, arguments or {})
    lacks, nearest = min(((_lacking(device, each), each) for each in contracts), key=lambda x: len(x[0]))
    if lacks:
        article = "an" if nearest.__name__[0] in "AEIOU" else "a"
        raise InputError(f"{role} {spec} is not {article} {nearest.__name__}: it lacks {', '.join(lacks)}.")
    return device


def _call(name: str, factory: Callable[..., object], arguments: Mapping[str, object]) -> object:
    hide_secrets_in(arguments)
    try:
        return factory(**arguments)
    except (TypeError, ValueError) as refusal:
        names = ", ".join(inspect.signature(factory).parameters) or "none"
        cause = str(refusal).rstrip(".")
        raise InputError(f"{name} cannot be made: {cause}. Its arguments are: {names}.") from None


def _import_file(file: Path) -> ModuleType:
    """By its path, since files in different folders, or a file and a library, may share a name."""
    name = "own_" + re.sub(r"\W", lambda mark: f"_{ord(mark[0]):x}", str(file))
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, file)
        assert found and found.loader
        module = sys.modules[name] = importlib.util.module_from_spec(found)
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _lacking(device: object, contract: type) -> list[str]:
    members = [name for name in vars(contract) if not name.startswith("_") or name in _ENTERING]
    return [name for name in members if name not in dir(device)]
