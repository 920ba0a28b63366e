"""From labelled photos to a model folder."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from hal.contracts.vision import Detection
from hal.detectors.box_follower import MIN_SCORE as SHOWN_SCORE
from hal.detectors.boxes import BoxNetDetector, letterbox
from hal.detectors.close_up import FAINTEST
from hal.detectors.loading import load_box_detector
from hal.runtimes.choice import open_runtime
from hal.runtimes.model_folder import ModelFolder
from hal.video.footage import read_image
from rc_async.training.boxes import pictures
from rc_async.training.boxes.close_ups import CloseUps, close_up_loss
from rc_async.training.boxes.crops import Crops
from rc_async.training.boxes.evaluation import MIN_SCORE, CocoMatches, Precision
from rc_async.training.boxes.loss import Example, box_loss, make_batch
from rc_async.training.boxes.network import BoxNet, CloseUpNet
from rc_async.training.boxes.outputs import CURVES, REPORT, SHEET, check_output_free
from rc_async.training.datasets.dataset import Dataset, Photo
from rc_async.training.fit import Batch, Schedule, fit

_SHEET_TILES = 12
_SAMPLED_PHOTOS = 40
_CLOSE_UP_LEARNING_RATE = 1e-2


@dataclass(frozen=True)
class Recipe:
    """What is None is chosen from the photos."""

    steps: int = 3000
    size_px: int | None = None
    """The longer side of the network's input."""
    crop_px: int | None = None
    batch: int = 8
    variety: float | None = None
    """How much the crops are distorted, from 0 to 1."""
    widths: tuple[int, ...] = (24, 48, 64, 88)
    learning_rate: float = 6e-3
    close_up_steps: int = 0
    """With any, a second network learns to look again at each box."""
    seed: int = 0


def train_on_dataset(
    dataset: Dataset, out: Path, recipe: Recipe, checkpoints: Path | None = None
) -> Precision | None:
    """Gives the precision of the exported model on the held-out photos, if they hold any object."""
    check_output_free(out)
    for photo in dataset.held_out:
        read_image(photo.path)  # A corrupt one should be refused before the training, not after.
    torch.manual_seed(recipe.seed)
    network = BoxNet(len(dataset.class_names), recipe.widths)
    size = network.input_size(*_picture_size(dataset.training, recipe.size_px))
    with _cached(dataset.training, size) as photos:
        side_px = recipe.crop_px or min(_crop_side_px(photos), max(size))
        plenty = float(np.interp(len(photos), [200, 1500], [1, 0.4]))
        variety = plenty if recipe.variety is None else recipe.variety
        crops = Crops(photos, network.input_size(side_px, side_px)[0], variety)

        def batch_at(step: int) -> Batch:
            rng = np.random.default_rng([recipe.seed, step])
            return make_batch([crops.draw(rng) for _ in range(recipe.batch)])

        schedule = Schedule(recipe.steps, recipe.learning_rate)
        history = fit(
            network, batch_at, box_loss, schedule, checkpoint=checkpoints and checkpoints / "boxes.pt"
        )
        second = None
        if recipe.close_up_steps:
            second = CloseUpNet(len(dataset.class_names))
            close_ups = CloseUps(photos, _boxes_found(network, photos, dataset.class_names), variety)
            history |= fit(
                second,
                lambda step: close_ups.batch(np.random.default_rng([recipe.seed, step])),
                close_up_loss,
                Schedule(recipe.close_up_steps, _CLOSE_UP_LEARNING_RATE),
                checkpoint=checkpoints and checkpoints / "close-up.pt",
                description="Close-ups",
            )
    model = network.export(out, size, dataset.class_names, second)
    pictures.draw_losses(out / CURVES, history)
    return _examine(model, dataset.held_out) if any(len(photo.labels) for photo in dataset.held_out) else None


def _boxes_found(
    network: BoxNet, photos: Sequence[Example], class_names: Sequence[str]
) -> list[NDArray[np.float32]]:
    with tempfile.TemporaryDirectory() as folder:
        size = photos[0].image.shape[1], photos[0].image.shape[0]
        detector = BoxNetDetector(network.export(Path(folder), size, class_names), open_runtime())
        return [
            detector.find(photo.image, FAINTEST).boxes
            for photo in track(photos, "Detecting", console=Console(stderr=True), transient=True)
        ]


def _picture_size(photos: Sequence[Photo], longer_px: int | None) -> tuple[float, float]:
    """Just large enough for the small objects, since every pixel costs time."""
    labelled = [photo for photo in photos if len(photo.labels)]
    sample = labelled[:: 1 + len(labelled) // _SAMPLED_PHOTOS]
    sizes = np.array([read_image(photo.path).shape[1::-1] for photo in sample])
    shapes = sizes / sizes.max(1, keepdims=True)
    if longer_px is None:
        sides = [(p.boxes[:, 2:] - p.boxes[:, :2]) * shape for p, shape in zip(sample, shapes, strict=True)]
        small = np.quantile(np.sqrt(np.concatenate(sides).prod(1)), 0.2)
        longer_px = 32 * round(np.clip(min(32 / small, sizes.max()), 160, 640) / 32)
    width, height = longer_px * shapes.max(0)
    return width, height


def _crop_side_px(photos: Sequence[Example]) -> int:
    boxes = np.concatenate([photo.boxes for photo in photos])
    return int(np.clip(1.8 * np.quantile((boxes[:, 2:] - boxes[:, :2]).max(1), 0.9), 128, 224))


@contextmanager
def _cached(photos: Sequence[Photo], size: tuple[int, int]) -> Iterator[list[Example]]:
    """Decoded once, into a file, so that a large dataset need not fit in memory."""
    with tempfile.TemporaryFile() as file:
        boxes = []
        for photo in track(photos, "Reading", console=Console(stderr=True), transient=True):
            image = read_image(photo.path)
            fitted, zoom = letterbox(image, size)
            file.write(fitted.tobytes())
            boxes.append(photo.boxes * np.tile(np.multiply(image.shape[1::-1], zoom), 2))
        file.flush()
        images = np.asarray(np.memmap(file, np.uint8, "r", shape=(len(photos), size[1], size[0], 3)))
        yield [Example(*parts) for parts in zip(images, boxes, (p.labels for p in photos), strict=True)]


def _examine(model: ModelFolder, photos: Sequence[Photo]) -> Precision:
    detector = load_box_detector(model.path, open_runtime())
    names = detector.class_names
    truths: list[list[Detection]] = []
    found, tiles = [], []
    for index, photo in enumerate(photos):
        image = read_image(photo.path)
        truths.append(photo.objects(image.shape[1], image.shape[0]))
        found.append(detector.detect_all(image, MIN_SCORE))
        if index % -(-len(photos) // _SHEET_TILES) == 0:
            shown = [(b, f"{names[b.label]} {b.score:.2f}") for b in found[-1] if b.score >= SHOWN_SCORE]
            tiles.append(pictures.draw_tile(image, shown, (400, 400)))
    pictures.write_sheet(model.path / SHEET, tiles, columns=min(4, len(tiles)))
    precision = CocoMatches(truths, found, names).precision()
    report = {"format_version": 1, **asdict(precision), "held_out": [photo.path.name for photo in photos]}
    (model.path / REPORT).write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return precision
