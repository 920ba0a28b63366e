"""Pages that print at true size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hal.files.atomic_file import replacing
from hal.files.new_file import check_new

PAGE_MM = (210, 279)
"""As wide as A4 and as tall as Letter, so that it fits both unscaled."""

_MM_PER_INCH = 25.4


@contextmanager
def printed_page(path: Path, width_mm: float, height_mm: float) -> Iterator[Axes]:
    """To draw on, in millimetres from its top left corner."""
    check_new(path, ".pdf", ".svg", ".png")
    figure = Figure(figsize=(width_mm / _MM_PER_INCH, height_mm / _MM_PER_INCH))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, width_mm), ylim=(height_mm, 0))
    page.set_axis_off()
    yield page
    with replacing(path) as staged:
        figure.savefig(staged, dpi=300)
