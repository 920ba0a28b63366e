"""The `doctor` command."""

from dataclasses import replace

from rc_async.cli.options import RunOptions


def doctor(*, options: RunOptions | None = None) -> int:
    """Check each link of the chain, without moving the vehicle. Give it the options that you drive with."""
    from rc_async.checks.chain import check_chain
    from rc_async.process.signals import run_until_signal

    config = replace(options or RunOptions(), hw="real").load()
    findings = run_until_signal(check_chain(config))
    print(*findings, sep="\n")
    return int(any(finding.verdict == "FAIL" for finding in findings))
