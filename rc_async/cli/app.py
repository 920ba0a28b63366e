"""The list of commands, and how failures become exit statuses."""

import difflib
import io
import re
import shlex
import sys
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter

from hal.addresses.redact import redact, redact_address
from hal.errors import DeviceError, InputError
from rc_async.cli.drive import drive
from rc_async.errors import TripFailed

COMMANDS = {
    "calibrate": ("calibrate:calibrate", "Measure the vehicle and the delay, and save the figures."),
    "calibrate-floor": ("calibrate_floor:calibrate_floor", "Relate the picture to the floor."),
    "calibrate-lens": ("calibrate_lens:calibrate_lens", "Measure the lens from chessboard photos."),
    "devices": ("devices:devices", "List cameras, vehicles, serial ports and inference devices."),
    "doctor": ("doctor:doctor", "Check each link of the chain, without moving the vehicle."),
    "tag": ("tag:tag", "Write the page to print, with the tag at true size."),
    "track": ("track:track", "Run a detector on a video or a folder of images."),
    "learn": ("learn:learn", "Train a detector from a clip or from labelled photos."),
    "convert": ("convert:convert", "Turn a Darknet model into a model folder."),
    "serve-sim": ("serve_sim:serve_sim", "Serve the simulated world to another process."),
    "serve-sightings": ("serve_sightings:serve_sightings", "Run the camera and detector alone."),
    "train": ("train:train", "Train the DQN that steers."),
    "train-tag": ("train_tag:train_tag", "Train the tag detector."),
    "experiment": ("experiment:experiment", "Run the thesis's experiments."),
    "replay": ("replay:replay", "Run a recording through an estimator again."),
    "viewpoint": ("viewpoint:app", "Move the camera to where it sees best."),
}

EXTRA_BY_MODULE = {
    **dict.fromkeys(["gymnasium", "onnx", "pycocotools", "torch"], "train"),
    "mujoco": "physics",
    "stable_baselines3": "viewpoint",
}


def build_app() -> App:
    # Loading a Markdown renderer would take a third of the time that --help has.
    app = App(
        name="rc-async",
        version=_version,
        help_format="plaintext",
        result_action="return_value",
        default_parameter=Parameter(validator=_refuse_address_as_path),
    )
    app.default(drive)
    for name, (target, summary) in COMMANDS.items():
        app.command(f"rc_async.cli.{target}", name=name, help=summary)
    return app


def run(arguments: list[str]) -> int:
    try:
        _check_command(*arguments[:1])
        words = _with_targets_joined(arguments)
        return int(build_app()(words, print_error=False, exit_on_error=False) or 0)
    except CycloptsError as error:
        return _fail(_without_secrets_of(arguments, str(error)), 2)
    except InputError as error:
        return _fail(str(error), 2)
    except (DeviceError, TripFailed, OSError) as error:
        return _fail(str(error), 1)
    except ModuleNotFoundError as error:
        if error.name not in EXTRA_BY_MODULE:
            raise
        extra = "viewpoint" if arguments[0] == "viewpoint" else EXTRA_BY_MODULE[error.name]
        # This very Python's pip finds the project installed, and so fetches only the extra's packages.
        install = shlex.join([sys.executable, "-m", "pip", "install", f"rc-async[{extra}]"])
        return _fail(f"This command needs the '{extra}' extra. Install it with: {install}", 2)


def _check_command(word: str = "-") -> None:
    if not word.startswith("-") and word.replace("_", "-") not in COMMANDS:
        nearest = difflib.get_close_matches(word.lower(), COMMANDS, n=1)
        advice = f"Did you mean '{nearest[0]}'?" if nearest else "--help lists the commands."
        raise InputError(f"The first word is neither a command nor an option. {advice}")


def _with_targets_joined(arguments: list[str]) -> list[str]:
    """As one value with a line for each. cyclopts takes minutes over thousands of repeated options."""
    words, others, targets = iter(arguments), [], []
    for word in words:
        option, equals, value = word.partition("=")
        if option == "--target":
            targets.append(value if equals else next(words, ""))
        else:
            others.append(word)
    return [*others, "--target", "\n".join(targets)] if targets else others


def _refuse_address_as_path(kind: object, value: object) -> None:
    """Paths are shown and stored as they are, so none may hold an address's secrets."""
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(each, Path) and re.match(r"\w{2,}:/", each.as_posix()):
            raise ValueError(
                "This is an address, and a file or folder is needed. A camera goes after --camera."
            )


def _without_secrets_of(arguments: list[str], message: str) -> str:
    """An argument is known whole, so even a password with a space in it is hidden."""
    for argument in arguments:
        if (hidden := redact_address(argument)) != argument:
            message = message.replace(argument, hidden)
    return message


def _version() -> str:
    from importlib.metadata import version

    return version("rc-async")


def _fail(message: str, status: int) -> int:
    print(f"rc-async: {redact(message)}", file=sys.stderr)
    return status


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack × or a user's accents.
    sys.exit(run(sys.argv[1:]))
