"""One episode for the terminal, with real cameras or the simulated one."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from hal.cameras.fixed import FixedCameras
from hal.cameras.open import open_camera
from hal.concurrency.offload import ThreadOffload
from hal.contracts.viewpoint import View, ViewpointCamera
from hal.contracts.vision import BoxDetector, Camera
from hal.errors import InputError
from rc_async.training.boxes.pictures import write_sheet
from rc_async.viewpoint.episode import Look, look_around
from rc_async.viewpoint.selector import Selector
from rc_async.viewpoint.strip import tile
from sims.scenes3d.camera import SimulatedViewpointCamera
from sims.scenes3d.dataset import yard

_POOR_VIEW = View(90, 30, 50)


def choose_camera(specs: Sequence[str], scene: int, start: str | None) -> tuple[ViewpointCamera, View]:
    """Real cameras, each as PLACE=SOURCE, or with none a test scene's. Also where to begin."""
    camera = _fixed_cameras(specs) if specs else SimulatedViewpointCamera(yard(0, "test", scene))
    usual = next(iter(camera.views)) if specs else _POOR_VIEW
    first = usual if start is None else View.parse(start)
    if first not in camera.views:
        raise InputError(
            f"--start {first}: no camera is there. They are at {', '.join(map(str, camera.views))}"
        )
    return camera, first


def _fixed_cameras(specs: Sequence[str]) -> ViewpointCamera:
    cameras: dict[View, Camera] = {}
    for number, spec in enumerate(specs, start=1):
        place, _, source = spec.partition("=")
        # Without a place, what stands before an = may be part of a password, so it is not repeated.
        if ":" in place or "@" in place or not source.strip():
            raise InputError(f"--camera number {number} should be PLACE=SOURCE, such as 45,60,30=0")
        if (view := View.parse(place)) in cameras:
            raise InputError(f"--camera: two cameras are at {view}")
        cameras[view] = open_camera(source)
    return FixedCameras(cameras)


async def narrate(
    camera: ViewpointCamera, start: View, selector: Selector, detector: BoxDetector
) -> list[Look]:
    looks: list[Look] = []
    async with camera, ThreadOffload() as offload:
        async for look in look_around(camera, start, selector, detector, offload):
            counts = Counter(detector.class_names[box.label] for box in look.found)
            seen = ", ".join(f"{name} ×{count}" for name, count in sorted(counts.items())) or "nothing"
            print(f"{len(looks)}  {look.view}  {_action_name(look):<10}  sees {seen}", flush=True)
            looks.append(look)
    return looks


def write_episode(path: Path, looks: Sequence[Look]) -> None:
    captions = [
        f"step {step}: {len(look.found)} found, {_action_name(look)}" for step, look in enumerate(looks)
    ]
    tiles = [
        tile(look.image, look.view, look.found, text) for look, text in zip(looks, captions, strict=True)
    ]
    write_sheet(path, tiles, columns=len(tiles))


def _action_name(look: Look) -> str:
    return look.action.name.lower().replace("_", " ")
