"""The `devices` command."""


def devices() -> None:
    """List cameras, BLE vehicles, serial ports and inference devices, with the option that chooses each."""
    from rc_async.checks.inventory import take_inventory
    from rc_async.process.signals import run_until_signal

    for heading, entries in run_until_signal(take_inventory()).items():
        print(heading)
        for option, description in entries or [("", "none")]:
            print(f"  {option:<36} {description}".rstrip() if option else f"  {description}")
