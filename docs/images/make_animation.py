"""Make the README's animation: python docs/images/make_animation.py. It needs the physics extra."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from rc_async.cli.app import run
from rc_async.recording.reader import read_run
from rc_async.recording.video import FPS, drawn_frames

HERE = Path(__file__).parent
CONFIG = '[sim]\nvehicle = "caster"\ndelay_ms = 1000\n'
SIZE = (512, 384)
NOISE_LEVELS = 16

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "late.toml").write_text(CONFIG)
    files = {"config": folder / "late.toml", "record": folder / "run.mcap", "picture": folder / "path.png"}
    options = [f"--{option}={file}" for option, file in files.items()]
    path = HERE.parents[1] / "examples/eight.svg"
    if status := run(["--fast", "--no-ui", "--record-frames", f"--path={path}", "--speed=100", *options]):
        raise SystemExit(status)
    frames = []
    for image in drawn_frames(read_run([files["record"]], print)):
        frame = np.array(Image.fromarray(image[..., ::-1]).resize(SIZE, Image.Resampling.LANCZOS))
        # A GIF stores only the pixels that change, so the camera's noise is held still.
        if frames:
            is_still = np.abs(frame.astype(int) - frames[-1]).max(axis=2) < NOISE_LEVELS
            frame[is_still] = frames[-1][is_still]
        frames.append(frame)

palette = Image.fromarray(np.vstack(frames[::20])).quantize(63, Image.Quantize.MAXCOVERAGE, kmeans=2)
first, *rest = (
    Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
)
times_ms = 10 * np.rint(100 * np.arange(len(frames) + 1) / FPS).astype(int)  # A GIF counts in hundredths.
first.save(HERE / "eight.gif", save_all=True, append_images=rest, duration=np.diff(times_ms).tolist(), loop=0)
