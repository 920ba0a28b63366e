"""The `serve-sightings` command."""

from pathlib import Path


def serve_sightings(
    *,
    bind: str = "tcp://127.0.0.1:5555",
    camera: str | None = None,
    tag_id: int | None = None,
    model: Path | None = None,
    class_name: str | None = None,
    config: Path | None = None,
) -> None:
    """Run the camera and detector alone, and publish sightings over ZeroMQ for --positions.

    Parameters
    ----------
    bind
        Where to publish. With tcp://*:5555, anyone on the network can subscribe.
    camera
        An index, a device path, an http or rtsp URL, or csi. By default, the first camera.
    tag_id
        Another tag than 0.
    model
        A detector other than the shipped one.
    class_name
        Which of that model's classes is the vehicle.
    config
        A TOML file. Options override it.
    """
    from hal.concurrency.offload import ThreadOffload
    from hal.sightings.zeromq import SightingPublisher
    from rc_async.assembly.real import make_sightings
    from rc_async.config.loading import load_config
    from rc_async.process.signals import run_until_signal

    devices = load_config(
        config, camera=camera, positions="", tag_id=tag_id, model=model, class_name=class_name
    )

    async def serve() -> None:
        with SightingPublisher(bind) as publisher:
            async with ThreadOffload() as offload, make_sightings(devices, offload) as source:
                print(f"Publishing sightings at {publisher.url}. Ctrl-C ends it.", flush=True)
                await publisher.relay(source)

    run_until_signal(serve())
