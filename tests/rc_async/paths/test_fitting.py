import numpy as np
import pytest

from rc_async import Config, InputError, with_floor_points
from rc_async.geometry.arena import Arena
from rc_async.geometry.mapping import floor_for
from rc_async.loop.field import make_arena
from rc_async.paths.fitting import fitted
from rc_async.paths.loading import PathFile

FIELD = [(0, 0), (600, 0), (600, 400), (0, 400)]
CIRCLE = np.array([(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 101)])


@pytest.mark.parametrize(("shape", "size"), [((1, 1), (320, 320)), ((4, 1), (520, 130)), ((1, 0), (520, 0))])
def test_a_drawing_fills_the_field_up_to_the_margin_and_is_centred(shape, size):
    points = fitted(CIRCLE * shape + 7000, Arena(FIELD, tag_side=40))
    assert np.ptp(points, axis=0) == pytest.approx(size, rel=0.02)
    assert (points.min(axis=0) + points.max(axis=0)) / 2 == pytest.approx((300, 200), abs=3)


@pytest.mark.parametrize("seed", range(10))
def test_in_any_field_it_keeps_its_shape_and_the_margin(seed):
    random = np.random.default_rng(seed)
    boundary = FIELD + random.uniform(-80, 80, (4, 2))
    zone = np.array([(0, 0), (40, 0), (0, 40)]) + random.uniform(0, 400, 2)
    arena = Arena(boundary.tolist(), [zone.tolist()], body_radius=30, tag_side=30)
    drawing = random.normal(size=(200, 2)) * random.uniform(0.01, 100, 2)
    points = fitted(drawing, arena)
    scale = np.ptp(points[:, 0]) / np.ptp(drawing[:, 0])
    assert points - points[0] == pytest.approx(scale * (drawing - drawing[0]))
    assert arena.clearance(*points.T).min() > 29 and np.ptp(points, axis=0).max() > 90


def test_a_field_without_room_is_refused():
    with pytest.raises(InputError, match="no room"):
        fitted(CIRCLE, Arena(FIELD, [[(40, 40), (560, 40), (560, 360), (40, 360)]]))


def test_a_circle_is_round_on_the_floor_under_a_tilted_camera_and_a_table_stays_as_it_is():
    corners = [(180, 100), (460, 100), (560, 420), (80, 420)]
    config = with_floor_points(Config(), (640, 480), corners, [(0, 0), (1, 0), (1, 1), (0, 1)])
    floor = floor_for(config, (640, 480))
    arena = make_arena(config.field, floor, (640, 480), None)
    pixels = PathFile(CIRCLE, is_drawing=True).in_field(arena, floor)
    metres = np.array([floor.to_metres(floor.from_image(pixel)) for pixel in pixels[1:]])
    radii = np.linalg.norm(metres - metres.mean(axis=0), axis=1)
    assert radii == pytest.approx(radii[0]) and radii[0] > 0.3
    assert PathFile(np.array(corners), is_drawing=False).in_field(arena, floor) == corners
