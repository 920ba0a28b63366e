"""The sheet to print, for both the floor and the lens."""

from pathlib import Path

import numpy as np

from rc_async.camera_calibration.chessboard import Board
from rc_async.pictures.printing import PAGE_MM, printed_page


def write_sheet(path: Path) -> None:
    (height, width), board = PAGE_MM, Board()
    x, y = (1000 * board.square_m * (np.arange(corners + 2) - (corners + 1) / 2) for corners in board[:2])
    squares = np.indices((board.rows + 1, board.columns + 1)).sum(axis=0) % 2
    advice = (
        f"Print at 100 %: the squares measure {x[-1] - x[0]:g} × {y[-1] - y[0]:g} mm in all.      "
        "Metres run from the centre:  x →   y ↓"
    )
    with printed_page(path, width, height) as page:
        page.pcolormesh(width / 2 + x, height / 2 + y, squares, cmap="gray")
        # Pale, so that it does not spoil the white border.
        page.text(width / 2, height / 2 + y[-1] + 9, advice, ha="center", va="center", size=9, color="0.5")
