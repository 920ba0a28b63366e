"""The `train-tag` command."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

Steps = Annotated[int, Parameter(validator=validators.Number(gte=1))]


def train_tag(
    *,
    out: Path,
    backgrounds: Annotated[tuple[Path, ...], Parameter(consume_multiple=True, negative=())] = (),
    tag_id: int = 0,
    search_steps: Steps = 16_000,
    reader_steps: Steps = 28_000,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
) -> None:
    """Train the tag detector on made-up scenes. The same command resumes an interrupted run.

    Parameters
    ----------
    out
        The model folder to write. Checkpoints go beside it, in OUT.checkpoints.
    backgrounds
        Folders of photos without the tag, to use as well as made-up floors.
    tag_id
        The marker of DICT_4X4_50 to find.
    search_steps
        Training steps for the network that proposes candidates.
    reader_steps
        Training steps for the network that identifies and places them.
    seed
        Of the scenes and the first weights.
    """
    from hal.graphs.folder_writer import check_free
    from rc_async.training.tag.backgrounds import load_backgrounds
    from rc_async.training.tag.train import train_tag_detector

    check_free(out)
    train_tag_detector(
        out,
        Path(f"{out.resolve()}.checkpoints"),
        search_steps=search_steps,
        reader_steps=reader_steps,
        photos=load_backgrounds(backgrounds),
        tag_id=tag_id,
        seed=seed,
    )
    print(f"Wrote {out}. Drive with it: rc-async --hw real --model {shlex.quote(str(out))}")
