"""What every part of the config shares."""

from pathlib import Path
from typing import Annotated, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

Coordinate = Annotated[float, Field(ge=-1e5, le=1e5)]
Point = tuple[Coordinate, Coordinate]


def _with_a_heading_in_range(target: tuple[float, ...]) -> tuple[float, ...]:
    if len(target) == 3 and abs(target[2]) > 360:
        raise ValueError("a heading is -360 to 360 degrees")
    return target


Target = Annotated[
    tuple[Coordinate, ...], Field(min_length=2, max_length=3), AfterValidator(_with_a_heading_in_range)
]
"""x and y, and optionally the heading to park with, in degrees."""


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "")) / path.expanduser()


FilePath = Annotated[Path, AfterValidator(_beside_the_file)]
"""In a config file, a relative path starts at that file's folder."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_for_a_number(cls, value: object, info: ValidationInfo) -> object:
        """pydantic would take `true` for 1."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and {int, float} & {kind, *get_args(kind)}:
            raise ValueError("Input should be a number")
        return value
