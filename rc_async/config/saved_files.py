"""Where the things that are saved for a set of devices lie. A change here loses users their saved files."""

import hashlib
import json
import re
from pathlib import Path

from platformdirs import user_config_path

from hal.addresses.redact import names_secret
from rc_async.config.run import Config

# Not `redact`, which hides more: `?channel=1` and `?channel=2` are two cameras.
_WITHOUT_PASSWORD = (
    (r"(?i)#sha256=.*", ""),
    (r"^(\w+://)[^/?]*@", r"\1***@"),
    (r"(?i)((?:pass\w*|pwd|pas|psw|token|key|auth|secret)=)[^&;]*", r"\1***"),
    (r"(?s)^(\w+:/+)?.*@", r"\1***@"),
)


def saved_file(folder: str, config: Config, key: object) -> Path:
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:12]
    return user_config_path("rc-async") / folder / f"{config.hw}-{digest}.toml"


def camera_key(config: Config) -> object:
    """It stays the same when the camera's password or certificate changes."""
    if config.hw == "sim":
        return config.sim.tilt_deg, config.sim.mirrored
    if config.positions:
        return _backend_key(config.positions, config.positions_arguments)
    name = _without_password(config.camera or "0").removeprefix("/dev/video")
    return _backend_key(name, config.camera_arguments)


def _backend_key(name: str, arguments: dict[str, object]) -> object:
    """One factory makes different devices from different arguments."""
    public = {key: _without_password(str(value)) for key, value in arguments.items() if not names_secret(key)}
    return [name, sorted(public.items())] if public else name


def _without_password(address: str) -> str:
    for pattern, replacement in _WITHOUT_PASSWORD:
        address = re.sub(pattern, replacement, address)
    return address


def view_key(config: Config) -> object:
    """All that decides the floor's units."""
    view = config.model_dump(include={"floor", "lens"})
    if config.lens and config.lens.model == "pinhole":
        del view["lens"]["model"]
    return view
