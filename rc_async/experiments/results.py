"""An experiment's results, as files and in the terminal."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from rich.console import Console
from rich.table import Table

from hal.files.atomic_file import replacing
from rc_async.experiments import columns
from rc_async.experiments.grid import AgentVariant
from rc_async.experiments.judging import Run
from rc_async.experiments.report import html_report
from rc_async.experiments.tables import Row, cell_rows, grouped, run_rows, summary_rows

CSV_VERSION = 1
REPORT = "report.html"
_TABLES = {"summary.csv": summary_rows, "cells.csv": cell_rows, "runs.csv": run_rows}
FILES = (*_TABLES, REPORT)
_FORMULA_STARTS = tuple("=+-@\t\r")
_TABLE_WIDTH = 400


def in_order(runs: Sequence[Run]) -> list[Run]:
    def place(run: Run) -> tuple[str, int, str, int, str]:
        setup, agent, delay_ms = run.condition
        known = get_args(AgentVariant)
        return setup, known.index(agent) if agent in known else len(known), agent, delay_ms, run.target_name

    return sorted(runs, key=place)


def write_results(folder: Path, runs: Sequence[Run], origin: str) -> None:
    for name, rows_of in _TABLES.items():
        _write_csv(folder / name, rows_of(runs))
    with replacing(folder / REPORT) as staged:
        staged.write_text(html_report(runs, origin), encoding="utf-8", errors="replace")


def print_summary(runs: Sequence[Run]) -> None:
    """A narrow terminal wraps the lines, which is better than losing digits."""
    console = Console(markup=False, highlight=False, width=_TABLE_WIDTH)
    for setup, rows in grouped(summary_rows(runs), lambda row: row["setup"]).items():
        table = Table(title=setup, title_justify="left", box=None, pad_edge=False)
        shown = columns.summary(rows)
        for column in shown:
            width = max(map(len, [*column.heading.split(), *(column.text(row) for row in rows)]))
            table.add_column(
                column.heading, justify="left" if column is columns.AGENT else "right", width=width
            )
        for row in rows:
            table.add_row(*(column.text(row) for column in shown))
        console.print(table, "")


def _write_csv(path: Path, rows: Sequence[Row]) -> None:
    with replacing(path) as staged, staged.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow([*rows[0], "version"])
        table.writerows([*map(_field, row.values()), CSV_VERSION] for row in rows)


def _field(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}"
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
