"""What `learn` leaves in a model folder besides the model."""

from pathlib import Path

from hal.files.output_folder import check_output_folder
from hal.graphs.folder_writer import check_free

CURVES = "loss.png"
REPORT = "report.json"
SHEET = "contact-sheet.png"


def check_output_free(out: Path) -> None:
    """Before the training. A contact sheet alone is what an interrupted run leaves, and is replaced."""
    check_free(out)
    check_output_folder(out, CURVES, REPORT)
