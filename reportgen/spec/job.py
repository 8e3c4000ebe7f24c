"""A checked spec with the circumstances of one run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from reportgen.errors import Fault, InputError, Key
from reportgen.spec.model import Spec


@dataclass(frozen=True)
class Job:
    spec: Spec  # with parameters filled in
    file: str  # the spec's file name, as messages give it
    folder: Path  # where the spec's relative paths start
    text: str  # the spec as typed
    as_of: date  # the run date
    params: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[Key, int] = field(default_factory=dict)

    @property
    def public_text(self) -> str:
        """The spec as a report shows and attaches it."""
        return self.text

    def asset(self, relative: str, key: Key) -> Path:
        """A file or folder that the spec names. A stranger's spec must not copy other files into a report."""
        root = self.folder.resolve()
        path = (root / relative.replace("\\", "/")).resolve()
        if not path.is_relative_to(root):
            raise InputError(f'"{relative}" lies outside the spec\'s folder. Copy it next to the spec.', key)
        if not path.exists():
            raise InputError(f'"{relative}" was not found. Paths start at the spec\'s folder.', key)
        return path

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Give the faults raised inside their line in the spec."""
        try:
            yield
        except InputError as error:
            raise InputError(map(self._locate, error.faults)) from None

    def _locate(self, fault: Fault) -> Fault:
        if fault.file:
            return fault
        enclosing = (fault.key[:length] for length in range(len(fault.key), -1, -1))
        return replace(fault, file=self.file, line=next((self.lines[k] for k in enclosing if k in self.lines), None))
