"""The `replay` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hal.errors import InputError
from hal.files.new_file import check_new
from rc_async.config.choices import AgentName

_LONGEST_DELAY_MS = 20_000


def replay(
    files: Annotated[list[Path], Parameter(name="FILE")],
    /,
    *,
    agent: AgentName | None = None,
    delay: float | None = None,
    out: Path | None = None,
    video: Path | None = None,
) -> None:
    """Run a recording through an estimator again, and score it against what the camera saw later.

    Parameters
    ----------
    files
        An MCAP recording, or the parts of a long one.
    agent
        Whose estimator. Default: the recorded one.
    delay
        The true milliseconds from scene to estimator, for scoring. Default: what the run measured.
    out
        The folder for the report. Default: a new one under runs/.
    video
        A new .mp4 file, in which the run is drawn as it was recorded.
    """
    if delay is not None and not 0 <= delay <= _LONGEST_DELAY_MS:
        raise InputError(f"--delay {delay:g}: give 0 to {_LONGEST_DELAY_MS} ms")
    if video:
        check_new(video, ".mp4")

    from rc_async.recording.report import write_report

    print(write_report(files, out, agent, delay and delay / 1000))
    if video:
        from rc_async.recording.video import write_video

        print(f"Drawing {video}", flush=True)
        print(f"The video is {write_video(files, video):.1f} s long.")
