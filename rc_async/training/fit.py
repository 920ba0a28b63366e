"""The supervised trainer that every detector shares."""

import math
import pickle
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from torch import Tensor, nn

from hal.errors import InputError
from hal.files.atomic_file import replacing
from rc_async.training.muon import Muon

Batch = Sequence[Tensor]
"""The network's input, then whatever the loss needs."""
Loss = Callable[..., Mapping[str, Tensor]]
"""From the network's output and the rest of the batch to named terms, whose sum is minimised."""
History = dict[str, list[float]]
"""Each term of the loss, at every step."""

_CHECKPOINT_VERSION = 1
_STEPS_PER_CHECKPOINT = 500


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 4e-3
    weight_decay: float = 0.03

    def rate_at(self, done: float) -> float:
        """As `done` goes from 0 to 1: a short rise, a plateau, and a long straight fall to nothing."""
        return self.learning_rate * min(done / 0.02, 1, (1 - done) / 0.7)


def fit(
    model: nn.Module,
    batch_at: Callable[[int], Batch],
    loss: Loss,
    schedule: Schedule,
    *,
    checkpoint: Path | None = None,
    description: str = "Training",
    limit_s: float = math.inf,
) -> History:
    """Train on a GPU if there is one, resuming from `checkpoint` if it exists.

    The model is left on the CPU, in evaluation mode. Its output reaches the loss as float32.
    Where the steps would take longer than `limit_s`, the same schedule runs in fewer of them.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    halved = _has_fast_bfloat16(device)
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers = _optimisers(model, schedule, torch.bfloat16 if halved else torch.float32)
    parts = [model, *optimisers]
    done, history = _resume(checkpoint, schedule, parts) if checkpoint and checkpoint.exists() else (0, {})
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[loss]}"))
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(description, total=schedule.steps, completed=done, loss="")
        started = time.monotonic()
        for step in range(done, schedule.steps):
            share = max((step + 0.5) / schedule.steps, (time.monotonic() - started) / limit_s)
            if share >= 1:
                break
            inputs, *targets = (tensor.to(device) for tensor in batch_at(step))
            with torch.autocast(device.type, torch.bfloat16, enabled=halved):
                output = model(inputs)
            output = output.float() if isinstance(output, Tensor) else [part.float() for part in output]
            terms = loss(output, *targets)
            total = torch.stack(list(terms.values())).sum()
            _descend(model, total, optimisers, schedule.rate_at(share))
            for name, term in terms.items():
                history.setdefault(name, []).append(term.item())
            progress.update(task, advance=1, loss=f"loss {total.item():.3f}")
            if checkpoint and ((step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == schedule.steps):
                _save(checkpoint, schedule, parts, step + 1, history)
    model.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    return history


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _optimisers(model: nn.Module, schedule: Schedule, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    matrices = [weight for weight in model.parameters() if weight.ndim > 1]
    vectors = [weight for weight in model.parameters() if weight.ndim <= 1]
    return [
        Muon(matrices, schedule.learning_rate, schedule.weight_decay, dtype),
        torch.optim.Adam(vectors, schedule.learning_rate, fused=True),
    ]


def _descend(model: nn.Module, total: Tensor, optimisers: list[torch.optim.Optimizer], rate: float) -> None:
    model.zero_grad()
    torch.autograd.backward(total)
    nn.utils.clip_grad_norm_(model.parameters(), 5.0, error_if_nonfinite=True)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()


def _save(path: Path, schedule: Schedule, parts: list[Any], done: int, history: History) -> None:
    saved = {
        "version": _CHECKPOINT_VERSION,
        "schedule": asdict(schedule),
        "parts": [part.state_dict() for part in parts],
        "done": done,
        "history": history,
    }
    with replacing(path) as unfinished:
        torch.save(saved, unfinished)


def _resume(path: Path, schedule: Schedule, parts: list[Any]) -> tuple[int, History]:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        if (saved["version"], saved["schedule"]) != (_CHECKPOINT_VERSION, asdict(schedule)):
            raise ValueError(f"it was made with other settings, {saved['schedule']}")
        for part, state in zip(parts, saved["parts"], strict=True):
            part.load_state_dict(state)
    except (EOFError, KeyError, OSError, RuntimeError, ValueError, pickle.UnpicklingError) as error:
        raise InputError(f"Cannot resume from {path}: {error}. Remove it to start afresh.") from error
    return saved["done"], saved["history"]
