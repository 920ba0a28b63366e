"""The default command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hal.errors import InputError
from rc_async.cli.options import Flag, RunOptions, parse_route


def drive(
    *,
    target: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    path: Path | None = None,
    speed: float | None = None,
    agent: str | None = None,
    estimator: str | None = None,
    options: RunOptions | None = None,
    policy: Path | None = None,
    picture: Path | None = None,
    record: Path | None = None,
    record_frames: Flag = False,
    ui: str | None = None,
    no_ui: Flag = False,
    stay: Flag = False,
) -> int:
    """Drive a cheap robot from a cheap camera, however late the picture arrives.

    Parameters
    ----------
    target
        X,Y in the camera's pixels, or such as 0.5m,0.3m on a calibrated floor. Repeat it for a route.
        X,Y,HEADING also parks facing that way, in degrees clockwise from +x.
        With no target or path, the simulator drives a demo.
    path
        A path to follow without stopping: a CSV file of x,y pixels, or an SVG drawing to fit into the field.
    speed
        The most that a timed vehicle may drive at, in pixels a second.
    agent
        predictive (the default), the thesis's wait, naive or kalman, or your own controller as FILE.py:NAME.
    estimator
        Your own estimator, as FILE.py:NAME.
    policy
        A DQN other than the shipped one.
    picture
        A new .png file for a picture of the path. A simulated run saves one under runs/ by default.
    record
        Where the MCAP recording goes. Default: the user's data folder, within a budget.
    record_frames
        Record the camera's pictures too.
    ui
        HOST:PORT of the live page. Default: loopback. Any other address gets a token.
    no_ui
        Serve no live page.
    stay
        Keep running after the route, for the live page. The demo route repeats.
    """
    if ui is not None and no_ui:
        raise InputError("--ui and --no-ui contradict each other. Give one of them.")
    page = {"address": ui, "enabled": False if no_ui else ui is not None or None, "stay": stay or None}
    recording = {
        "file": record,
        "frames": record_frames or None,
        "enabled": bool(record or record_frames) or None,
    }
    config = (options or RunOptions()).load(
        **parse_route(target),
        path=path,
        speed_px_s=speed,
        agent=agent,
        estimator=estimator,
        policy=policy,
        ui=page,
        recording=recording,
    )

    from rc_async.terminal.drive import drive_and_report

    return drive_and_report(config, picture)
