"""A decision beside the paper's network at its own size, and what a view costs to render and detect."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import nn

from benchmarks.timing import Row, median_ms
from hal.contracts.viewpoint import Action, View
from hal.contracts.vision import Image
from hal.detectors.box_follower import MIN_SCORE
from hal.detectors.loading import load_box_detector
from hal.runtimes.choice import RuntimeName, open_runtime
from rc_async.models import VIEWPOINT_DETECTOR, VIEWPOINT_SELECTOR
from rc_async.viewpoint.preprocessing import Preprocessor
from rc_async.viewpoint.routes import Routes
from rc_async.viewpoint.selector import Selector
from rc_async.viewpoint.training.networks import Extractor
from rc_async.viewpoint.training.recipe import PRESETS
from sims.scenes3d.dataset import yard
from sims.scenes3d.renderer import SceneRenderer

_VIEW = View(45, 60, 30)  # The nearest views have the most pixels to shrink.


def measure() -> Iterator[Row]:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    with SceneRenderer() as renderer:
        renderer.show(yard(7, "test", 0))
        image = renderer.picture(_VIEW)
        (rendering,) = median_ms(lambda: (renderer.picture(_VIEW), renderer.boxes(_VIEW)))
    yield Row("Render and label a view", rendering, "ms")
    detector = load_box_detector(VIEWPOINT_DETECTOR, open_runtime())
    yield Row("Detect in a view", median_ms(lambda: detector.detect_all(image, MIN_SCORE))[0], "ms")
    yield _decision(image, "litert")
    yield _decision(image, "openvino")
    yield _decision(np.asarray(cv2.resize(image, (1920, 1080)), np.uint8), "litert")


def _decision(image: Image, runtime: RuntimeName) -> Row:
    selector, routes, paper = Selector(VIEWPOINT_SELECTOR, open_runtime(runtime)), Routes(), PRESETS["paper"]
    first, second = paper.head_widths
    actor = nn.Linear(paper.widths[-1], first), nn.Linear(first, second), nn.Linear(second, len(Action))
    peer = nn.Sequential(Extractor(paper), *(nn.Sequential(x, nn.Tanh()) for x in actor))

    @torch.inference_mode()
    def decide_as_the_paper() -> None:
        picture = torch.from_numpy(Preprocessor(paper.side_px, zoomed=False)(image, _VIEW))
        peer(picture[None].permute(0, 3, 1, 2) / 255).argmax()

    ours, theirs = median_ms(lambda: selector.begin(routes)(_VIEW, image), decide_as_the_paper, rounds=9)
    what = f"Decide from {image.shape[1]}×{image.shape[0]}, {runtime}"
    return Row(what, ours, "ms", "the paper's sizes in torch, random weights", theirs)
