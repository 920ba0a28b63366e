import asyncio
import os
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

# MuJoCo picks its OpenGL as it is imported, and a test of wheel physics may do so before one of 3-D scenes.
if sys.platform == "linux" and find_library("OSMesa"):
    os.environ.setdefault("MUJOCO_GL", "osmesa")


def pytest_addoption(parser):
    parser.addoption("--real-data", type=Path, help="the folder of real photos, clips and models")


@pytest.fixture(scope="session")
def real_data(request):
    folder = request.config.getoption("--real-data")
    if folder is None:
        pytest.skip("needs --real-data FOLDER")
    return folder.resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads the user's calibrations or adds to their recordings."""
    for kind in "CACHE", "CONFIG", "DATA", "STATE":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind.lower())))


def _source_of(task):
    return "".join(frame.f_code.co_filename for frame in task.get_stack(limit=1))


@pytest.fixture(autouse=True)
def no_leaked_tasks(monkeypatch):
    """Async tests, `asyncio.run` and virtual time all end by closing a runner, which cancels the rest."""
    leaked, close = [], asyncio.Runner.close

    def note_and_close(runner):
        for task in asyncio.all_tasks(runner.get_loop()):
            # The stand-in radio starts tasks of its own, such as advertising again after a disconnection.
            if not task.cancelling() and "bumble" not in Path(_source_of(task)).parts:
                leaked.append(repr(task))
        close(runner)

    monkeypatch.setattr(asyncio.Runner, "close", note_and_close)
    yield
    assert not leaked, "The test left tasks running"


@pytest.fixture(scope="session")
def policy():
    from rc_async.assembly.run import make_policy
    from rc_async.config.run import Config

    return make_policy(Config())
