"""The chessboard's corners in users' photos."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import structlog
from rich.console import Console
from rich.progress import track

from hal.contracts.vision import Image
from hal.errors import InputError
from hal.video.footage import list_images, read_image
from rc_async.camera_calibration.chessboard import Board, find_corners
from rc_async.geometry.arena import Floats


class Views(NamedTuple):
    image: Image
    """The first that shows the board."""
    corners: list[Floats]

    @property
    def frame_size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]


def not_found(board: Board, where: object) -> InputError:
    return InputError(
        f"{where}: no chessboard of {board.columns}×{board.rows} inner corners is seen. It must lie flat and "
        "whole in the picture, with squares over 5 px. For another board, give --corners."
    )


def views_in_photos(paths: Sequence[Path], board: Board, most: int) -> Views:
    """Folders count for the images in them. A photo that shows no board is left out, with a warning."""
    files = [file for path in paths for file in (list_images(path) if path.is_dir() else [path])]
    if not 0 < len(files) <= most:
        raise InputError(f"{paths[0]}: there must be 1 to {most} photos, not {len(files)}")
    views = None
    for file in track(files, "Finding the board", console=Console(stderr=True), transient=True):
        image = read_image(file)
        if views and image.shape != views.image.shape:
            sizes = "it is {1}×{0}, and the others are {3}×{2}".format(
                *image.shape[:2], *views.image.shape[:2]
            )
            raise InputError(f"{file}: {sizes}. Use one camera, held one way up, at one size.")
        if (corners := find_corners(image, board)) is None:
            structlog.get_logger().warning("No board is seen", file=str(file))
            continue
        views = views or Views(image, [])
        views.corners.append(corners)
    if not views:
        raise not_found(board, paths[0])
    return views
