import math

import numpy as np
import pytest

from hal.errors import InputError
from rc_async.config.run import Config, FieldConfig
from rc_async.geometry.floor import Floor, subdivided
from rc_async.geometry.mapping import floor_for, with_floor_points
from rc_async.loop.field import check_target, make_arena
from tests.support.pinhole import BARREL, SIZE, Pinhole

TAG_M = 0.1


def tag_outline(camera, x, y, turn_rad=0.0, height_m=0.0):
    angles = turn_rad + np.radians([45, 135, 225, 315])
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) * TAG_M / math.sqrt(2) + (x, y)
    return np.array(camera.pixels(corners.tolist(), height_m))


def arena_of(camera, field, seen_at_m=(0.2, 0.3)):
    floor = floor_for(camera.config(), SIZE)
    a, b, c, d = tag_outline(camera, *seen_at_m)
    (p, q), (r, s) = c - a, d - b
    tag_px = math.sqrt(abs(p * s - q * r) / 2)
    return floor, make_arena(field, floor, SIZE, tag_px, camera.pixels([seen_at_m])[0])


def test_without_a_calibration_the_field_is_the_picture_less_half_a_tag():
    arena = make_arena(FieldConfig(), Floor(), SIZE, 20 * math.sqrt(2))
    assert arena.bounds == pytest.approx((20, 20, 619, 459))


@pytest.mark.parametrize(
    "camera", [Pinhole(0, distortion=BARREL), Pinhole(35, 20, 1.6), Pinhole(75, distortion=BARREL)]
)
def test_the_default_field_shows_the_whole_tag_large_enough_and_wastes_little(camera):
    floor, arena = arena_of(camera, FieldConfig())
    margins = []  # In widths of the tag.
    for place in subdivided(arena.boundary, 3):
        outline = np.concatenate(
            [tag_outline(camera, *floor.to_metres(place), turn) for turn in (0, math.pi / 4)]
        )
        margin_px = min(outline.min(), (np.subtract(SIZE, 1) - outline).min())
        margins.append(margin_px / np.ptp(outline, axis=0).max())
        assert np.ptp(outline, axis=0).min() > 5
    assert min(margins) > -0.04
    assert np.median(margins) < 0.05 or camera.tilt_deg > 70
    assert len(arena.boundary) < 60


@pytest.mark.parametrize("seen_at_m", [(0, 0.5), (0.5, -0.8)])
def test_the_body_follows_the_tags_size_wherever_the_tag_was_first_seen(seen_at_m):
    zone = ((0.0, 0.0), (0.3, 0.0), (0.3, 0.3), (0.0, 0.3))
    floor, arena = arena_of(Pinhole(), FieldConfig(keep_out_m=(zone,)), seen_at_m)
    assert arena.clearance_at(floor.from_metres((-1.25 * TAG_M, 0.15))) == pytest.approx(0, abs=0.3)


def test_field_zone_and_body_in_metres():
    square = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))
    field = FieldConfig(boundary_m=square, keep_out_m=(((0, 0), (0.2, 0), (0, 0.2)),), body_radius_m=0.2)
    floor, arena = arena_of(Pinhole(), field)
    for place_m in (0.5, -0.4), (-0.2, 0.1):
        assert arena.clearance_at(floor.from_metres(place_m)) == pytest.approx(0, abs=1e-6)
    with pytest.raises(InputError, match="calibrate-floor"):
        make_arena(field, Floor(), SIZE, None)


def test_a_zone_drawn_with_straight_edges_keeps_them_under_a_lens():
    zone = ((40, 60), (600, 60), (600, 120), (40, 120))
    floor, arena = arena_of(Pinhole(20, distortion=BARREL), FieldConfig(keep_out=(zone,), body_radius_px=0))
    for x in range(60, 600, 40):
        assert (
            arena.clearance_at(floor.from_image((x, 123)))
            > 0
            > arena.clearance_at(floor.from_image((x, 117)))
        )


@pytest.mark.parametrize("boundary", [None, ((0, 0), (639, 0), (639, 479), (0, 479))])
def test_the_sky_is_outside_the_field_even_when_it_is_mid_picture(boundary):
    pixels = [(200, 450), (440, 450), (380, 350), (260, 350)]  # The horizon is at y = 250.
    floor = floor_for(with_floor_points(Config(), SIZE, pixels, [(0, 0), (1, 0), (1, 1), (0, 1)]), SIZE)
    arena = make_arena(FieldConfig(boundary=boundary), floor, SIZE, 40, (320, 400))
    check_target((320, 380), arena, floor, SIZE)
    for y in 260, 250, 240, 20:
        with pytest.raises(InputError, match="outside the field"):
            check_target((320, y), arena, floor, SIZE)
