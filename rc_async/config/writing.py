"""Writing config files."""

from collections.abc import Mapping
from pathlib import Path

from pydantic_core import to_jsonable_python

from hal.files.atomic_file import replacing


def toml_text(values: Mapping[str, object]) -> str:
    """Values may be config sections. TOML has no `None`, so those are left out."""
    import tomlkit

    given = {key: value for key, value in values.items() if value is not None}
    return tomlkit.dumps(to_jsonable_python(given, exclude_none=True))


def write_sections(path: Path, comment: str = "", /, **sections: object) -> Path:
    """The file is a valid config."""
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    with replacing(path) as staged:
        staged.write_text(heading + toml_text({"version": 1, **sections}), encoding="utf-8")
    return path
