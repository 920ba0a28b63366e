"""The tag detector beside YOLOv3-Tiny and `cv2.aruco`, and the commands that run, convert and train one."""

import itertools
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.program import cost_of, scratch_folder, tenfold
from benchmarks.timing import Row, median_ms
from benchmarks.yolov3_tiny import CFG, load_yolov3_tiny, write_yolov3_tiny
from hal.contracts.vision import Detector, Image
from hal.runtimes.choice import RuntimeName, open_runtime
from hal.runtimes.model_folder import ModelFolder
from rc_async.assembly.detector_choice import choose_detector
from sims.pose import Pose
from sims.renderer import Renderer

_FPS = 15
_LAP_FRAMES = 90
_BURST = 12
"""Frames that are timed together, since some cost more than others."""


def measure() -> Iterator[Row]:
    cv2.setNumThreads(1)
    with scratch_folder() as folder:
        yolo = write_yolov3_tiny(folder)
        for size in ((640, 480), (1920, 1080)):
            yield from _per_frame(size, yolo, "litert")
        yield from _per_frame((640, 480), yolo, "openvino")
        yield from _track_videos(folder)
        yield from _track_photos(folder)
        yield from cost_of(folder, "convert", CFG, "--out", "converted").rows("`convert` on YOLOv3-Tiny")
        steps = ("--search-steps", 50, "--reader-steps", 50)
        yield from cost_of(folder, "train-tag", "--out", "new", *steps).rows(
            "`train-tag` for 50 steps of each network"
        )


def _lap(renderer: Renderer) -> list[Image]:
    """Round a circle at 50 px/s, the speed of the thesis's vehicle."""
    radius_px = 50 / _FPS * _LAP_FRAMES / math.tau
    return [
        renderer.render(Pose(300 + radius_px * math.sin(turn), 250 - radius_px * math.cos(turn), turn))
        for turn in np.linspace(0, math.tau, _LAP_FRAMES, endpoint=False)
    ]


def _per_frame(size: tuple[int, int], yolo: ModelFolder, runtime: RuntimeName) -> Iterator[Row]:
    renderer = Renderer(seed=2027, size=size)
    lap, empty = _lap(renderer), [renderer.render(Pose(-500, -500, 0)) for _ in range(_BURST)]
    other_vehicle = _lap(Renderer(seed=2027, size=size, tag_id=7))
    aruco = choose_detector(detector="aruco")
    best_box = load_yolov3_tiny(yolo, open_runtime(runtime))
    cases = {
        "Tracking": (lap, False),
        "A first search, tag in view": (lap, True),
        "A first search, no tag": (empty, True),
        "Waiting for a tag, empty floor": (empty, False),
        "Waiting for a tag, another vehicle driving": (other_vehicle, False),
    }
    *times_ms, aruco_ms, yolo_ms = median_ms(
        *(
            _burst(choose_detector(runtime=runtime), frames, afresh=afresh)
            for frames, afresh in cases.values()
        ),
        lambda: aruco.detect(lap[0]),
        lambda: best_box(lap[0]),
        rounds=7,
    )
    for name, burst_ms in zip(cases, times_ms, strict=True):
        what = f"{name}, {size[0]}×{size[1]}, {runtime}"
        yield Row(what, burst_ms / _BURST, "ms", "YOLOv3-Tiny", yolo_ms)
        yield Row(what, burst_ms / _BURST, "ms", "cv2.aruco", aruco_ms)


def _burst(detector: Detector, frames: list[Image], *, afresh: bool) -> Callable[[], None]:
    endless = itertools.cycle(frames)

    def next_frames() -> None:
        for frame in itertools.islice(endless, _BURST):
            if afresh:
                detector.forget()
            detector.detect(frame)

    return next_frames


def _track_videos(folder: Path) -> Iterator[Row]:
    costs = []
    for size, seconds in ((640, 480), 60), ((640, 480), 600), ((1920, 1080), 10):
        writer = cv2.VideoWriter(str(folder / "lap.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), _FPS, size)
        for image in itertools.islice(itertools.cycle(_lap(Renderer(seed=2028, size=size))), seconds * _FPS):
            writer.write(image)
        writer.release()
        costs.append(cost_of(folder, "track", "lap.mp4", "--csv", "lap.csv"))
        if seconds <= 60:
            peer = cost_of(folder, "track", "lap.mp4", "--csv", "lap.csv", "--detector", "aruco")
            what = f"`track`, {seconds} s of {size[0]}×{size[1]}: CPU time"
            yield Row(what, costs[-1].cpu_s, "s", "with cv2.aruco", peer.cpu_s)
    yield from tenfold("`track` at 640×480", ("1 min", "10 min"), *costs[:2], streams=True)


def _track_photos(folder: Path) -> Iterator[Row]:
    (folder / "photos").mkdir()
    for index, image in enumerate(_lap(Renderer(seed=2029))):
        cv2.imwrite(str(folder / f"photos/{index:02}.jpg"), image)
    ours = cost_of(folder, "track", "photos", "--csv", "photos.csv")
    for name, options in ("cv2.aruco", ("--detector", "aruco")), ("YOLOv3-Tiny", ("--model", CFG)):
        peer = cost_of(folder, "track", "photos", "--csv", "photos.csv", *options)
        yield Row(f"`track`, {_LAP_FRAMES} photos: CPU time", ours.cpu_s, "s", f"with {name}", peer.cpu_s)
