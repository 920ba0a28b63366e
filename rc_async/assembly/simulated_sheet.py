"""The sheet, laid on the simulated floor and seen by the simulated camera."""

import numpy as np

from rc_async.assembly.simulated import make_world
from rc_async.camera_calibration.chessboard import Board, find_corners
from rc_async.camera_calibration.photos import Views, not_found
from rc_async.camera_calibration.sheet_fit import fit_sheets
from rc_async.config.run import Config, SimConfig
from rc_async.geometry.mapping import with_floor_points
from sims.chessboard import lay_chessboard
from sims.renderer import Renderer
from sims.view import FIELD_WIDTH_M


def simulated_views(sim: SimConfig, board: Board) -> Views:
    """One picture, with the sheet square in the middle of the field."""
    world = make_world(sim)
    (width, height), to_image = world.view.size, world.view.floor_to_image
    across, down = width / world.view.scale, height / world.view.scale
    square_px = board.square_m * across / FIELD_WIDTH_M
    to_floor = np.array([[square_px, 0, (across - 1) / 2], [0, square_px, (down - 1) / 2], [0, 0, 1]])
    scene = Renderer(seed=sim.seed, size=(width, height), floor_to_image=to_image).render(world.start)
    image = lay_chessboard(scene, board[:2], to_image @ to_floor, np.random.default_rng(sim.seed))
    if (corners := find_corners(image, board)) is None:
        raise not_found(board, "The simulated camera")
    return Views(image, [corners])


def with_simulated_sheet(config: Config) -> Config:
    views = simulated_views(config.sim, Board())
    points_px, points_m, _ = fit_sheets(views, Board(), None)
    return with_floor_points(config, views.frame_size, points_px, points_m)
