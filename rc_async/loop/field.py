"""From the config and the picture to the arena, and whether a target lies in it."""

import math
from collections.abc import Callable

from hal.errors import InputError
from rc_async.config.run import FieldConfig
from rc_async.geometry.arena import Arena
from rc_async.geometry.coverage import Coverage
from rc_async.geometry.floor import CalibratedFloor, Floor
from rc_async.geometry.plane import Point

_TAG_PX_PER_WIDTH = 38 / 640
"""Taken when the source does not give the tag's size."""
_BODY_PER_TAG = 1.25
"""A 20 × 15 cm chassis under a 10 cm tag."""
_TARGET_LEEWAY_TAGS = 0.05


def tag_side_on_floor(
    floor: Floor, frame_size: tuple[int, int], tag_px: float | None, tag_at: Point | None
) -> float:
    """The tag was `tag_px` wide when it was seen at the pixel `tag_at`."""
    if not tag_px:
        return _TAG_PX_PER_WIDTH * frame_size[0]
    return tag_px * math.sqrt(math.prod(floor.stretch(tag_at))) if tag_at else tag_px


def make_arena(
    config: FieldConfig,
    floor: Floor,
    frame_size: tuple[int, int],
    tag_px: float | None,
    tag_at: Point | None = None,
) -> Arena:
    width, height = frame_size
    tag_side = tag_side_on_floor(floor, frame_size, tag_px, tag_at)
    inset = min(tag_side / math.sqrt(2), width / 4, height / 4)
    if isinstance(floor, CalibratedFloor):
        coverage = Coverage(floor, tag_side)
        view = coverage.whole_tag(frame_size, 0.0 if tag_px and tag_at else inset)
        boundary = config.boundary and coverage.boundary(config.boundary)
        zones = [coverage.zone(zone) for zone in config.keep_out]
    else:
        right, bottom = width - 1 - inset, height - 1 - inset
        view = [(inset, inset), (right, inset), (right, bottom), (inset, bottom)]
        boundary, zones = config.boundary and list(config.boundary), [list(zone) for zone in config.keep_out]
    if config.boundary_m:
        boundary = [floor.from_metres(point) for point in config.boundary_m]
    zones += [[floor.from_metres(point) for point in zone] for zone in config.keep_out_m]
    radius = _body_radius(config, floor, tag_side)
    return (
        Arena(boundary, zones, radius, tag_side, view) if boundary else Arena(view, zones, radius, tag_side)
    )


def check_in_picture(target: Point, frame_size: tuple[int, int], what: str = "target") -> None:
    (x, y), (width, height) = target, frame_size
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"The {what} ({x:g}, {y:g}) is outside the field: the picture is {width}×{height}.")


def check_target(target: Point, arena: Arena, floor: Floor, frame_size: tuple[int, int]) -> None:
    check_in_picture(target, frame_size)
    check_place(floor.from_image(target), arena, f"({target[0]:g}, {target[1]:g})", floor.to_image, 0)


def check_place(
    place: Point,
    arena: Arena,
    name: str,
    shown: Callable[[Point], Point],
    decimals: int,
    what: str = "target",
) -> None:
    """`shown` leads from the floor to the units in which the user named the target."""
    leeway = _TARGET_LEEWAY_TAGS * arena.tag_side
    if arena.without_zones().clearance_at(place) < -leeway:
        left, top, right, bottom = arena.bounds
        corners = [(min(max(x, left), right), min(max(y, top), bottom)) for x, y in arena.boundary]
        xs, ys = (
            f"{min(values):.{decimals}f} to {max(values):.{decimals}f}"
            for values in zip(*map(shown, corners), strict=True)
        )
        raise InputError(f"The {what} {name} is outside the field, which lies within x {xs} and y {ys}.")
    if arena.clearance_at(place) < -leeway:
        raise InputError(f"The {what} {name} would put the vehicle's body in a keep-out zone.")


def _body_radius(config: FieldConfig, floor: Floor, tag_side: float) -> float:
    if config.body_radius_m is not None:
        return math.dist(floor.from_metres((0, 0)), floor.from_metres((config.body_radius_m, 0)))
    return _BODY_PER_TAG * tag_side if config.body_radius_px is None else config.body_radius_px
