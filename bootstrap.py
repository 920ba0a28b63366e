"""Install what a command needs into .venv, then run it. It needs only Python 3.11 or later.

python3 bootstrap.py demo [OPTIONS OF RC-ASYNC]
python3 bootstrap.py test [OPTIONS OF PYTEST]
"""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(job: str) -> None:
    """Do nothing if this pyproject.toml is already installed from this place."""
    stamp = VENV / f"installed-for-{job}"
    wanted = os.fsencode(CHECKOUT) + (CHECKOUT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. Later runs skip this.", file=sys.stderr)
    requirement = ".[test]" if job == "test" else "."
    # On an old system, an older wheel is better than hours of compiling.
    pip = [PYTHON, "-m", "pip", "install", "--prefer-binary", "--editable", requirement]
    for step in [sys.executable, "-m", "venv", VENV], pip:
        if subprocess.run(step, cwd=CHECKOUT, stdout=sys.stderr).returncode:
            sys.exit("The installation failed, for the reason above. Mend it, and run this again.")
    stamp.write_bytes(wanted)


def pytest_arguments(arguments: "list[str]") -> "list[str]":
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--real-data", type=Path)
    known, others = parser.parse_known_args(arguments)
    # Given as two words, pytest would take the folder for the project and miss our settings.
    real_data = [f"--real-data={known.real_data.resolve()}"] if known.real_data else []
    return ["-n", "auto", "--dist", "loadfile", "-ra", *real_data, *others]


def become(module: str, arguments: "list[str]") -> None:
    """Signals then reach the program itself, which stops the vehicle."""
    command = [str(PYTHON), "-m", module, *arguments]
    if os.name == "nt":
        # Ctrl-C reaches both processes, and `run` would kill the program before it had written the stop.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.run(command).returncode)
    os.execv(PYTHON, command)


def main(job: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (nothing has checked it yet)
        sys.exit(f"rc-async needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if job not in ("demo", "test"):
        print(__doc__, file=sys.stderr)
        sys.exit(0 if job in ("-h", "--help") else 2)
    install(job)
    if job == "demo":
        become("rc_async", list(arguments))
    else:
        options = pytest_arguments(list(arguments))
        os.chdir(CHECKOUT)
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # Each core has a worker of its own.
        become("pytest", options)


if __name__ == "__main__":
    main(*sys.argv[1:])
