"""Driving a route from the command line."""

import sys
from pathlib import Path

from hal.errors import InputError
from hal.files.new_file import check_new, default_output
from rc_async.assembly.run import open_run
from rc_async.config.run import Config
from rc_async.events import EventStream
from rc_async.paths.loading import PathFile, read_path
from rc_async.terminal.route import drive_route
from rc_async.terminal.running import ProgressLog, run_program
from rc_async.terminal.summary import RunSummary
from rc_async.terminal.tolerance import ToleranceCheck


def drive_and_report(config: Config, picture: Path | None) -> int:
    if picture:
        check_new(picture, ".png")
    path = read_path(config.path) if config.path else None
    events, tolerance = EventStream(), ToleranceCheck()
    summary = RunSummary(tolerance)
    events.listen(ProgressLog(tolerance))
    events.listen(summary)
    if config.hw == "sim":
        picture = picture or default_output("path", ".png")
    try:
        run_program(config, _drive(config, path, events, tolerance))
    finally:
        if summary.has_moved or summary.has_arrived:
            print(summary.text())
            if (controller := tolerance.controller) and (config.own_agent or config.estimator):
                print(f"Commands that the safety filter shortened or refused: {controller.interventions}")
        if summary.has_moved and picture:
            _save(summary, picture)
    return 0


async def _drive(
    config: Config, path: PathFile | None, events: EventStream, tolerance: ToleranceCheck
) -> None:
    async with open_run(config, events=events) as run:
        tolerance.controller = run.controller
        await drive_route(run.controller, run.demo, path)


def _save(summary: RunSummary, picture: Path) -> None:
    """The vehicle has done its part, so a picture that cannot be saved does not fail the run."""
    try:
        check_new(picture, ".png")
        summary.save_picture(picture)
        print(f"The path is drawn in {picture}")
    except (InputError, OSError) as error:
        print(f"The picture was not saved: {error}", file=sys.stderr)
