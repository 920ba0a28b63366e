"""Where the things that are saved for a set of devices lie. A change here loses users their saved files."""

import hashlib
import json
import re
from pathlib import Path

from platformdirs import user_config_path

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
    name = config.camera or "0"
    for pattern, replacement in _WITHOUT_PASSWORD:
        name = re.sub(pattern, replacement, name)
    return config.positions or name.removeprefix("/dev/video")


def view_key(config: Config) -> object:
    """All that decides the floor's units."""
    view = config.model_dump(include={"floor", "lens"})
    if config.lens and config.lens.model == "pinhole":
        del view["lens"]["model"]
    return view
