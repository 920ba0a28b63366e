"""The `track` command."""

import sys
from csv import writer
from pathlib import Path

from hal.errors import InputError
from rc_async.config.choices import DetectorName, RuntimeName

HEADER = "frame,x,y,score"


def track(
    footage: Path,
    /,
    *,
    csv: Path,
    model: Path | None = None,
    class_name: str | None = None,
    tag_id: int | None = None,
    detector: DetectorName = "cnn",
    runtime: RuntimeName | None = None,
    device: str | None = None,
) -> None:
    """Run a detector on a video or a folder of images, and write one row for each frame.

    Parameters
    ----------
    footage
        A video, or a folder of unrelated images, which are taken in name order. Their rows end with the name.
    csv
        The file to write. It replaces an earlier result of this command, and no other file.
    model
        A detector other than the shipped one.
    class_name
        The name or number of the model's class to follow. Without it, any class.
    tag_id
        Another tag than 0, which cv2.aruco then finds.
    detector
        What finds tag 0: the shipped network, or cv2.aruco.
    runtime
        What runs the network.
    device
        An OpenVINO device, such as GPU, NPU or MYRIAD.
    """
    from rich.console import Console
    from rich.progress import track as show_progress

    from hal.files.atomic_file import replacing
    from hal.video.footage import open_footage
    from rc_async.assembly.detector_choice import choose_detector

    _check_replaceable(csv)
    source = open_footage(footage)
    finder = choose_detector(
        model, tag_id=tag_id, detector=detector, class_name=class_name, runtime=runtime, device=device
    )
    frames = show_progress(
        source.frames, "Tracking", source.count, console=Console(stderr=True), transient=True
    )
    count = seen = 0
    with (
        replacing(csv) as unfinished,
        unfinished.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        rows = writer(file, lineterminator="\n")
        rows.writerow(HEADER.split(",") + ["file"] * bool(source.files))
        for image in frames:
            if not source.continuous:
                finder.forget()
            found = finder.detect(image)
            place = [f"{found.x:.3f}", f"{found.y:.3f}", f"{found.score:.4f}"] if found else ["", "", "0"]
            rows.writerow([count, *place, *map(_as_text, source.files[count : count + 1])])
            count, seen = count + 1, seen + (found is not None)
    print(f"Seen in {seen} of {count} frames. Wrote {csv}")


def _as_text(file: Path) -> str:
    """A spreadsheet would run `=1+1.png`. With ./ in front it is text, and still names the file."""
    return file.name if file.name[0].isalnum() or file.name[0] == "_" else f"./{file.name}"


def _check_replaceable(csv: Path) -> None:
    if not csv.exists():
        return
    if csv.is_file():
        with csv.open(encoding="utf-8-sig", errors="replace") as rows:
            if rows.readline(100) in ("", f"{HEADER}\n", f"{HEADER},file\n"):
                print(f"Replacing the earlier {csv}", file=sys.stderr)
                return
    raise InputError(f"{csv}: it exists, and is not a result of `track`. Remove it, or choose another name.")
