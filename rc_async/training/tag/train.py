"""From nothing to a model folder of kind "tag"."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from hal.detectors import tag_reader, tag_search
from hal.runtimes.model_folder import Shape, Signature
from rc_async.training.export import export_model
from rc_async.training.fit import Schedule, fit
from rc_async.training.tag.networks import ReaderNetwork, search_network
from rc_async.training.tag.reader_samples import ReaderSamples, reader_loss
from rc_async.training.tag.search_samples import SearchSamples, search_loss
from sims.scenes.markers import Grey, Patterns
from sims.scenes.scene import SceneMaker


def train_tag_detector(
    out: Path,
    checkpoints: Path,
    *,
    search_steps: int,
    reader_steps: int,
    photos: Sequence[Grey] = (),
    tag_id: int = 0,
    seed: int = 0,
) -> None:
    """The search comes first, because its mistakes are among the reader's samples."""
    torch.manual_seed(seed)
    search, reader = search_network(), ReaderNetwork()
    patterns = Patterns(tag_id)
    rng = np.random.default_rng((seed, 0))
    fit(
        search,
        SearchSamples(rng, SceneMaker(rng, patterns, photos)),
        search_loss,
        Schedule(search_steps, learning_rate=0.01),
        checkpoint=checkpoints / f"search-tag{tag_id}-seed{seed}.pt",
        description="Search",
    )
    rng = np.random.default_rng((seed, 1))
    fit(
        reader,
        ReaderSamples(rng, SceneMaker(rng, patterns, photos), patterns, search, reader),
        reader_loss,
        Schedule(reader_steps, learning_rate=0.003),
        checkpoint=checkpoints / f"reader-tag{tag_id}-seed{seed}.pt",
        description="Reader",
    )
    networks = {
        "search": (search, _channels_first(tag_search.SIGNATURE)),
        "reader": (reader, _channels_first(tag_reader.SIGNATURE)),
    }
    settings = {"tag_id": tag_id, "seed": seed, "search_steps": search_steps, "reader_steps": reader_steps}
    export_model(out, "tag", networks, settings)


def _channels_first(signature: Signature) -> Shape:
    batch, height, width, channels = signature.input_shape
    return batch, channels, height, width
