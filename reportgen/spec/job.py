"""A checked spec with the circumstances of one run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from pathlib import Path

from reportgen.errors import Fault, InputError, Key, did_you_mean
from reportgen.spec.keys import Spec, Variable
from reportgen.spec.parameters import GROUP
from reportgen.spec.privacy import last_part, redact
from reportgen.spec.reader import Tree
from reportgen.spec.writer import to_yaml, without_long_columns

_PRESENTATION = ("report", "abstract", "title", "subtitle", "author", "affiliation", "course", "date")


@dataclass(frozen=True)
class Job:
    spec: Spec  # with parameters filled in
    file: str  # the spec's file name, as messages give it; empty for a dict
    folder: Path  # where the spec's relative paths start
    text: str  # the spec as typed
    as_of: date  # the run date
    params: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[Key, int] = field(default_factory=dict)
    tree: Mapping[str, Tree] = field(default_factory=dict)  # what the text says, but for long inline data
    epoch: datetime | None = None  # SOURCE_DATE_EPOCH
    group: str | None = None  # in a batch, the one that this job reports on
    dated: bool = False  # whether the run date was given, or bears on the results
    private: frozenset[str] = frozenset()  # absolute paths in the spec and its parameters

    @property
    def stem(self) -> str:
        """The output files' name."""
        return self.spec.report.name or Path(self.file).stem or "report"

    @property
    def created(self) -> datetime:
        """The time that files are stamped with."""
        return self.epoch or datetime.combine(self.as_of, time(), UTC)

    @property
    def analysis_text(self) -> str:
        """The keys that bear on the numbers, to be printed in the appendix."""
        return redact(to_yaml({key: tree for key, tree in self.tree.items() if key not in _PRESENTATION}), self.private)

    @property
    def public_text(self) -> str:
        """The spec as typed, to be attached to a report."""
        return redact(self.text, self.private)

    @property
    def public_params(self) -> dict[str, str]:
        return {name: last_part(value) if value in self.private else value for name, value in self.params.items()}

    def for_group(self, group: str) -> Job:
        """The job of one report of a batch. It names its group, and holds no inline rows, which are every group's."""
        spec = self.spec
        title, subtitle = (
            text and text.replace(GROUP, self.group_label(group)) for text in (spec.title, spec.subtitle)
        )
        if (title, subtitle) == (spec.title, spec.subtitle):
            subtitle = " · ".join(filter(None, (subtitle, f"{self.batch_label}: {self.group_label(group)}")))
        job = replace(self, spec=spec.model_copy(update={"title": title, "subtitle": subtitle}), group=group)
        inline = {key: source for key in ("data", "predict") if (source := getattr(spec, key)) and source.columns}
        if not inline:
            return job
        tree = without_long_columns(self.tree, most_cells=0)
        emptied = {key: source.model_copy(update={"columns": {}}) for key, source in inline.items()}
        return replace(job, spec=job.spec.model_copy(update=emptied), tree=tree, text=to_yaml(tree))

    @property
    def batch_label(self) -> str:
        by = self.spec.batch.by if self.spec.batch else ""
        return self.spec.variables.get(by, Variable()).label or by

    def group_label(self, group: str) -> str:
        variable = self.spec.variables.get(self.spec.batch.by) if self.spec.batch else None
        return variable.level_labels.get(group, group) if variable else group

    def path(self, typed: str) -> Path:
        """A data file that the spec names."""
        return self.folder / typed

    def asset(self, relative: str, key: Key) -> Path:
        """A file or folder that goes into the report. A stranger's spec must not copy the reader's other files."""
        root = Path(os.path.realpath(self.folder))
        try:
            path = Path(os.path.realpath(root / relative.replace("\\", "/")))
            if not path.is_relative_to(root):
                raise InputError(f'"{relative}" lies outside the spec\'s folder. Copy it next to the spec.', key)
            if path.exists():
                return path
            hint = did_you_mean(path.name, sorted(other.name for other in path.parent.iterdir()))
        except (OSError, ValueError):
            hint = ""
        raise InputError(f'"{relative}" was not found. Paths start at the spec\'s folder.{hint}', key)

    @property
    def templates(self) -> Path | None:
        """The folder whose files override the shipped templates."""
        name = self.spec.report.templates
        with self.locating():
            return self.asset(name, ("report", "templates")) if name else None

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Give the faults raised inside their line in the spec."""
        try:
            yield
        except InputError as error:
            raise InputError(locate(fault, self.file, self.lines) for fault in error.faults) from None


def locate(fault: Fault, file: str, lines: Mapping[Key, int]) -> Fault:
    if fault.file:
        return fault
    enclosing = (fault.key[:length] for length in range(len(fault.key), -1, -1))
    return replace(fault, file=file, line=next((lines[key] for key in enclosing if key in lines), None))
