"""The `calibrate` command."""

from rc_async.cli.options import RunOptions


def calibrate(*, options: RunOptions | None = None) -> None:
    """Drive a figure of eight, show what was measured, and save it for the next start."""
    from rc_async.assembly.saved import save_calibration
    from rc_async.terminal.calibrate import describe, measure
    from rc_async.terminal.running import run_program

    config = (options or RunOptions()).load(agent="predictive", targets=())
    calibration, identity = run_program(config, measure(config))
    print(description := describe(calibration))
    print(f"Saved in {save_calibration(config, identity, calibration, description)}")
