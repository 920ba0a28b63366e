"""A recording as a flat table."""

import math
import warnings
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from hal.contracts.vehicle import Drive, Halt, Step
from rc_async.events import Estimated, Event, Seen
from rc_async.recording.reader import StoredFrame, read_run
from rc_async.recording.run_state import RunState

_NAMES = (
    *("time_s", "seen_x", "seen_y", "seen_heading_deg", "score"),
    *("x", "y", "heading_deg", "sigma_px", "delay_ms"),
    *("trip", "target_x", "target_y", "arrived", "status", "command", "left", "right"),
)
Cell = float | str


def read_columns(path: str | PathLike[str], *more_parts: str | PathLike[str]) -> dict[str, list[Cell]]:
    """One row for each sighting, as `pandas.DataFrame` takes it. A number that is not known is NaN.

    Raises `InputError`. A damaged recording gives a warning, and the rows before the damage.
    """
    columns: dict[str, list[Cell]] = {name: [] for name in _NAMES}
    notes: list[str] = []
    started_at = None
    for seen, state in _at_each_sighting(
        read_run([Path(part) for part in (path, *more_parts)], notes.append)
    ):
        started_at = seen.at if started_at is None else started_at
        for column, cell in zip(columns.values(), (seen.at - started_at, *_cells(seen, state)), strict=True):
            column.append(math.nan if cell is None else cell)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return columns


def estimate_cells(estimate: Estimated | None) -> tuple[float | None, ...]:
    """x, y, heading_deg, sigma_px and delay_ms."""
    if not estimate:
        return (None,) * 5
    xx, _, yy = estimate.spread
    heading_deg = estimate.heading_rad and math.degrees(estimate.heading_rad)
    delay_ms = estimate.delay_s and 1000 * estimate.delay_s
    return estimate.x, estimate.y, heading_deg, math.sqrt(abs(xx + yy)), delay_ms


def _at_each_sighting(events: Iterable[Event | StoredFrame]) -> Iterator[tuple[Seen, RunState]]:
    """With its estimate, which is the next event if there is one."""
    state, seen = RunState(), None
    for event in events:
        if isinstance(event, StoredFrame):
            continue
        if seen and not isinstance(event, Estimated):
            yield seen, state
            seen = None
        state(event)
        seen = event if isinstance(event, Seen) else seen
    if seen:
        yield seen, state


def _cells(seen: Seen, state: RunState) -> tuple[Cell | None, ...]:
    sighting = seen.sighting
    command: tuple[str, int | None, int | None]
    match state.command:
        case Drive(left, right):
            command = ("M", left, right)
        case Step(kind):
            command = (kind, None, None)
        case Halt(lock):
            command = ("S" if lock else "E", None, None)
        case _:
            command = ("", None, None)
    return (
        *(
            sighting.x,
            sighting.y,
            sighting.heading_rad and math.degrees(sighting.heading_rad),
            sighting.score,
        ),
        *estimate_cells(state.estimate),
        state.trip_count,
        *(state.trip.target if state.trip else (None, None)),
        state.arrival is not None,
        state.doing,
        *command,
    )
