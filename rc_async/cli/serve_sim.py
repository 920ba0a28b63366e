"""The `serve-sim` command."""

from pathlib import Path

from hal.errors import InputError
from rc_async.config.choices import SimVehicle


def serve_sim(
    *,
    sim_vehicle: SimVehicle | None = None,
    seed: int | None = None,
    delay: float | None = None,
    truth: Path | None = None,
    config: Path | None = None,
) -> None:
    """Serve the simulated world on this machine as an MJPEG stream, ZeroMQ sightings and a serial port.

    Parameters
    ----------
    sim_vehicle
        The simulated vehicle. Default: thesis.
    seed
        Picks the floor and the noise.
    delay
        From scene to picture, in milliseconds. By default, 260.
    truth
        A new CSV file for the vehicle's true path.
    config
        A TOML file, whose sim section describes the world. Options override it.
    """
    import asyncio
    import contextlib

    from rc_async.assembly.simulated import make_world
    from rc_async.config.loading import load_config, read_checked
    from rc_async.config.run import Config
    from rc_async.process.signals import run_until_signal
    from sims.serve.world import Addresses, serve_world, write_truth

    # As the cameras that it stands in for do, it stamps its frames, unless the file says otherwise.
    in_file = read_checked(Config, config).sim.model_fields_set if config else set()
    stamped = None if "stamped" in in_file else True
    settings = load_config(
        config, sim={"vehicle": sim_vehicle, "seed": seed, "delay_ms": delay, "stamped": stamped}
    )
    world = make_world(settings.sim)

    def announce(addresses: Addresses) -> None:
        print("Serving until Ctrl-C. In another terminal, run either of:")
        for source in f"--camera {addresses.camera}", f"--positions {addresses.positions}":
            print(f"  rc-async --hw real {source} --vehicle {addresses.vehicle} --target 480,100", flush=True)

    with contextlib.ExitStack() as stack:
        jobs = []
        if truth:
            try:
                jobs.append(write_truth(world, stack.enter_context(truth.open("x", encoding="utf-8"))))
            except OSError as error:
                raise InputError(f"{truth}: {error.strerror}") from None

        async def serve() -> None:
            await asyncio.gather(serve_world(world, announce, settings.tag_id), *jobs)

        run_until_signal(serve())
