"""The outcome of one check."""

from dataclasses import dataclass
from typing import Literal, Self

from hal.errors import DeviceError, problem_of


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warn", "FAIL"]
    topic: str
    fact: str
    advice: str = ""

    @classmethod
    def judge(cls, topic: str, fact: str, advice: str, *, good: bool, usable: bool = True) -> Self:
        return cls("ok", topic, fact) if good else cls("warn" if usable else "FAIL", topic, fact, advice)

    @classmethod
    def of_error(cls, topic: str, error: DeviceError | OSError) -> Self:
        return cls("FAIL", topic, problem_of(error), error.advice if isinstance(error, DeviceError) else "")

    def __str__(self) -> str:
        line = f"{self.verdict:<5} {self.topic:<12} {self.fact}"
        return f"{line}\n{'':<18} Try: {self.advice}" if self.advice else line
