"""The faults of every analysis, gathered so that all are told at once."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reportgen.errors import Fault, InputError
from reportgen.spec.job import Job


class Faults:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.found: dict[str, list[Fault]] = {}

    @contextmanager
    def of(self, analysis: Job) -> Iterator[None]:
        try:
            with analysis.locating():
                yield
        except InputError as error:
            self.found.setdefault(analysis.name, []).extend(error.faults)

    def settle(self) -> None:
        """Raise them. A preview sets the analyses at fault aside, and goes on with the others."""
        if self._job.broken is not None and "" not in self.found:
            for name, faults in self.found.items():
                self._job.broken.setdefault(name, InputError(faults))
        elif self.found:
            once: dict[Fault, Fault] = {}  # analyses that share a file share its faults
            for fault in (fault for faults in self.found.values() for fault in faults):
                once.setdefault(replace(fault, analysis=None), fault)
            raise InputError(once.values())
