"""The `viewpoint` commands."""

import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from hal.runtimes.choice import RuntimeName, open_runtime
from rc_async.cli.options import Flag
from rc_async.models import VIEWPOINT_DETECTOR, VIEWPOINT_SELECTOR
from rc_async.viewpoint.training.recipe import PRESETS, Preset

app = App(name="viewpoint", help="Move the camera to where it sees best.")

Natural = Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**31))]
Scenes = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=200))]
ModelPath = Annotated[Path, Parameter(show_default=False)]


@app.command
def scenes(*, out: Path, train: Scenes = 24, test: Scenes = 6, seed: Natural = 0) -> None:
    """Render parking yards from all 75 views, with YOLO labels. Scenes that are there already stay.

    Parameters
    ----------
    out
        The dataset's folder.
    train
        Training scenes.
    test
        Test scenes.
    seed
        The shipped models were trained on the training scenes of seed 0.
    """
    from rc_async.viewpoint.data.scenes import make_scenes

    make_scenes(out, seed, {"train": train, "test": test})
    print(
        f"The scenes are in {out}. Train a detector on them: rc-async learn {shlex.quote(str(out))} --out DIR"
    )


@app.command
def train(
    dataset: Path,
    *,
    out: Path,
    detector: ModelPath = VIEWPOINT_DETECTOR,
    preset: Preset = "forecast",
    reward: Literal["single-step", "end-of-episode"] = "single-step",
    extractor: Literal["light", "deep"] = "light",
    steps: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    seed: Natural = 0,
) -> None:
    """Train a selector by PPO. The same command resumes an interrupted run.

    Parameters
    ----------
    dataset
        A folder that `scenes` made, or your own photos in its layout. Only the training scenes are used.
    out
        The model folder to write. Checkpoints go beside it, in OUT.checkpoints.
    detector
        A model folder from `learn`, or a YOLO export. By default, the shipped one.
    preset
        forecast is the shipped selector. paper has the paper's sizes and settings, and needs a GPU.
        small is the paper's design at a size for a CPU.
    reward
        single-step adds each step's gain in score to the reward at the episode's end.
    extractor
        light is the paper's five layers, and deep has the layers of ResNet-18.
    steps
        Of PPO. By default, the preset's.
    seed
        Of the first weights and the episodes.
    """
    from hal.graphs.folder_writer import check_free
    from rc_async.viewpoint.data.detections import ViewDetections
    from rc_async.viewpoint.data.photos import read_scenes
    from rc_async.viewpoint.training.selector import SelectorTrainer

    check_free(out)
    recipe = replace(PRESETS[preset], reward=reward, extractor=extractor, seed=seed)
    detections = ViewDetections(read_scenes(dataset, "train"), detector, open_runtime())
    trainer = SelectorTrainer(detections, Path(f"{out.resolve()}.checkpoints"))
    trainer.train(replace(recipe, steps=steps or recipe.steps), out)
    own_detector = () if detector == VIEWPOINT_DETECTOR else ("--detector", detector)
    options = shlex.join(map(str, ("--dataset", dataset, *own_detector, "--selector", out)))
    print(f"Wrote {out}. Test it: rc-async viewpoint evaluate {options}")


