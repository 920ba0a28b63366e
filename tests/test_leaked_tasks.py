import shutil
import subprocess
import sys
from pathlib import Path

LEAKY = """
import asyncio
from sims.virtual_time import run_in_virtual_time

async def test_real_time():
    asyncio.create_task(asyncio.sleep(100))

def test_virtual_time():
    run_in_virtual_time(test_real_time())

async def test_tidy():
    await asyncio.create_task(asyncio.sleep(0))
"""


def test_a_test_that_leaves_a_task_running_fails(tmp_path):
    tests = Path(__file__).parent
    shutil.copy(tests / "conftest.py", tmp_path)
    (tmp_path / "test_leaky.py").write_text(LEAKY)
    options = ["-q", "--asyncio-mode=auto", "-o", f"pythonpath={tests.parent}"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert "ERROR test_leaky.py::test_real_time" in done.stdout
    assert "ERROR test_leaky.py::test_virtual_time" in done.stdout
    assert "3 passed, 2 errors" in done.stdout
