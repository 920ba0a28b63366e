"""The two kinds of failure that users are told about, without a traceback.

Their words reach the terminal, logs, recordings and the live page, so addresses are redacted here.
"""

from hal.addresses.redact import redact


class InputError(ValueError):
    """A bad option or file. The message names it and the cause; the program exits 2."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class DeviceError(RuntimeError):
    """A device is missing or has failed; the program exits 1."""

    def __init__(self, problem: str, advice: str = "") -> None:
        self.problem, self.advice = redact(problem), redact(advice)
        super().__init__(f"{self.problem}\n  Try: {self.advice}" if advice else self.problem)


def problem_of(error: BaseException | None) -> str:
    """What went wrong, without advice, in words that are safe to show."""
    return error.problem if isinstance(error, DeviceError) else redact(str(error))
