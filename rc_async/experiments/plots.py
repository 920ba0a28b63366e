"""The report's pictures, as SVG."""

import io
from collections.abc import Sequence
from html import escape
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rc_async.experiments.grid import Condition
from rc_async.experiments.judging import Run
from rc_async.experiments.published import published
from rc_async.experiments.tables import WITHIN_PX, Row, grouped

_AGENT_COLOURS = {
    "wait": "#7f7f7f",
    "naive": "#d55e00",
    "kalman": "#e6a700",
    "predictive": "#0072b2",
    "predictive-first": "#56b4e9",
    "predictive-aimed": "#332288",
}
_OWN_COLOURS = ("#009e73", "#cc79a7", "#000000", "#882255", "#999933", "#44aa99")
_TARGET_COLOURS = ("#0072b2", "#009e73", "#cc79a7", "#e69f00")
_QUANTITIES = {
    "final_px": "Final distance (px)",
    "duration_s": "Trip (s)",
    "miss_px": "Mean miss (px)",
    "d_min_px": "Centroid's distance (px)",
    "s_dmin_px": "S_dmin (px)",
    "t_dmin_ms": "T_dmin (ms)",
}
_MOST_TRAILS, _MOST_TARGETS = 10, 4


def trajectories(runs: Sequence[Run]) -> str:
    """One condition's first runs to each target."""
    shapes, corner = [], np.maximum((640, 480), np.max([run.target for run in runs], axis=0) + WITHIN_PX)
    for index, cell in enumerate(grouped(runs, lambda run: run.target_name).values()):
        colour = _TARGET_COLOURS[index % len(_TARGET_COLOURS)]
        for run in cell[:_MOST_TRAILS]:
            corner = corner if run.left_field else np.maximum(corner, run.trail.max(axis=0))
            points = " ".join(f"{x:.0f},{y:.0f}" for x, y in run.trail.tolist())
            shapes.append(f'<polyline points="{points}" stroke="{"#d00" if run.failure else colour}"/>')
        shapes += [
            '<circle cx="{:.0f}" cy="{:.0f}" r="4"/>'.format(*run.approach.point)
            for run in cell[:_MOST_TRAILS]
        ]
        x, y = cell[0].target
        shapes.append(f'<circle class="target" cx="{x:.0f}" cy="{y:.0f}" r="{WITHIN_PX:.0f}"/>')
        shapes.append(f'<text x="{x:.0f}" y="{y - WITHIN_PX - 8:.0f}">{escape(cell[0].target_name)}</text>')
    return f'<svg role="img" viewBox="0 0 {corner[0]:.0f} {corner[1]:.0f}">{"".join(shapes)}</svg>'


def comparison(cells: Sequence[Row]) -> bytes:
    """Figures 33 to 35 for one set-up, below the final distance, the time and the miss."""
    targets = list(grouped(cells, lambda row: row["target"]).items())[:_MOST_TARGETS]
    figure = Figure(figsize=(11, 14))
    layout = {"left": 0.08, "right": 0.99, "top": 0.92, "bottom": 0.05, "hspace": 0.12, "wspace": 0.06}
    grid = figure.subplots(
        len(_QUANTITIES), len(targets), sharex=True, sharey="row", squeeze=False, gridspec_kw=layout
    )
    agents, spare = grouped(cells, lambda row: row["agent"]), cycle(_OWN_COLOURS)
    colours = {agent: _AGENT_COLOURS.get(agent) or next(spare) for agent in agents}
    for plots, (key, label) in zip(grid, _QUANTITIES.items(), strict=True):
        for plot, (_, rows) in zip(plots, targets, strict=True):
            _draw(plot, rows, key, colours)
        plots[0].set(ylabel=label, ylim=(0, None))
    for top, bottom, (name, _) in zip(grid[0], grid[-1], targets, strict=True):
        top.set_title(name)
        bottom.set_xlabel("Delay (ms)")
    keys = [Line2D([], [], c=colours[agent], marker="o", label=_label(agent)) for agent in agents]
    keys.append(Line2D([], [], c="black", ls=":", marker="s", mfc="white", label="as published"))
    figure.legend(handles=keys, loc="upper center", ncols=min(len(keys), 4), frameon=False)
    figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None})
    return drawing.getvalue()


def _label(agent: str) -> str:
    """Matplotlib reads a formula between dollar signs."""
    return agent.replace("$", r"\$")


def _draw(plot: Axes, cells: Sequence[Row], key: str, colours: dict[str, str]) -> None:
    for agent, rows in grouped(cells, lambda row: row["agent"]).items():
        delays, colour = [row["delay_ms"] for row in rows], colours[agent]
        plot.plot(delays, [row[key] for row in rows], "o-", c=colour, ms=4)
        if printed := [(row["delay_ms"], value) for row in rows if (value := _as_published(row, key))]:
            plot.plot(*zip(*printed, strict=True), "s:", c=colour, mfc="white", ms=5)
    plot.grid(alpha=0.25)
    plot.spines[["top", "right"]].set_visible(False)


def _as_published(row: Row, key: str) -> float | None:
    _, typo = published(Condition(row["setup"], row["agent"], row["delay_ms"]), row["target"])
    return None if typo and typo.column == key else row.get(f"thesis_{key}")
