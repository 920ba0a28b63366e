"""From a TOML file and options to a checked config."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from hal.errors import InputError
from hal.files.text_file import read_text
from rc_async.config.run import Config

_Model = TypeVar("_Model", bound=BaseModel)
_ROUTE_KEYS = ("targets", "targets_m", "path")
# In place of those of pydantic's messages that speak of Python's types.
_PLAIN_MESSAGES = {
    "missing": "a value is missing",
    **dict.fromkeys(("model_type", "dict_type"), "give a section, with its keys"),
    "tuple_type": "give a list in square brackets",
    "too_short": "the list is too short: give at least {min_length}",
    "too_long": "the list is too long: give at most {max_length}",
    "string_type": "give text in quotes",
    "path_type": "give a path in quotes",
    "string_too_short": "it cannot be empty",
    **dict.fromkeys(("bool_type", "bool_parsing"), "give true or false"),
    **dict.fromkeys(("float_type", "float_parsing"), "give a number, such as 1.5"),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "give a whole number"),
}


def load_config(file: Path | str | None = None, **options: object) -> Config:
    """Options override the file, a section's keys one by one. Those that are `None` are left out."""
    stored = read_checked(Config, Path(file)) if file else None
    values, given_keys = (dict(stored), stored.model_fields_set) if stored else ({}, set())
    for device in "camera", "positions", "vehicle":
        # The file's arguments, and its secrets, are meant for the backend that it names.
        if device in given_keys and options.get(device) not in (None, values[device]):
            values.pop(f"{device}_arguments")
    if options.get("camera") is not None:
        values.pop("positions", None)
    if any(options.get(key) for key in _ROUTE_KEYS):
        values = {key: value for key, value in values.items() if key not in _ROUTE_KEYS}
    for key, option in options.items():
        if isinstance(option, Mapping):
            given = {name: value for name, value in option.items() if value is not None}
            values[key] = {**dict(values.get(key) or {}), **given}
        elif option is not None:
            values[key] = option
    return checked(Config, values, "options")


def read_checked(model: type[_Model], file: Path) -> _Model:
    try:
        values = tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file}: not valid TOML: {error}") from None
    return checked(model, values, str(file), file.parent)


def checked(
    model: type[_Model], values: Mapping[str, Any], source: str, folder: Path | None = None
) -> _Model:
    try:
        return model.model_validate(values, context={"folder": folder} if folder else None)
    except ValidationError as error:
        mistakes = [_describe(model, mistake) for mistake in filter(_is_a_cause, error.errors()[:10])]
        raise InputError("\n".join(f"{source}: {mistake}" for mistake in mistakes)) from None


def _is_a_cause(mistake: Mapping[str, Any]) -> bool:
    """pydantic leaves a bad item out of its list, and then reports that the list is too short as well."""
    return bool(mistake["type"] != "too_short" or len(mistake["input"]) < mistake["ctx"]["min_length"])


def _describe(model: type[BaseModel], mistake: Mapping[str, Any]) -> str:
    key = ".".join(map(str, mistake["loc"]))
    if mistake["type"] == "extra_forbidden":
        nearest = difflib.get_close_matches(key.lower(), keys_of(model), n=1)
        return f"unknown key '{key}'" + (f". Did you mean '{nearest[0]}'?" if nearest else "")
    if plain := _PLAIN_MESSAGES.get(mistake["type"]):
        message = plain.format_map(mistake.get("ctx", {}))
    else:
        message = mistake["msg"].removeprefix("Value error, ")
    # Other values stay unsaid, because a camera's URL may hold a password.
    found = f", not {mistake['input']}" if isinstance(mistake["input"], int | float) else ""
    return f"{key}: {message}{found}" if key else message


def keys_of(model: type[BaseModel]) -> list[str]:
    keys = list(model.model_fields)
    for name, field in model.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += [f"{name}.{key}" for key in keys_of(kind)]
    return keys
