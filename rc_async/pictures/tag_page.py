"""The page to print, with the tag at true size."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path as Outline

from hal.detectors.tag_marker import CELLS_PER_SIDE, tag_cells
from hal.errors import InputError
from rc_async.pictures.printing import PAGE_MM, printed_page

SIDE_RANGE_MM = (10, 140)

_CENTRE_X, _CENTRE_Y = PAGE_MM[0] / 2, 130
_RULER_MM, _RULER_Y = 100, 242


def write_tag_page(path: Path, tag_id: int, side_mm: float) -> None:
    """`side_mm` is that of the black square."""
    if not SIDE_RANGE_MM[0] <= side_mm <= SIDE_RANGE_MM[1]:
        raise InputError(
            "The tag's side must be {} to {} mm to fit the page, not {:g}.".format(*SIDE_RANGE_MM, side_mm)
        )
    advice = (
        f"Tag {tag_id} of DICT_4X4_50, {side_mm:g} mm wide. Print at 100 % (actual size) on matt paper.\n"
        "Cut along the dashed line, and fix the card flat on the vehicle with its top edge forward."
    )
    with printed_page(path, *PAGE_MM) as page:
        _draw_tag(page, tag_id, side_mm / CELLS_PER_SIDE)
        _draw_ruler(page)
        page.text(_CENTRE_X, _RULER_Y + 12, advice, ha="center", va="top", size=9, linespacing=1.6)


def _draw_tag(page: Axes, tag_id: int, cell_mm: float) -> None:
    corner = np.array([_CENTRE_X, _CENTRE_Y]) - cell_mm * CELLS_PER_SIDE / 2
    square = np.asarray(Outline.unit_rectangle().vertices)
    black = [
        Outline(corner + cell_mm * (square + cell), closed=True) for cell in np.argwhere(~tag_cells(tag_id).T)
    ]
    # One path, because viewers draw hairlines between separate squares.
    page.add_patch(PathPatch(Outline.make_compound_path(*black), facecolor="black", linewidth=0, snap=False))
    left, top = corner - cell_mm
    card_mm = cell_mm * (CELLS_PER_SIDE + 2)
    page.add_patch(
        Rectangle((left, top), card_mm, card_mm, fill=False, edgecolor="0.6", linestyle="--", linewidth=0.5)
    )
    page.arrow(_CENTRE_X, top - 3, 0, -8, width=1.5, head_length=6, color="0.3")
    page.text(_CENTRE_X + 6, top - 9, "forward", va="center", size=12)
    # Pale and small, so that it survives the cutting without spoiling the white border.
    page.text(
        _CENTRE_X, top + 0.2 * cell_mm, "▲ forward", ha="center", va="center", size=cell_mm / 2, color="0.6"
    )


def _draw_ruler(page: Axes) -> None:
    ticks = _CENTRE_X - _RULER_MM / 2 + np.arange(0, _RULER_MM + 1, 10)
    page.hlines(_RULER_Y, ticks[0], ticks[-1], color="black", linewidth=0.6)
    page.vlines(ticks, _RULER_Y - 3, _RULER_Y, color="black", linewidth=0.6)
    page.text(
        _CENTRE_X, _RULER_Y + 2, f"This line must measure {_RULER_MM} mm", ha="center", va="top", size=9
    )