@app.command
def evaluate(
    *,
    as_json: Annotated[Flag, Parameter(name="--json")] = False,
    dataset: Path | None = None,
    scenes: Scenes | None = None,
    detector: ModelPath = VIEWPOINT_DETECTOR,
    selector: ModelPath = VIEWPOINT_SELECTOR,
    strip: Path | None = None,
    runtime: RuntimeName | None = None,
) -> None:
    """Compare the selector with passive, random, the best fixed rule and an oracle, on unseen scenes.

    Parameters
    ----------
    as_json
        Print only an object with each method's final AP, in percent.
    dataset
        Use this folder's test scenes. Without it, they are rendered once into your cache folder.
    scenes
        How many test scenes. By default 40, or all of the dataset's.
    detector
        A model folder from `learn`, or a YOLO export. By default, the shipped one.
    selector
        A model folder from `train`, which holds the fixed rule too. By default, the shipped one.
    strip
        Where the picture of one episode goes. By default, your cache folder.
    runtime
        What runs the networks. By default LiteRT, and OpenVINO for files that only it reads.
    """
    from rich.console import Console

    from hal.detectors.loading import load_box_detector
    from rc_async.viewpoint.data.cache import cache_folder
    from rc_async.viewpoint.data.detections import ViewDetections
    from rc_async.viewpoint.data.photos import read_scenes
    from rc_async.viewpoint.data.scenes import TEST_SCENES, cached_scenes
    from rc_async.viewpoint.evaluation import report
    from rc_async.viewpoint.evaluation.comparison import write_comparison
    from rc_async.viewpoint.evaluation.results import all_paths, results_of
    from rc_async.viewpoint.selector import Selector
    from rc_async.viewpoint.strip import check_strip_path

    check_strip_path(strip)
    networks = open_runtime(runtime)
    chooser = Selector(selector, networks)
    if dataset is None:
        load_box_detector(detector, networks)  # A bad one is refused before the rendering, not after.
        scenes = scenes or TEST_SCENES
        dataset = cached_scenes("test", scenes)
    detections = ViewDetections(read_scenes(dataset, "test", scenes), detector, networks)
    paths = all_paths(detections, chooser)
    results = results_of(detections, paths)
    if as_json:
        print(json.dumps(report.as_json(results)))
    else:
        Console().print(*report.paper_tables(results), report.lead_over_fixed(results), highlight=False)
    strip = strip or cache_folder() / "strip.png"
    write_comparison(strip, detections, paths)
    print(f"One episode of each method is shown in {strip}", file=sys.stderr)


@app.command
def run(
    *,
    camera: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    scene: Natural = 0,
    start: str | None = None,
    detector: ModelPath = VIEWPOINT_DETECTOR,
    selector: ModelPath = VIEWPOINT_SELECTOR,
    strip: Path | None = None,
    runtime: RuntimeName | None = None,
) -> None:
    """Look, move and look again, five steps at most, and say what each view shows.

    Parameters
    ----------
    camera
        A fixed camera, as YAW,PITCH,DISTANCE=SOURCE, such as 45,60,30=0. Repeat it for each.
        With none, the simulated camera flies over a test scene.
    scene
        The number of that test scene.
    start
        The first place, as YAW,PITCH,DISTANCE. By default the first camera's, or 90,30,50.
    detector
        A model folder from `learn`, or a YOLO export. By default, the shipped one.
    selector
        A model folder from `train`. By default, the shipped one.
    strip
        Save the episode's pictures, side by side, in this .png or .jpg file.
    runtime
        What runs the networks. By default LiteRT, and OpenVINO for files that only it reads.
    """
    from hal.detectors.loading import load_box_detector
    from rc_async.process.signals import run_until_signal
    from rc_async.viewpoint.running import choose_camera, narrate, write_episode
    from rc_async.viewpoint.selector import Selector
    from rc_async.viewpoint.strip import check_strip_path

    check_strip_path(strip)
    rig, first = choose_camera(camera, scene, start)
    networks = open_runtime(runtime)
    chooser, boxes = Selector(selector, networks), load_box_detector(detector, networks)
    looks = run_until_signal(narrate(rig, first, chooser, boxes))
    if strip:
        write_episode(strip, looks)


@app.command
def reproduce(
    *,
    out: Path,
    seeds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=20))] | None = None,
    miniature: Flag = False,
) -> None:
    """Make the scenes, the detector and the selectors, and test the paper's claims. It resumes if run again.

    Parameters
    ----------
    out
        The folder for everything, about 3 GB.
    seeds
        How many times each selector is trained. By default 3.
    miniature
        Go through every stage in a minute, to check an installation. Its models are of no use.
    """
    from rc_async.viewpoint.training import study

    plan = study.MINIATURE if miniature else study.Plan()
    study.reproduce(out, replace(plan, seeds=seeds or plan.seeds))
    print(f"The models, results.json and strip.png are in {out}")
