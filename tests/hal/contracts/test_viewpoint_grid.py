import pytest

from hal.contracts.viewpoint import GRID, Action, View, move_table
from hal.errors import InputError


def after(view, action, views=GRID):
    return GRID[move_table(views)[GRID.index(view), action]]


def test_each_action_moves_one_place_along_its_own_axis():
    assert [after(View(90, 60, 50), action) for action in Action] == [
        View(135, 60, 50),
        View(45, 60, 50),
        View(90, 90, 50),
        View(90, 30, 50),
        View(90, 60, 60),
        View(90, 60, 40),
        View(90, 60, 50),
    ]


def test_the_camera_stays_at_the_edge():
    corner = View(180, 90, 30)
    assert {after(corner, action) for action in (Action.YAW_UP, Action.PITCH_UP, Action.CLOSER)} == {corner}


def test_a_sparse_rig_moves_to_the_nearest_camera_in_that_direction():
    rig = [View(0, 90, 30), View(90, 30, 50), View(180, 30, 70)]
    assert after(rig[0], Action.YAW_UP, rig) == rig[1]
    assert after(rig[2], Action.PITCH_UP, rig) == rig[0]
    assert after(rig[1], Action.PITCH_DOWN, rig) == rig[1]


def test_a_place_is_read_back_from_its_name():
    assert len(set(GRID)) == 75
    assert all(View.parse(str(view)) == view for view in GRID)
    assert View.parse(" 45, 60, 30") == View.parse("YAW45_Pitch60_dist30") == View(45, 60, 30)


@pytest.mark.parametrize("name", ["", "45,60", "44,60,30", "45,60,30,1", "-45,60,30"])
def test_a_place_outside_the_grid_is_refused(name):
    with pytest.raises(InputError, match="no place in the grid"):
        View.parse(name)
