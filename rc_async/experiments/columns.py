"""The tables as people read them, in the terminal and in the report."""

from collections.abc import Sequence
from string import Formatter
from typing import NamedTuple

from rc_async.experiments.tables import Row


class Column(NamedTuple):
    heading: str
    template: str
    """A format string over a row's keys."""

    @property
    def keys(self) -> list[str]:
        return [key for _, key, _, _ in Formatter().parse(self.template) if key]

    def text(self, row: Row, prefix: str = "") -> str:
        """Empty if the row has none of its figures."""
        parts = [
            (literal, row.get(prefix + key), spec or "")
            for literal, key, spec, _ in Formatter().parse(self.template)
            if key
        ]
        if all(value is None for _, value, _ in parts):
            return ""
        return "".join(
            literal + ("–" if value is None else format(value, spec)) for literal, value, spec in parts
        )


AGENT, DELAY, RUNS = Column("Agent", "{agent}"), Column("Delay ms", "{delay_ms}"), Column("Runs", "{runs}")
MISS, FAILED = Column("Miss px", "{miss_px:.1f}"), Column("Failed", "{failures}")
FINAL, TRIP = Column("Final px", "{final_px:.1f}"), Column("Trip s", "{duration_s:.1f}")

_SUMMARY = (
    AGENT,
    DELAY,
    RUNS,
    FINAL,
    TRIP,
    Column("Path RMS px", "{cross_track_rms_px:.1f}"),
    Column("Path px/s", "{mean_speed_px_s:.0f}"),
    Column("Filter acted", "{interventions:.1f}"),
    MISS,
    Column("% in 30 px", "{within_30_px_percent:.0f}"),
    Column("Time to P1/P2/P3 s", "{time_to_p1_s:.1f}/{time_to_p2_s:.1f}/{time_to_p3_s:.1f}"),
    Column("Longest s", "{longest_s:.1f}"),
    FAILED,
    Column("Left field", "{left_field}"),
    Column("RMS px own/thesis", "{own_filter_rms_px:.1f}/{thesis_filter_rms_px:.1f}"),
    Column("Delay error ms mean/worst", "{delay_error_ms:.0f}/{worst_delay_error_ms:.0f}"),
)

CELL = (AGENT, DELAY, Column("Target", "{target}"), RUNS, FINAL, TRIP, MISS, FAILED)

PUBLISHED = (
    Column("Centroid", "{centroid_x:.0f}, {centroid_y:.0f}"),
    Column("d_min px / sd", "{d_min_px:.0f} / {d_min_sd_px:.1f}"),
    Column("T² / F / F-crit", "{t_squared:.1f} / {f:.1f} / {f_critical:.1f}"),
    Column("S_dmin px / sd", "{s_dmin_px:.0f} / {s_dmin_sd_px:.0f}"),
    Column("T_dmin ms / sd", "{t_dmin_ms:.0f} / {t_dmin_sd_ms:.0f}"),
)
"""The thesis has these too, under the same keys with `thesis_` before them."""


def summary(rows: Sequence[Row]) -> list[Column]:
    """Those that some row has a figure for."""
    return [column for column in _SUMMARY if any(map(column.text, rows))]
