"""The three calibrations, the sheet's accuracy, and the conversion to floor coordinates."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.program import cost_of, scratch_folder, tenfold
from benchmarks.timing import Row, median_ms
from rc_async.assembly.simulated_sheet import with_simulated_sheet
from rc_async.config.floor import LensConfig
from rc_async.config.run import Config, SimConfig
from rc_async.experiments.grid import SP1, TARGETS
from rc_async.geometry.homography import project
from rc_async.geometry.mapping import floor_for, with_floor_points
from sims.chessboard import lay_chessboard
from sims.view import FIELD_WIDTH_M, View

_SIZE = (640, 480)
_SIGHTINGS = 1000


def measure() -> Iterator[Row]:
    with scratch_folder() as folder:
        yield from cost_of(folder, "calibrate", "--fast").rows("`calibrate --fast`")
        small, large = (
            _chessboards(folder / "small", _SIZE, 100),
            _chessboards(folder / "large", (1920, 1080), 10),
        )
        for size, photos in ("640×480", small), ("1920×1080", large):
            cost = cost_of(folder, "calibrate-floor", photos[0], "--out", f"{size}.toml")
            yield from cost.rows(f"`calibrate-floor`, a photo of {size}")
        few, many, detailed = (
            cost_of(folder, "calibrate-lens", *photos, "--out", f"{index}.toml")
            for index, photos in enumerate([small[:10], small, large])
        )
        yield from tenfold(
            "`calibrate-lens` at 640×480", ("10 photos", "100 photos"), few, many, streams=True
        )
        yield from detailed.rows("`calibrate-lens` at 1920×1080, 10 photos")
    yield from map(_sheet_error, (0, 45, 60))
    yield _conversion()


def _chessboards(folder: Path, size: tuple[int, int], count: int) -> list[Path]:
    folder.mkdir()
    rng, (width, height) = np.random.default_rng(3), size
    pinhole = np.array([[height, 0, width / 2], [0, height, height / 2], [0, 0, 1]])
    for index in range(count):
        turn, place = cv2.Rodrigues(rng.uniform(-0.5, 0.5, 3))[0], rng.uniform((-4, -3, 20), (4, 3, 26))
        to_image = pinhole @ np.column_stack([turn[:, :2], place])
        photo = lay_chessboard(np.full((height, width, 3), 120, np.uint8), (9, 6), to_image, rng)
        cv2.imwrite(str(folder / f"{index:03}.jpg"), photo)
    return sorted(folder.iterdir())


def _sheet_error(tilt_deg: float) -> Row:
    places, view = np.array([SP1, *TARGETS.values()]), View(tilt_deg=tilt_deg)
    true_m = (places - np.subtract(_SIZE, 1) / 2) * FIELD_WIDTH_M / _SIZE[0]
    errors_m = []
    for seed in range(5):
        floor = floor_for(with_simulated_sheet(Config(sim=SimConfig(tilt_deg=tilt_deg, seed=seed))), _SIZE)
        pixels = project(view.floor_to_image, places).tolist()
        errors_m.append(
            np.hypot(*([floor.to_metres(floor.from_image(pixel)) for pixel in pixels] - true_m).T)
        )
    return Row(f"One sheet at {tilt_deg}°, worst error at SP1 and P1 to P4", 1000 * np.max(errors_m), "mm")


def _conversion() -> Row:
    """One sighting at a time, as the loop has them."""
    lens = LensConfig(
        frame_size=_SIZE, focal_px=(600, 600), centre_px=(320, 240), distortion=(-0.2, 0.05, 0, 0, 0)
    )
    pixels, metres = [(200, 100), (440, 100), (560, 400), (80, 400)], [(0, 0), (1, 0), (1, 1.2), (0, 1.2)]
    floor = floor_for(with_floor_points(Config(lens=lens), _SIZE, pixels, metres), _SIZE)
    points = np.random.default_rng(0).uniform(0, _SIZE, (_SIGHTINGS, 2)).tolist()
    matrix, distortion = np.array([[600.0, 0, 320], [0, 600, 240], [0, 0, 1]]), np.array(lens.distortion)
    homography = cv2.getPerspectiveTransform(np.array(pixels, np.float32), np.array(metres, np.float32))

    def by_opencv(point: list[float]) -> object:
        straight = cv2.undistortPoints(np.array([[point]]), matrix, distortion, P=matrix)
        return cv2.perspectiveTransform(straight, homography).ravel().tolist()

    ours_ms, peer_ms = median_ms(
        lambda: [floor.from_image((x, y)) for x, y in points], lambda: [by_opencv(point) for point in points]
    )
    per_sighting = 1000 / _SIGHTINGS
    what = "A sighting, through lens and tilt"
    return Row(
        what,
        ours_ms * per_sighting,
        "µs",
        "cv2.undistortPoints and perspectiveTransform",
        peer_ms * per_sighting,
    )
