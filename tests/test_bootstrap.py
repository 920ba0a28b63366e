import os
import signal
import subprocess
import sys

import pytest

import bootstrap


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """What pip has been asked for, in a checkout where it fails if there is a file named `offline`."""
    asked = []

    def run(command, **_):
        if "venv" in command:
            bootstrap.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            bootstrap.PYTHON.touch()
            return subprocess.CompletedProcess(command, 0)
        asked.append(command[-1])
        return subprocess.CompletedProcess(command, int((tmp_path / "offline").exists()))

    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(bootstrap, "CHECKOUT", tmp_path)
    monkeypatch.setattr(bootstrap, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(bootstrap, "PYTHON", tmp_path / ".venv/bin/python")
    monkeypatch.setattr(subprocess, "run", run)
    return asked


def test_it_installs_again_only_for_another_job_or_a_changed_project(installs, tmp_path):
    for job in "demo", "demo", "test", "demo", "test":
        bootstrap.install(job)
    assert installs == [".", ".[test]"]
    (tmp_path / "pyproject.toml").write_text("second")
    bootstrap.install("demo")
    assert installs == [".", ".[test]", "."]


def test_a_failed_installation_is_tried_again(installs, tmp_path):
    (tmp_path / "offline").touch()
    with pytest.raises(SystemExit, match="installation failed"):
        bootstrap.install("demo")
    (tmp_path / "offline").unlink()
    bootstrap.install("demo")
    assert installs == [".", "."]


def test_the_data_folder_reaches_pytest_as_one_absolute_word(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = bootstrap.pytest_arguments(["-k", "tag", "--real-data", "my data", "-x"])
    assert arguments[-4:] == [f"--real-data={tmp_path.resolve() / 'my data'}", "-k", "tag", "-x"]


def test_it_explains_itself_with_the_standard_library_alone():
    done = subprocess.run([sys.executable, "-IS", bootstrap.__file__], capture_output=True, text=True)
    assert done.returncode == 2
    assert "bootstrap.py demo" in done.stderr


def test_on_windows_ctrl_c_leaves_the_program_time_to_stop_the_vehicle(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\ntry: print(flush=True); time.sleep(60)\n"
        "except KeyboardInterrupt: time.sleep(0.6); print('stopped'); raise SystemExit(130)"
    )
    program = (
        f"import os, runpy, sys; become = runpy.run_path({bootstrap.__file__!r})['become']\n"
        "become.__globals__['PYTHON'] = sys.executable; os.name = 'nt'; become('slow', [])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as console:
        console.stdout.readline()
        os.killpg(console.pid, signal.SIGINT)
        assert (console.stdout.read(), console.wait()) == (b"stopped\n", 130)
