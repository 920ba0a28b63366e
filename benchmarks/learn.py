"""`learn` and its detectors. Most of the time goes to one whole `learn CLIP`."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.clips import Take, bug, film, wood
from benchmarks.program import cost_of, scratch_folder, tenfold
from benchmarks.timing import Row, median_ms
from benchmarks.yolov3_tiny import load_yolov3_tiny, write_yolov3_tiny
from hal.detectors.loading import load_detector
from hal.runtimes.choice import open_runtime
from hal.video.footage import open_video
from rc_async.training.boxes.network import BoxNet
from rc_async.training.boxes.train import Recipe

OTHER_DAYS = {
    "dim and warm, lit from one side": {"light": (0.35, 0.45, 0.6), "lamp": -0.4, "gamma": 1.2, "seed": 11},
    "overexposed and cold": {"light": (1.5, 1.3, 1.1), "lamp": 0.3, "gamma": 0.8, "seed": 12},
    "on another board": {"floor": wood(21)[::-1, :, ::-1].copy(), "seed": 13},
}


def measure() -> Iterator[Row]:
    cv2.setNumThreads(1)
    with scratch_folder() as folder:
        for part in _from_a_clip, _detecting, _from_photos:
            yield from part(folder)


def _from_a_clip(folder: Path) -> Iterator[Row]:
    take = Take(wood(20), bug((50, 50, 170)), seed=10)
    film(take, folder / "clip.mp4")
    started_at = time.monotonic()
    cost = cost_of(folder, "learn", "clip.mp4", "--out", "model")
    yield Row("`learn`, 60 s of 640×360: wall time", time.monotonic() - started_at, "s", goal="180 s")
    yield from cost.rows("`learn`, 60 s of 640×360")
    for name, changes in OTHER_DAYS.items():
        truth = film(replace(take, frames=900, **changes), folder / "other.mp4")
        cost_of(folder, "track", "other.mp4", "--model", "model", "--csv", "track.csv")
        found = np.genfromtxt(folder / "track.csv", delimiter=",", skip_header=1)[:, 1:3]
        errors_px = np.linalg.norm(found - truth, axis=1)
        yield Row(f"track, {name}: within half a length", 100 * np.mean(errors_px < take.length_px / 2), "%")
        yield Row(f"track, {name}: median error", float(np.nanmedian(errors_px)), "px")


def _detecting(folder: Path) -> Iterator[Row]:
    runtime = open_runtime()
    peer = load_yolov3_tiny(write_yolov3_tiny(folder), runtime)
    BoxNet(5, Recipe.widths).export(folder / "photos", (640, 480), "abcde")
    frame = next(open_video(folder / "other.mp4").frames)
    for name, model in (("a clip's detector", "model"), ("a dataset's detector at 640×480", "photos")):
        detector = load_detector(folder / model, runtime)
        for size in ((640, 360), (1920, 1080)):
            image = cv2.resize(frame, size)
            ours, theirs = median_ms(partial(detector.detect, image), partial(peer, image), rounds=7)
            yield Row(f"{name}, a frame of {size[0]}×{size[1]}", ours, "ms", "YOLOv3-Tiny", theirs)


def _from_photos(folder: Path) -> Iterator[Row]:
    """Training takes as long for any number of photos, so it is left out."""
    costs, take = [], Take(wood(22), bug(), frames=100, seed=14)
    centres = film(take, folder / "stills.mp4") / take.size
    jpegs = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in open_video(folder / "stills.mp4").frames]
    for count in 100, 1000:
        (photos := folder / str(count)).mkdir()
        for index in range(count):
            (photos / f"{index}.jpg").write_bytes(jpegs[index % take.frames])
            (photos / f"{index}.txt").write_text("0 {} {} 0.05 0.08\n".format(*centres[index % take.frames]))
        costs.append(cost_of(folder, "learn", photos, "--out", f"model-{count}", "--steps", 1, "--size", 320))
    yield from tenfold("`learn --steps 1`", ("100 photos", "1,000 photos"), *costs, streams=False)
