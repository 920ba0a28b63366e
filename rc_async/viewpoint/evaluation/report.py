"""Results as tables for people, and as JSON for programs."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from rich import box
from rich.table import Table
from rich.text import Text

from hal.contracts.viewpoint import EPISODE_STEPS
from rc_async.viewpoint.evaluation.results import Result, share_of_gain

Cell = str | float | None


def as_json(results: Mapping[str, Result]) -> dict[str, float]:
    return {name: round(result.ap, 2) for name, result in results.items()}


def details(results: Mapping[str, Result]) -> dict[str, object]:
    return {name: asdict(result) for name, result in results.items()}


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Table:
    made = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for index, head in enumerate(heads):
        made.add_column(Text(head), justify="right" if index else "left")
    for row in rows:
        made.add_row(*(Text(f"{cell:.1f}" if isinstance(cell, float) else cell or "-") for cell in row))
    return made


def paper_tables(results: Mapping[str, Result]) -> list[Table]:
    by_step = (
        [name, *result.ap_by_step, share_of_gain(result.ap, results), result.hidden_percent]
        for name, result in results.items()
    )
    classes = list(results["passive"].ap_by_class)
    by_class: Iterable[list[Cell]] = (
        [name, *result.ap_by_class.values(), result.ap50, f"{result.mean_score:.3f}"]
        for name, result in results.items()
    )
    steps = [str(step) for step in range(EPISODE_STEPS + 1)]
    return [
        table("COCO AP (%) by step", ["method", *steps, "% of oracle's gain", "% hidden"], by_step),
        table(
            "COCO AP (%) by class, at the last step", ["method", *classes, "all, AP50", "mean F"], by_class
        ),
    ]


def lead_over_fixed(results: Mapping[str, Result]) -> str:
    pairs = zip(results["selector"].ap_by_scene, results["fixed"].ap_by_scene, strict=True)
    leads = [selector - fixed for selector, fixed in pairs]
    error = f" ± {statistics.stdev(leads) / len(leads) ** 0.5:.1f} (standard error)" if leads[1:] else ""
    return (
        f"Scene by scene, the selector's AP minus the fixed rule's is {statistics.mean(leads):+.1f}{error}. "
        f"It is ahead in {sum(lead > 0 for lead in leads)} of {len(leads)} scenes."
    )
