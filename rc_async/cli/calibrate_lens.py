"""The `calibrate-lens` command."""

from pathlib import Path

from hal.errors import InputError
from rc_async.camera_calibration import lens_file, output
from rc_async.camera_calibration.lens_fit import LEAST_VIEWS, MOST_VIEWS, fit_lens
from rc_async.cli.board_views import board_views, parse_board
from rc_async.cli.options import Flag, RunOptions, parse_pair
from rc_async.config.floor import LensModel
from rc_async.geometry.lens import make_lens

_GOOD_REACH = 0.7


def calibrate_lens(
    *photos: Path,
    views: int = 15,
    corners: str = "9x6",
    lens_model: LensModel | None = None,
    size: str | None = None,
    out: Path | None = None,
    forget: Flag = False,
    options: RunOptions | None = None,
) -> None:
    """Measure the lens from a chessboard, tilted in several ways and taken into the picture's corners.

    Parameters
    ----------
    photos
        Three or more by this camera, or a folder of them, or a calibration file of OpenCV or ROS.
        With none, hold the board up to the camera.
    views
        How many to take from the camera.
    corners
        The board's inner corners. `calibrate-floor --write-sheet` writes a 9x6 board.
    lens_model
        By default, the one that fits the photos or that the file names.
    size
        That of the pictures, as 640x480, for a calibration file that does not say.
    out
        Write this config file, in place of saving the figures for the camera.
    forget
        Remove what is saved of this camera's lens.
    """
    config = (options or RunOptions()).load()
    if forget:
        print(output.forget("lens", config))
        return
    if config.hw == "sim" and not photos:
        raise InputError("Give photos of a chessboard, or --hw real. The simulated lens has no distortion.")
    destination = output.Destination("lens", config, out, knows_camera=config.hw == "real")
    if len(photos) == 1 and photos[0].suffix.lower() in lens_file.SUFFIXES:
        frame_size = parse_pair(size, f"--size {size!r}: give it as 640x480") if size else None
        found, reach = lens_file.read_lens_file(photos[0], frame_size, lens_model), 1.0
    elif size:
        raise InputError("--size is for a calibration file. Photos have their own size.")
    else:
        board = parse_board(corners)
        seen = board_views(photos, config, board, "--views", (LEAST_VIEWS, MOST_VIEWS), views)
        found, error_px, reach = fit_lens(seen.corners, board, seen.frame_size, lens_model)
        print(f"Views of the board: {len(seen.corners)}. Its corners fit to {error_px:.2f} px.")
    valid_share = make_lens(found).valid_share
    print(
        "A {} lens. At {}×{}, the focal length is {:.0f} px and k1 is {:.3f}.".format(
            found.model, *found.frame_size, found.focal_px[0], found.distortion[0]
        )
    )
    if valid_share < 1:
        print(f"The model holds for {valid_share:.0%} of the way to the corners. The field will end there.")
    if reach < _GOOD_REACH * valid_share:
        print(f"The board came only {reach:.0%} of the way to the picture's corners, so those are a guess.")
    print(destination.save(destination.config.model_copy(update={"lens": found})))
    if destination.config.floor:
        print("If the floor was calibrated from the sheet, do that again, so that it allows for the lens.")
