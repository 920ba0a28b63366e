"""The `learn` command."""

import math
import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from hal.errors import InputError

CLIP_LIMIT_S = 145
"""When training on a clip ends at the latest, which leaves the rest of three minutes for the export."""
_SOUND_AGREEMENT = 0.9


def learn(
    source: Path,
    /,
    *,
    out: Path,
    record: Annotated[float | None, Parameter(validator=validators.Number(gte=1, lte=600))] = None,
    camera: str | None = None,
    config: Path | None = None,
    steps: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=10**7))] = None,
    size: Annotated[int | None, Parameter(validator=validators.Number(gte=64, lte=1920))] = None,
    close_up_steps: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10**7))] = 0,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**32))] = 0,
) -> None:
    """Train a detector from a clip of the vehicle with no labels, or from labelled photos.

    Parameters
    ----------
    source
        A video from a fixed camera, or a dataset: its folder, data.yaml, Darknet .data or COCO .json file.
    out
        The model folder to write.
    record
        First record the video from the camera, for this many seconds. 60 is enough.
    camera
        The camera to record. Default: the first one.
    config
        A TOML file with that camera's settings.
    steps
        Train for exactly so many steps. Without it, a clip takes three minutes at most.
    size
        For a dataset, the longer side of the network's input. Default: chosen from the objects' sizes.
    close_up_steps
        For a dataset, train a second network for so many steps. It looks again at each box, and tightens it.
    seed
        Of the first weights and the training pictures.
    """
    started = time.monotonic()
    from rc_async.training.boxes.outputs import check_output_free
    from rc_async.training.datasets.layouts import is_dataset

    check_output_free(out)
    if record is None and (camera or config):
        raise InputError("--camera and --config are for recording. Add --record 60.")
    if size and not is_dataset(source):
        raise InputError("--size is for a dataset. For a clip, it follows from the vehicle's size.")
    if close_up_steps and not is_dataset(source):
        raise InputError("--close-up-steps is for a dataset. A clip's labels are not exact enough for it.")
    if record is not None:
        import torch  # noqa: F401 (a missing extra is reported before the recording, not after)

        _record(source, record, camera, config)
        started = time.monotonic()
    if is_dataset(source):
        _learn_dataset(source, out, steps, size, close_up_steps, seed)
    else:
        _learn_clip(source, out, steps, started, seed)
    print(f"Wrote {out}. Drive with it: rc-async --hw real --model {shlex.quote(str(out))}")


def _record(path: Path, duration_s: float, camera: str | None, config: Path | None) -> None:
    from rc_async.assembly.real import make_camera
    from rc_async.config.loading import load_config
    from rc_async.process.signals import run_until_signal
    from rc_async.training.clip.recording import record_clip

    run_until_signal(record_clip(make_camera(load_config(config, camera=camera)), path, duration_s))


def _learn_clip(path: Path, out: Path, steps: int | None, started: float, seed: int) -> None:
    import cv2
    import torch

    from rc_async.training.boxes.outputs import SHEET
    from rc_async.training.clip.contact_sheet import draw_contact_sheet
    from rc_async.training.clip.labelling import label_clip
    from rc_async.training.clip.train import STEPS, train_on_clip

    # Work this small gains little from threads, which stall each other on a busy machine.
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print(f"Labelling {path} from its motion", file=sys.stderr)
    clip = label_clip(path)
    draw_contact_sheet(out / SHEET, clip)
    print(f"Labelled {len(clip.vehicles)} views. Check that {out / SHEET} shows the vehicle.", flush=True)
    deadline = math.inf if steps else started + CLIP_LIMIT_S
    outcome = train_on_clip(clip, out, steps=steps or STEPS, deadline=deadline, seed=seed)
    print(f"After {outcome.steps} steps the detector finds {outcome.agreement:.0%} of those labels.")
    if outcome.agreement < _SOUND_AGREEMENT:
        _warn(f"That is too few to drive by. If the labels are right, try --steps {2 * STEPS}.")


def _learn_dataset(
    path: Path, out: Path, steps: int | None, size_px: int | None, close_up_steps: int, seed: int
) -> None:
    from rc_async.training.boxes.train import Recipe, train_on_dataset
    from rc_async.training.datasets.dataset import read_dataset

    dataset = read_dataset(path)
    for warning in dataset.warnings:
        _warn(warning)
    print(f"Training on {len(dataset.training)} images, with {len(dataset.held_out)} held out.", flush=True)
    recipe = Recipe(steps or Recipe.steps, size_px, close_up_steps=close_up_steps, seed=seed)
    precision = train_on_dataset(dataset, out, recipe)
    if precision is None:
        _warn("No AP can be given: there are too few labelled images to hold any out.")
        return
    print(f"COCO AP {precision.ap:.1f}, AP50 {precision.ap50:.1f}, AP75 {precision.ap75:.1f}")
    for name in dataset.class_names:
        ap = precision.by_class.get(name)
        print(f"  {name}: {'none held out' if ap is None else f'AP {ap:.1f}'}")


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)
