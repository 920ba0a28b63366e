"""The HTML report: one file, with nothing to fetch."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from rc_async.experiments import columns
from rc_async.experiments.columns import Column
from rc_async.experiments.grid import FROM_ELSEWHERE, FROM_SP1, SETUPS, Condition
from rc_async.experiments.judging import Run
from rc_async.experiments.plots import comparison, trajectories
from rc_async.experiments.published import published
from rc_async.experiments.tables import Row, cell_rows, grouped, summary_rows

_TITLES = {
    **{name: setup.description for name, setup in SETUPS.items()},
    FROM_SP1: "Recorded trips from SP1",
    FROM_ELSEWHERE: "Recorded trips from elsewhere",
}
_MOST_FAILURES_LISTED = 50
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>rc-async experiment</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1250px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 2px solid #ddd }
p, dl { max-width: 55em } dt { font-weight: 600; float: left; width: 9em } dd { margin-left: 9em }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 9px; text-align: right; border-bottom: 1px solid #e5e5e5; vertical-align: top }
td { white-space: nowrap } th:first-child, td:first-child { text-align: left }
.thesis { color: #8a5a00; font-style: italic } img { max-width: 100% }
.paths { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 10px }
figure { margin: 0; font-size: 13px } svg { background: #fafafa; outline: 1px solid #bbb; display: block }
polyline { fill: none; stroke-width: 2.5; opacity: .55 } text { font-size: 24px; text-anchor: middle }
.target { fill: none; stroke: #222; stroke-width: 2; stroke-dasharray: 6 4 }
</style>
<h1>Driving by a late picture</h1>
"""
_GLOSSARY = """<p>The experiments of chapter 5 of Charkoftakis, <cite>Kalman Filters and their application in
motion detection and tracking</cite> (University of West Attica, 2020). Its figures, from a real vehicle,
stand <span class="thesis">in italics</span> under ours. Failed runs count in all of our figures.</p>
<dl><dt>Final, Trip<dd>The mean true distance from the target at the end, and the mean time to get there.
<dt>Filter acted<dd>The commands of a run that the safety filter shortened or refused.
<dt>Miss<dd>The mean of each run's closest approach before it first stops for the target or turns back.
<dt>d_min<dd>The distance from the target to the centroid of those closest points, in which misses to either
side cancel. S_dmin and T_dmin are the path and the time to them. F over F-crit means a bias (5 % level).
<dt>RMS<dd>The error of the present position: the agent's own, and the thesis's filter's in the same runs.
<dt>predictive<dd>It has an earlier run's calibration, predictive-aimed its heading too, and predictive-first
neither. wait, naive and kalman are the thesis's. Your own have that calibration.
<dt>Paths<dd>Up to ten runs to each target. Dots are the closest points, and rings 30 px. Red runs failed.
</dl>
"""


def html_report(runs: Sequence[Run], origin: str) -> str:
    """`origin` says in plain text where the runs came from."""
    parts = [_HEAD, f"<p>{escape(origin)}</p>", _GLOSSARY]
    for setup, its_runs in grouped(runs, lambda run: run.condition.setup).items():
        parts += [f"<h2>{escape(_TITLES[setup])}</h2>", *_section(its_runs)]
    return "\n".join([*parts, "</html>\n"])


def _section(runs: Sequence[Run]) -> Iterator[str]:
    cells = cell_rows(runs)
    shown = columns.summary(summary := summary_rows(runs))
    yield _table(shown, (_plain(shown, row) for row in summary))
    if len({run.condition.delay_ms for run in runs}) > 1:
        drawing = "data:image/svg+xml;base64," + base64.b64encode(comparison(cells)).decode()
        yield f'<h3>By delay</h3><img alt="The figures below, plotted by delay" src="{drawing}">'
    yield '<h3>Paths</h3><div class="paths">'
    conditions = grouped(runs, lambda run: run.condition)
    for condition, its_runs in conditions.items():
        caption = escape(f"{condition.agent}, {condition.delay_ms} ms")
        yield f"<figure>{trajectories(its_runs)}<figcaption>{caption}</figcaption></figure>"
    yield "</div><h3>The thesis's tables</h3>"
    rows = (_plain(columns.CELL, row) + _with_published(row) for row in cells)
    yield _table(columns.CELL + columns.PUBLISHED, rows)
    yield from (
        f'<p class="thesis">† {escape(row["thesis_typo"])}</p>' for row in cells if row["thesis_typo"]
    )
    yield from _failures([run for run in runs if run.failure])


def _failures(failed: Sequence[Run]) -> Iterator[str]:
    if failed:
        yield f"<details><summary>Failed runs: {len(failed)}. runs.csv has them all.</summary><ul>"
        for run in failed[:_MOST_FAILURES_LISTED]:
            where = f"{run.condition.agent}, {run.condition.delay_ms} ms, {run.target_name}, {run.source}"
            yield f"<li>{escape(where)}: {escape(run.failure)}"
        yield "</ul></details>"


def _table(heads: Sequence[Column], rows: Iterable[str]) -> str:
    head = "".join(f"<th>{escape(column.heading)}" for column in heads)
    return f'<div class="wide"><table><tr>{head}' + "".join(f"\n<tr>{row}" for row in rows) + "</table></div>"


def _plain(heads: Sequence[Column], row: Row) -> str:
    return "".join(f"<td>{escape(column.text(row))}" for column in heads)


def _with_published(row: Row) -> str:
    _, typo = published(Condition(row["setup"], row["agent"], row["delay_ms"]), row["target"])
    html = ""
    for column in columns.PUBLISHED:
        html += f"<td>{escape(column.text(row))}"
        if printed := column.text(row, "thesis_"):
            mark = "† " if typo and typo.column in column.keys else ""
            html += f'<div class="thesis">{mark}{escape(printed)}</div>'
    return html
