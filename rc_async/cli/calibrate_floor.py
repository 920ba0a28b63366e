"""The `calibrate-floor` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hal.contracts.vision import Image
from hal.errors import DeviceError, InputError
from hal.files.new_file import check_new, default_output
from hal.video.footage import read_image
from rc_async.assembly.real import make_camera
from rc_async.camera_calibration import output
from rc_async.camera_calibration.grid_picture import default_field, save_grid_picture
from rc_async.camera_calibration.sheet_fit import MOST_PLACES, fit_sheets
from rc_async.camera_calibration.watching import one_picture
from rc_async.cli.board_views import board_views, parse_board
from rc_async.cli.options import Flag, RunOptions, parse_pair, parse_point
from rc_async.config.run import Config
from rc_async.geometry.mapping import with_floor_points
from rc_async.geometry.plane import Point
from rc_async.geometry.rescaling import rescaled_floor
from rc_async.terminal.running import run_program

_NO_SIZE = "Give the picture that the points were read in, or its size, as --size 640x480"


def calibrate_floor(
    *photos: Path,
    write_sheet: Path | None = None,
    places: int = 1,
    point: Annotated[list[str] | None, Parameter(negative=(), allow_leading_hyphen=True)] = None,
    size: str | None = None,
    tag_height_m: float = 0.0,
    camera_height_m: float | None = None,
    corners: str = "9x6",
    square_mm: float = 25.0,
    out: Path | None = None,
    picture: Path | None = None,
    forget: Flag = False,
    options: RunOptions | None = None,
) -> None:
    """Relate the picture to the floor, from the printed sheet lying on it or from four known points.

    Parameters
    ----------
    photos
        Of the sheet, by the camera where it stands. With none, the camera is opened.
    write_sheet
        Only write the sheet to print, to this .pdf, .svg or .png.
    places
        Watch until the sheet has lain in this many places. More give a better fit.
    point
        A pixel and its place in metres, as 102,388=0,1.2. Give four or more, in place of the sheet.
    size
        That of the picture in which the points were read, as 640x480, unless a photo is given.
    tag_height_m
        How high the tag rides. It needs the camera's height, or a calibrated lens.
    camera_height_m
        Above the floor.
    corners
        The inner corners of another chessboard.
    square_mm
        The side of its squares.
    out
        Write this config file, in place of saving the figures for the camera.
    picture
        Where to draw a grid over the camera's picture, as a check. By default, under runs/.
    forget
        Remove what is saved of this camera's floor.
    """
    config = (options or RunOptions()).load()
    if write_sheet:
        from rc_async.camera_calibration import sheet

        sheet.write_sheet(write_sheet)
        print(f"Wrote {write_sheet}. Print it at 100 %, and lay it flat in the middle of the field.")
    elif forget:
        print(output.forget("floor", config))
    else:
        destination = output.Destination(
            "floor", config, out, knows_camera=_names_camera(options, config) or not (photos or point)
        )
        picture = picture or default_output("floor", ".png")
        check_new(picture, ".png")
        if point:
            image = read_image(photos[0]) if photos else None
            frame_size = (
                parse_pair(size or "", _NO_SIZE) if image is None else (image.shape[1], image.shape[0])
            )
            points_px, points_m = map(list, zip(*map(_parse_known_point, point), strict=True))
        else:
            board = parse_board(corners, square_mm)
            views = board_views(photos, config, board, "--places", (1, MOST_PLACES), places)
            image, frame_size = views.image, views.frame_size
            points_px, points_m, error_px = fit_sheets(views, board, destination.config.lens)
            print(f"Views of the sheet: {len(views.corners)}. Its corners fit to {error_px:.2f} px.")
        config = with_floor_points(
            destination.config,
            frame_size,
            points_px,
            points_m,
            tag_height_m=tag_height_m,
            camera_height_m=camera_height_m,
        )
        if image is None:
            image = _present_picture(config)
        x, y = default_field(config, frame_size)[2].T
        print(f"The field spans x {x.min():.2f} to {x.max():.2f} m and y {y.min():.2f} to {y.max():.2f} m.")
        print(destination.save(config, image))
        if image is not None:
            print(f"Check it: {picture} shows squares of {save_grid_picture(config, image, picture):g} m.")


def _present_picture(config: Config) -> Image | None:
    """For points that came without one. They are of use even if the camera is not there."""
    cause = "Give the photo that the points were read in, or name the camera."
    if config.floor and config.hw == "real" and not config.positions:
        try:
            image = run_program(config, one_picture(make_camera(config)))
            rescaled_floor(config.floor, (image.shape[1], image.shape[0]))
        except (DeviceError, InputError, OSError) as error:
            cause = str(error)
        else:
            return image
    print(f"There is no picture to keep, so runs cannot tell if the camera has moved since now. {cause}")
    return None


def _names_camera(options: RunOptions | None, config: Config) -> bool:
    return config.hw == "real" or bool(options and options.hw)


def _parse_known_point(text: str) -> tuple[Point, Point]:
    pixel, equals, place = text.partition("=")
    if not equals:
        raise InputError(f"--point {text!r}: give a pixel and its place in metres, such as 102,388=0,1.2")
    return parse_point(pixel), parse_point(place, "m")
