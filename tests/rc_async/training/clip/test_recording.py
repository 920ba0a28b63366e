import asyncio

import pytest

from hal.errors import DeviceError, InputError
from hal.video.clip_writer import FPS
from hal.video.footage import open_video
from rc_async.training.clip.recording import record_clip
from sims.fakes import FakeCamera
from tests.support.virtual import in_virtual_time


@pytest.mark.parametrize(("name", "fps"), [("clip.mp4", 30), ("día 1.AVI", 4), ("a.mkv", 15), ("a.mov", 15)])
@in_virtual_time
async def test_the_clip_lasts_as_long_as_asked(tmp_path, name, fps):
    await record_clip(FakeCamera(fps), tmp_path / name, 1)
    assert [image.shape for image in open_video(tmp_path / name).frames] == [(480, 640, 3)] * FPS


@pytest.mark.parametrize(("fault", "value"), [("hung", True), ("plugged_in", False), ("size", (600, 440))])
@in_virtual_time
async def test_a_camera_that_fails_leaves_no_file(tmp_path, fault, value):
    camera = FakeCamera()
    asyncio.get_running_loop().call_later(0.5, setattr, camera, fault, value)
    with pytest.raises(DeviceError):
        await record_clip(camera, tmp_path / "clip.mp4", 1)
    assert not list(tmp_path.iterdir())


@in_virtual_time
async def test_an_earlier_clip_is_kept(tmp_path):
    (tmp_path / "clip.mp4").write_bytes(b"earlier")
    with pytest.raises(InputError, match="it exists"):
        await record_clip(FakeCamera(), tmp_path / "clip.mp4", 1)
    assert (tmp_path / "clip.mp4").read_bytes() == b"earlier"
