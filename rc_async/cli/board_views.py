"""The chessboard that the options describe, seen in photos or by the camera."""

from pathlib import Path

from hal.errors import InputError
from rc_async.assembly.real import make_camera
from rc_async.assembly.simulated_sheet import simulated_views
from rc_async.camera_calibration.chessboard import Board
from rc_async.camera_calibration.photos import Views, views_in_photos
from rc_async.camera_calibration.watching import views_from_camera
from rc_async.cli.options import parse_pair
from rc_async.config.run import Config
from rc_async.terminal.running import run_program

_CORNER_RANGE = (3, 30)


def parse_board(corners: str, square_mm: float = 25.0) -> Board:
    columns, rows = parse_pair(
        corners, f"--corners {corners!r}: give the inner corners across and down, as 9x6"
    )
    if not _CORNER_RANGE[0] <= min(columns, rows) <= max(columns, rows) <= _CORNER_RANGE[1]:
        raise InputError("--corners: a board has {} to {} inner corners a side".format(*_CORNER_RANGE))
    if not 1 <= square_mm <= 2000:
        raise InputError(f"--square-mm must be from 1 to 2000, not {square_mm:g}")
    return Board(columns, rows, square_mm / 1000)


def board_views(
    photos: tuple[Path, ...], config: Config, board: Board, option: str, counts: tuple[int, int], count: int
) -> Views:
    if not counts[0] <= count <= counts[1]:
        raise InputError(f"{option} must be from {counts[0]} to {counts[1]}, not {count}")
    if photos:
        return views_in_photos(photos, board, counts[1])
    if config.hw == "sim":
        return simulated_views(config.sim, board)
    if config.positions:
        raise InputError("A detection server sends no picture. Give photos by its camera.")
    print("Looking for the chessboard." + " Keep it still until a view is taken, then move it." * (count > 1))
    return run_program(config, views_from_camera(make_camera(config), board, count))
