"""The `replay` command's work: from recordings to a report with plots and a CSV."""

import html
import itertools
import time
from collections.abc import Sequence
from pathlib import Path

from hal.errors import InputError
from hal.files.atomic_file import replacing
from hal.files.new_file import default_output
from hal.files.output_folder import check_output_folder
from rc_async.config.choices import AgentName
from rc_async.recording.columns import estimate_cells
from rc_async.recording.plots import save_plots
from rc_async.recording.reader import StoredFrame, read_run
from rc_async.recording.replay import Moment, replay_events
from rc_async.recording.tally import Tally

_PAGE, _PLOTS, _TABLE = "report.html", "plots.png", "estimates.csv"
_HEADER = (
    "time_s,moving,seen_x,seen_y,x,y,heading_deg,sigma_px,delay_ms,"
    "recorded_x,recorded_y,later_x,later_y,error_px,sighting_error_px\n"
)
_UNSCORED = "Nothing was scored, since the delay was never measured. Give it with --delay."
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:75rem;margin:2rem auto;padding:0 1rem}img{width:100%}"
    "td{padding:.2rem 1rem;text-align:right}td:first-child{padding-left:0;text-align:left}"
    "tr:first-child{font-weight:600}table{margin-bottom:1.5rem}"
)


def write_report(
    files: Sequence[Path], out: Path | None, agent: AgentName | None, delay_s: float | None
) -> str:
    """Gives the summary for the terminal."""
    folder = out or default_output(f"replay-{files[0].stem}")
    check_output_folder(folder, _PAGE, _PLOTS, _TABLE)
    notes: list[str] = []
    events = (event for event in read_run(files, notes.append) if not isinstance(event, StoredFrame))
    moments = replay_events(events, agent, delay_s)
    if not (first := next(moments, None)):
        raise InputError(
            "\n".join([f"{files[0]}: it holds no sighting, so there is nothing to replay", *notes])
        )
    tally, began_at = Tally(first), time.process_time()
    with replacing(folder / _TABLE) as staged, staged.open("w", encoding="utf-8") as table:
        table.write(_HEADER)
        for moment in itertools.chain([first], moments):
            tally.add(moment)
            table.write(_row(moment, first.at))
    speed = tally.duration_s / max(time.process_time() - began_at, 1e-3)
    with replacing(folder / _PLOTS) as staged:
        save_plots(tally, staged)
    rows = tally.table()
    lines = [*tally.headlines(), *notes, *([] if rows else [_UNSCORED])]
    with replacing(folder / _PAGE) as staged:
        staged.write_text(_page(files[0].name, lines, rows), encoding="utf-8", errors="replace")
    columns = [f"{name:<26}" + "".join(f"{cell:>9}" for cell in cells) for name, *cells in rows]
    ending = f"Replayed at {speed:,.0f}× real time. See {folder / _PAGE}, {_PLOTS} and {_TABLE}"
    return "\n".join([*lines, *columns, ending])


def _row(moment: Moment, started_at: float) -> str:
    recorded = moment.recorded
    cells = (
        *moment.seen,
        *estimate_cells(moment.estimate),
        *((recorded.x, recorded.y) if recorded else (None, None)),
        *(moment.later or (None, None)),
        moment.error_px,
        moment.sighting_error_px,
    )
    numbers = ",".join(["" if cell is None else f"{cell:.3f}" for cell in cells])
    return f"{moment.at - started_at:.3f},{moment.is_moving:d},{numbers}\n"


def _page(name: str, lines: list[str], rows: list[tuple[str, ...]]) -> str:
    title = html.escape(f"Replay of {name}")
    paragraphs = "".join(f"<p>{html.escape(line)}</p>\n" for line in lines)
    cells = "".join(f"<tr><td>{'<td>'.join(row)}\n" for row in rows)
    return (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f"<style>{_STYLE}</style>\n<h1>{title}</h1>\n{paragraphs}<table>\n{cells}</table>\n"
        f'<img src="{_PLOTS}" alt="The path, the error and the delay">\n'
        "<p>An error is the distance from where the camera, one delay later, showed the vehicle to have been."
        f' Every estimate is in <a href="{_TABLE}">{_TABLE}</a>.</p>\n'
    )
