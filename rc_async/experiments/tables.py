"""From runs to the rows of the three tables. A figure that cannot be given is None."""

import math
import statistics
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from rc_async.experiments.grid import TARGETS
from rc_async.experiments.hotelling import Hotelling, hotelling
from rc_async.experiments.judging import Run
from rc_async.experiments.published import Published, published

Row = dict[str, Any]
WITHIN_PX = 30.0

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def run_rows(runs: Sequence[Run]) -> list[Row]:
    return [
        {
            **run.condition._asdict(),
            "target": run.target_name,
            "source": run.source,
            "p_dmin_x": run.approach.point[0],
            "p_dmin_y": run.approach.point[1],
            "miss_px": run.approach.miss_px,
            "s_dmin_px": run.approach.travelled_px,
            "t_dmin_ms": 1000 * run.approach.time_s,
            "final_px": run.final_px,
            "duration_s": run.duration_s,
            "left_field": int(run.left_field),
            **_estimate_errors([run]),
            "delay_error_ms": run.delay_error_ms,
            "failure": run.failure,
            **_driving([run]),
        }
        for run in runs
    ]


def cell_rows(runs: Sequence[Run]) -> list[Row]:
    """The thesis's columns, then ours, then the thesis's own figures."""
    rows = []
    for (condition, name), cell in grouped(runs, lambda run: (run.condition, run.target_name)).items():
        points, target = np.array([run.approach.point for run in cell]), cell[0].target
        x, y = points.mean(axis=0).tolist()
        test, (printed, typo) = hotelling(points, target), published(condition, name)
        s_dmin_px = [run.approach.travelled_px for run in cell]
        t_dmin_ms = [1000 * run.approach.time_s for run in cell]
        rows.append(
            {
                **condition._asdict(),
                "target": name,
                "centroid_x": x,
                "centroid_y": y,
                "d_min_px": math.dist((x, y), target),
                "d_min_sd_px": _deviation([run.approach.miss_px for run in cell]),
                **{field: test and getattr(test, field) for field in Hotelling._fields},
                "s_dmin_px": statistics.fmean(s_dmin_px),
                "s_dmin_sd_px": _deviation(s_dmin_px),
                "t_dmin_ms": statistics.fmean(t_dmin_ms),
                "t_dmin_sd_ms": _deviation(t_dmin_ms),
                **_outcomes(cell),
                **{f"thesis_{field}": printed and getattr(printed, field) for field in Published._fields},
                "thesis_typo": typo and typo.note,
                **_added(cell),
            }
        )
    return rows


def summary_rows(runs: Sequence[Run]) -> list[Row]:
    """Each condition, over all of its targets."""
    rows = []
    for condition, group in grouped(runs, lambda run: run.condition).items():
        times = {name: [run.approach.time_s for run in group if run.target_name == name] for name in TARGETS}
        means = {f"time_to_{name.lower()}_s": _mean(values) for name, values in times.items()}
        rows.append({**condition._asdict(), **_outcomes(group), **means, **_added(group)})
    return rows


def _outcomes(runs: Sequence[Run]) -> Row:
    misses = [run.approach.miss_px for run in runs]
    delay_errors = [abs(run.delay_error_ms) for run in runs if run.delay_error_ms is not None]
    return {
        "runs": len(runs),
        "miss_px": statistics.fmean(misses),
        "within_30_px_percent": 100 * statistics.fmean(miss <= WITHIN_PX for miss in misses),
        "final_px": statistics.fmean(run.final_px for run in runs),
        "longest_s": max(run.duration_s for run in runs),
        "failures": sum(bool(run.failure) for run in runs),
        "left_field": sum(run.left_field for run in runs),
        **_estimate_errors(runs),
        "delay_error_ms": _mean(delay_errors),
        "worst_delay_error_ms": max(delay_errors, default=None),
    }


def _added(runs: Sequence[Run]) -> Row:
    """They come last, so that the older columns keep their places."""
    return {"duration_s": statistics.fmean(run.duration_s for run in runs), **_driving(runs)}


def _driving(runs: Sequence[Run]) -> Row:
    paths = [run.along_path for run in runs if run.along_path]
    return {
        "interventions": _mean([run.interventions for run in runs if run.interventions is not None]),
        "cross_track_rms_px": _mean([path.rms_px for path in paths]),
        "mean_speed_px_s": _mean([path.mean_speed_px_s for path in paths]),
    }


def _estimate_errors(runs: Sequence[Run]) -> Row:
    count = sum(run.estimates for run in runs)
    own, thesis = sum(run.own_squared_px for run in runs), sum(run.thesis_squared_px for run in runs)
    return {
        "own_filter_rms_px": math.sqrt(own / count) if count else None,
        "thesis_filter_rms_px": math.sqrt(thesis / count) if count else None,
        "filter_ratio": math.sqrt(thesis / own) if own else None,
    }


def _mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None


def _deviation(values: Sequence[float]) -> float | None:
    return float(np.std(values, ddof=1)) if len(values) > 1 else None
