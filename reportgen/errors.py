"""The errors that a user is meant to read: each has a place, a problem and a remedy."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

# A path into the spec, such as ("models", "cubic").
Key = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    message: str
    key: Key = ()
    file: str | None = None
    line: int | None = None
    analysis: str | None = None  # the one that met the fault, in a spec of several

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = ": ".join(part for part in (place, ".".join(map(str, self.key)), self.message) if part)
        elsewhere = self.analysis is not None and self.key[:1] != ("analyses",)
        return f'{text} (Met in the analysis "{self.analysis}".)' if elsewhere else text


class ReportgenError(Exception):
    """The base of every error that is shown without a traceback."""

    exit_status = 1


class OutputError(ReportgenError):
    """A format could not be made or written."""


class InputError(ReportgenError):
    """The spec or the data is at fault.

    Deep code gives a `key`, or a data `file` and `line`. The pipeline turns keys into lines of the spec.
    """

    exit_status = 2

    def __init__(
        self, problem: str | Iterable[Fault], key: Key = (), file: str | None = None, line: int | None = None
    ) -> None:
        self.faults = (Fault(problem, key, file, line),) if isinstance(problem, str) else tuple(problem)
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


@contextmanager
def blame(*key: str | int) -> Iterator[None]:
    """Attribute the faults raised inside, where they have no place yet, to this key of the spec."""
    try:
        yield
    except InputError as error:
        raise InputError(f if f.key or f.file else replace(f, key=key) for f in error.faults) from None


@contextmanager
def collecting(faults: list[Fault], key: Key = ()) -> Iterator[None]:
    """Note a fault and go on, so that all are reported together."""
    try:
        with blame(*key):
            yield
    except InputError as error:
        faults += error.faults


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space; empty where no choice is close."""
    folded = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), folded, n=1)
    return f' Did you mean "{folded[close[0]]}"?' if close else ""
