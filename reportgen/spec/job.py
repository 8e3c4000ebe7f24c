"""A checked spec with the circumstances of one run."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from reportgen.errors import Fault, InputError, Key, did_you_mean
from reportgen.spec.defaults import own_spec
from reportgen.spec.keys import AnalysisSpec, Spec, VariableSpec
from reportgen.spec.parameters import GROUP
from reportgen.spec.privacy import LEFT_OUT, public_path, public_tree, without_rows
from reportgen.spec.reader import Tree
from reportgen.spec.writer import to_yaml

if TYPE_CHECKING:
    import pandas as pd

_TITLE_BLOCK = ("title", "subtitle", "author", "affiliation", "course", "date", "abstract")
_PRESENTATION = (*_TITLE_BLOCK, "report", "text", "file", "show")
_CLAIMS = ("design", "focus", "confidence")  # the keys of `report` that change what it says
_Part = TypeVar("_Part", bound=AnalysisSpec)


@dataclass(frozen=True)
class Job:
    spec: Spec  # with parameters filled in
    file: str  # the spec's file name, as messages give it; empty for a dict
    folder: Path  # where the spec's relative paths start
    as_of: date  # the run date
    params: Mapping[str, str] = field(default_factory=dict)
    lines: Mapping[Key, int] = field(default_factory=dict)
    tree: Mapping[str, Tree] = field(default_factory=dict)  # what the text says, but for inline data
    epoch: datetime | None = None  # SOURCE_DATE_EPOCH
    group: str | None = None  # in a batch, the one that this job reports on
    dated: bool = False  # whether the run date was given, or bears on the results
    private: frozenset[str] = frozenset()  # the parameters that may hold a path
    usual_data: tuple[Path, ...] = ()  # the spec's own paths, where other rows stand in for it
    name: str = ""  # in a spec of several analyses, the one that this job stands for
    shared_variables: frozenset[str] = frozenset()  # those of the top level, which this analysis's data may lack
    new_frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by analysis, in place of `predict`'s rows
    # For the preview, which shows the other analyses when one is at fault: those set aside so far.
    broken: dict[str, InputError] | None = None

    @cached_property
    def analyses(self) -> dict[str, Job]:
        """A job for each analysis, whose spec is the short form. A spec that is one already has the name ""."""
        shared = frozenset(self.spec.variables)
        jobs = {
            name: replace(self, spec=own_spec(self.spec, own), name=name, shared_variables=shared - set(own.variables))
            for name, own in self.spec.analyses.items()
        }
        return jobs or {self.name: self}

    @property
    def key(self) -> Key:
        """Where this analysis stands in the spec."""
        return ("analyses", self.name) if self.name else ()

    @property
    def stem(self) -> str:
        """The output files' name."""
        return self.spec.report.name or Path(self.file).stem or "report"

    @property
    def created(self) -> datetime:
        """The time that files are stamped with."""
        return self.epoch or datetime.combine(self.as_of, time(), UTC)

    def public_spec(self, used: Collection[str], *, numbers_only: bool = False) -> str:
        """The spec as a report carries it, or with `numbers_only` just the keys that bear on the results."""
        tree = self.public_keys(used)
        return to_yaml(_without_presentation(tree) if numbers_only else tree)

    def public_keys(self, used: Collection[str]) -> dict[str, Tree]:
        tree = public_tree(dict(self.tree), used, self.private)
        assert isinstance(tree, dict)
        return tree

    @property
    def public_params(self) -> dict[str, str]:
        return {name: public_path(value) if name in self.private else value for name, value in self.params.items()}

    def for_group(self, group: str) -> Job:
        """The job of one report of a batch. It names its group, and holds no inline rows, which are every group's."""
        spec = self.spec
        title, subtitle = (
            text and text.replace(GROUP, self.group_label(group)) for text in (spec.title, spec.subtitle)
        )
        if (title, subtitle) == (spec.title, spec.subtitle):
            subtitle = " · ".join(filter(None, (subtitle, f"{self.batch_label}: {self.group_label(group)}")))
        analyses = {name: _without_inline_rows(own) for name, own in spec.analyses.items()}
        spec = _without_inline_rows(spec).model_copy(
            update={"title": title, "subtitle": subtitle, "analyses": analyses}
        )
        return replace(self, spec=spec, group=group, tree=without_rows(self.tree, most_new_rows=0), new_frames={})

    @property
    def batch_label(self) -> str:
        by = self.spec.batch.by if self.spec.batch else ""
        return self.spec.variables.get(by, VariableSpec()).label or by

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
            raise InputError(locate(self._own(fault), self.file, self.lines) for fault in error.faults) from None

    def _own(self, fault: Fault) -> Fault:
        """The fault under this analysis's key, unless the key at fault is one that it takes from the top level."""
        if not self.name or fault.analysis is not None:
            return fault
        fault = replace(fault, analysis=self.name)
        if fault.file or fault.key[:1] == ("analyses",):
            return fault
        own = (*self.key, *fault.key)
        inherited = len(_enclosing(fault.key, self.lines)) > max(len(_enclosing(own, self.lines)) - len(self.key), 0)
        return fault if inherited else replace(fault, key=own)


def locate(fault: Fault, file: str, lines: Mapping[Key, int]) -> Fault:
    return fault if fault.file else replace(fault, file=file, line=lines.get(_enclosing(fault.key, lines)))


def _enclosing(key: Key, lines: Mapping[Key, int]) -> Key:
    """As much of a key as the spec has."""
    return next((key[:length] for length in range(len(key), 0, -1) if key[:length] in lines), ())


def _without_presentation(tree: Mapping[str, Tree]) -> dict[str, Tree]:
    kept = {key: value for key, value in tree.items() if key not in _PRESENTATION}
    if isinstance(report := tree.get("report"), dict) and (claims := {k: report[k] for k in _CLAIMS if k in report}):
        kept["report"] = claims
    for key in ("data", "predict"):  # only a spec that must load needs a path in place of its inline rows
        if isinstance(source := kept.get(key), dict) and str(source.get("path")).endswith(LEFT_OUT):
            kept[key] = {"columns" if name == "path" else name: value for name, value in source.items()}
    if isinstance(analyses := kept.get("analyses"), dict):
        questions = {name: _without_presentation(own) for name, own in analyses.items() if isinstance(own, dict)}
        kept["analyses"] = {name: own for name, own in questions.items() if own}
    return kept


def _without_inline_rows(part: _Part) -> _Part:
    sources = {key: getattr(part, key) for key in ("data", "predict")}
    return part.model_copy(
        update={key: one.model_copy(update={"columns": {}}) for key, one in sources.items() if one and one.columns}
    )
