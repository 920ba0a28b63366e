from dataclasses import replace

import numpy as np
import pytest

from hal.contracts.viewpoint import GRID, View
from hal.errors import DeviceError, InputError
from sims.scenes3d import dataset, opengl
from sims.scenes3d.parts import Part
from sims.scenes3d.renderer import SceneRenderer
from sims.scenes3d.visibility import places_in_view, visible_shares
from tests.support.opengl import needs_opengl

ABOVE, LOW = View(0, 90, 30), View(0, 30, 30)


@pytest.fixture(scope="module")
def renderer():
    with SceneRenderer() as opened:
        yield opened


def scene_of(*parts):
    return replace(dataset.yard(0, "train", 0), parts=parts, labels=(3,))


def slab(x, y):
    return Part("box", (x, y, 0.05), (4, 2, 0.1), (1, 0, 0), owner=0)


@needs_opengl
def test_a_box_is_where_a_pinhole_camera_puts_it_and_fits_the_picture(renderer):
    renderer.show(scene_of(slab(5, 3)))
    (box,) = renderer.boxes(ABOVE)
    px_per_m = 320 / np.tan(np.radians(30)) / 29.9
    expected = (319.5 + 3 * px_per_m, 319.5 + 5 * px_per_m, 2 * px_per_m, 4 * px_per_m)
    assert (box.x, box.y, box.width, box.height) == pytest.approx(expected, abs=1.2)
    assert box.label == 3
    picture = renderer.picture(ABOVE).astype(int)
    rows, columns = np.nonzero(picture[..., 2] - picture[..., 1] > 100)
    assert (columns.mean(), rows.mean()) == pytest.approx((box.x, box.y), abs=0.6)


@needs_opengl
def test_more_yaw_moves_the_camera_to_its_own_right(renderer):
    renderer.show(scene_of(slab(10, 0)))
    assert renderer.boxes(View(45, 30, 50))[0].x < renderer.boxes(View(0, 30, 50))[0].x - 50


@needs_opengl
def test_a_roof_hides_from_above_and_not_from_the_side(renderer):
    scene = scene_of(slab(0, 0), Part("box", (0, 0, 5), (5, 3, 0.2), (0, 0, 1)))
    renderer.show(scene)
    assert (len(renderer.boxes(ABOVE)), len(renderer.boxes(LOW))) == (0, 1)
    assert visible_shares(scene)[[GRID.index(ABOVE), GRID.index(LOW)], 0].tolist() == [0, 1]


@needs_opengl
def test_a_vehicles_place_is_near_the_middle_of_its_box(renderer):
    scene = dataset.yard(5, "train", 0)
    alone = replace(scene, parts=tuple(part for part in scene.parts if part.owner == 2))
    renderer.show(alone)
    for view, places in list(zip(GRID, places_in_view(scene), strict=True))[2::10]:
        (box,) = renderer.boxes(view)
        assert (places[2] + 1) * 320 == pytest.approx((box.x, box.y), abs=6)


@needs_opengl
def test_lines_of_sight_agree_with_the_masks(renderer):
    errors = []
    for number in range(3):
        scene, views = dataset.yard(5, "train", number), GRID[number + 1 :: 15]
        renderer.show(scene)
        masks, shares = [renderer.mask(view) for view in views], visible_shares(scene)
        for vehicle in range(len(scene.labels)):
            renderer.show(replace(scene, parts=tuple(part for part in scene.parts if part.owner == vehicle)))
            for view, mask in zip(views, masks, strict=True):
                shown = np.count_nonzero(mask == vehicle + 1) / np.count_nonzero(renderer.mask(view))
                errors.append(shares[GRID.index(view), vehicle] - shown)
    assert abs(np.mean(errors)) < 0.03
    assert np.mean(np.abs(errors)) < 0.06


def test_the_scenes_hide_much_and_their_best_views_differ():
    shown = np.array([visible_shares(dataset.yard(0, "train", n)).mean(axis=1) for n in range(40)])
    assert 0.2 < 1 - shown.mean() < 0.35
    assert shown.max(axis=1).mean() > shown.mean(axis=0).max() + 0.08
    assert shown[:, GRID.index(ABOVE)].mean() < 0.85


def test_a_seed_fixes_a_yard_and_no_split_repeats_another():
    assert dataset.yard(1, "test", 2) == dataset.yard(1, "test", 2)
    splits = ("train", "test", "sketch")
    yards = [dataset.yard(seed, split, n) for seed in (0, 1) for split in splits for n in (0, 1)]
    assert len({yard.sunlight for yard in yards}) == len(yards)


def test_a_folder_of_other_things_or_another_seed_is_left_alone(tmp_path):
    (tmp_path / "data.yaml").write_text("mine")
    with pytest.raises(InputError, match="other things"):
        dataset.claim_folder(tmp_path, 0)
    assert (tmp_path / "data.yaml").read_text() == "mine"
    dataset.claim_folder(tmp_path / "new", 0)
    with pytest.raises(InputError, match="seed 0, not 1"):
        dataset.claim_folder(tmp_path / "new", 1)


def test_without_opengl_the_error_says_what_to_install(monkeypatch):
    for name in "MUJOCO_GL", "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(opengl, "find_library", lambda name: None)
    with pytest.raises(DeviceError, match="apt install libosmesa6"):
        opengl.import_mujoco()
