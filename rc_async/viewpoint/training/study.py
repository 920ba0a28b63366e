"""The whole paper in one resumable run: scenes, detector, selectors, and the tests of its two claims."""

import json
import statistics
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from hal.errors import InputError
from hal.files.atomic_file import replacing
from hal.runtimes.choice import open_runtime
from hal.runtimes.model_folder import MANIFEST
from rc_async.training.boxes import train as boxes
from rc_async.viewpoint.data.detections import ViewDetections
from rc_async.viewpoint.data.photos import read_scenes
from rc_async.viewpoint.data.scenes import TEST_SCENES, make_scenes
from rc_async.viewpoint.data.score import average_recall
from rc_async.viewpoint.evaluation import report
from rc_async.viewpoint.evaluation.baselines import oracle_paths
from rc_async.viewpoint.evaluation.comparison import write_comparison
from rc_async.viewpoint.evaluation.results import Result, all_paths, results_of, selector_paths, share_of_gain
from rc_async.viewpoint.selector import Selector
from rc_async.viewpoint.training.detector import DETECTOR_RECIPE, train_detector
from rc_async.viewpoint.training.recipe import PRESETS, Recipe, WarmStart
from rc_async.viewpoint.training.selector import SelectorTrainer

SHIPPED = "forecast"


@dataclass(frozen=True)
class Plan:
    training_scenes: int = 160
    test_scenes: int = TEST_SCENES
    snapshots: int = 6000
    detector: boxes.Recipe = DETECTOR_RECIPE
    seeds: int = 3
    forecast: Recipe = PRESETS["forecast"]
    small: Recipe = PRESETS["small"]

    def variants(self) -> dict[str, Recipe]:
        return {
            SHIPPED: self.forecast,
            "small": self.small,
            "small-end-reward": replace(self.small, reward="end-of-episode"),
            "small-deep": replace(self.small, extractor="deep"),
            "forecast-end-reward": replace(self.forecast, reward="end-of-episode"),
        }


MINIATURE = Plan(
    training_scenes=2,
    test_scenes=1,
    snapshots=75,
    detector=replace(DETECTOR_RECIPE, steps=200, close_up_steps=100),
    seeds=1,
    forecast=replace(PRESETS["forecast"], steps=8192, warm_start=WarmStart(steps=40, sketches=20)),
    small=replace(PRESETS["small"], steps=256, rollout=256),
)


def reproduce(out: Path, plan: Plan) -> None:
    """What `out` holds already is not made again."""
    _claim(out, plan)
    scenes, detector, runtime, log = out / "scenes", out / "detector", open_runtime(), Console(stderr=True)
    make_scenes(scenes, 0, {"train": plan.training_scenes, "test": plan.test_scenes})
    training, checkpoints = (
        cache(lambda: read_scenes(scenes, "train", plan.training_scenes)),
        out / "checkpoints",
    )
    if not (detector / MANIFEST).exists():
        train_detector(out / "snapshots", plan.snapshots, plan.detector, detector, checkpoints)

    trainer = cache(lambda: SelectorTrainer(ViewDetections(training(), detector, runtime), checkpoints))
    selectors = {}
    for variant, recipe in plan.variants().items():
        for seed in range(plan.seeds):
            folder = out / "selectors" / _name(variant, seed)
            if not (folder / MANIFEST).exists():
                log.print(f"Selector {folder.name}", highlight=False)
                trainer().train(replace(recipe, seed=seed), folder)
            selectors[folder.name] = Selector(folder, runtime)

    test = ViewDetections(read_scenes(scenes, "test", plan.test_scenes), detector, runtime)
    paths = all_paths(test, selectors[_name(SHIPPED, 0)])
    write_comparison(out / "strip.png", test, paths)
    results = results_of(test, {**paths, "recall-oracle": oracle_paths(test.measure(average_recall))})
    trained = results_of(test, {name: selector_paths(test, each) for name, each in selectors.items()})
    with replacing(out / "results.json") as unfinished:
        everything = {"format_version": 1, **report.details({**results, **trained})}
        unfinished.write_text(json.dumps(everything, indent=1), encoding="utf-8")
    tables = *report.paper_tables(results), _variants_table(plan, results, trained, selectors)
    Console().print(*tables, report.lead_over_fixed(results), highlight=False)


def _name(variant: str, seed: int) -> str:
    return f"{variant}-seed{seed}"


def _variants_table(
    plan: Plan,
    results: Mapping[str, Result],
    trained: Mapping[str, Result],
    selectors: Mapping[str, Selector],
) -> Table:
    rows: list[list[report.Cell]] = []
    for variant in plan.variants():
        names = [_name(variant, seed) for seed in range(plan.seeds)]
        aps = [trained[name].ap for name in names]
        curves = np.array([selectors[name].settings.trained["final_scores"] for name in names])
        mean, spread = statistics.mean(aps), statistics.stdev(aps) if aps[1:] else None
        rows.append([variant, *aps, mean, spread, share_of_gain(mean, results), f"{curves.mean():.3f}"])
    heads = [
        "selector",
        *(f"seed {seed}" for seed in range(plan.seeds)),
        "mean",
        "s.d.",
        "% of oracle's gain",
        "mean F while training",
    ]
    return report.table("COCO AP (%) at the last step, by training seed", heads, rows)


def _claim(out: Path, plan: Plan) -> None:
    """A folder is resumed only by the plan that began it, though with any number of seeds."""
    file, text = out / "plan.json", json.dumps({"format_version": 1, **asdict(plan), "seeds": None}, indent=1)
    if file.is_file():
        if file.read_bytes() != text.encode():
            raise InputError(f"{out}: it was begun with other settings than these. Choose another folder.")
    elif out.is_file() or any(out.glob("*")):
        raise InputError(f"{out}: it holds other things. Choose a new or empty folder.")
    with replacing(file) as unfinished:
        unfinished.write_bytes(text.encode())
