"""What is known of the camera: its lens, and how it stands to the floor."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rc_async.config.section import FilePath, Point, Section

_Side = Annotated[int, Field(ge=16, le=32_768)]
_Focal = Annotated[float, Field(ge=1, le=1e6)]
_Coefficient = Annotated[float, Field(ge=-1000, le=1000)]


LensModel = Literal["pinhole", "fisheye"]


class LensConfig(Section):
    """OpenCV's two models."""

    model: LensModel = "pinhole"
    frame_size: tuple[_Side, _Side]
    focal_px: tuple[_Focal, _Focal]
    centre_px: Point
    distortion: tuple[_Coefficient, ...]

    @model_validator(mode="after")
    def _has_its_coefficients(self) -> Self:
        if self.model == "fisheye" and len(self.distortion) != 4:
            raise ValueError("a fisheye's distortion is k1, k2, k3 and k4")
        if self.model == "pinhole" and len(self.distortion) not in (5, 8):
            raise ValueError("a pinhole's distortion is k1, k2, p1, p2 and k3, and optionally k4, k5 and k6")
        return self


class FloorConfig(Section):
    """Points on the floor, as the picture shows them and as a tape measures them."""

    frame_size: tuple[_Side, _Side]
    points_px: tuple[Point, ...] = Field(min_length=4, max_length=1000)
    points_m: tuple[Point, ...] = Field(min_length=4, max_length=1000)
    tag_height_m: float = Field(default=0.0, ge=0, le=10)
    camera_height_m: float | None = Field(default=None, gt=0, le=1000)
    """Needed to allow for the tag's height, unless the lens is calibrated."""
    reference_image: FilePath | None = Field(default=None, exclude=True)
    """What the camera saw when the points were taken."""

    @model_validator(mode="after")
    def _in_pairs(self) -> Self:
        if len(self.points_px) != len(self.points_m):
            raise ValueError("points_px and points_m must list the same points")
        return self
