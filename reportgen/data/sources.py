"""Reading the data of a job's analyses, and their rows to predict."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.arrays import Ints
from reportgen.data.column_types import ColumnType, Style
from reportgen.data.levels import without_unused_levels
from reportgen.data.loading import load
from reportgen.data.new_rows import NewRows, read_new_rows
from reportgen.data.plan import BATCH, DataPlan, FindNeeds, make_plan, needs_of_models
from reportgen.data.raw import CellError, Raw, RawTable
from reportgen.data.readers import faults_of, open_source
from reportgen.data.readers.files import fingerprint_of
from reportgen.data.row_index import RowIndex
from reportgen.data.steps import ReshapingSteps
from reportgen.data.totals import refuse_totals_rows
from reportgen.errors import Fault, InputError
from reportgen.results.data import Reshaped, Stacked
from reportgen.results.reading import Reading
from reportgen.spec.job import Job
from reportgen.table import Table

if TYPE_CHECKING:
    import pandas as pd

TIME_NAME = re.compile(r"(?:^|[\W_])(?:t|time|date|year|yr|quarter|month|week|day|hour|period)s?$", re.IGNORECASE)
_MOST_SPARE_CELLS = 300_000
_NAMED_PATHS = 3
# The keys of `data` that act after the file is parsed.
_STEPS = {"join", "stack", "aggregate", "lag", "diff", "derive", "filter", "exclude", "window", "id"}
_WORDING = {"label", "unit", "level_labels", "step"}  # the keys of a variable that no reader looks at


@dataclass(frozen=True)
class Sources:
    """The typed columns that one analysis needs, with every row."""

    table: Table
    plan: DataPlan
    reading: Reading
    source: str | None  # the file's name
    sha256: str
    spare: Table  # unused columns whose values repeat, and so could name people or places
    new_rows: NewRows | None = None
    stacked: Stacked | None = None
    reshaped: Reshaped = field(default_factory=Reshaped)
    index: RowIndex | None = None  # where the rows are a DataFrame's

    def take(self, rows: Ints) -> Sources:
        """One group of a batch, with no trace of the others."""
        table, new, by = without_unused_levels(self.table.take(rows)), self.new_rows, self.plan.roles.get(BATCH)
        if new and by and by in table and by in new.table and len(rows):
            new = new.of_group(by, table[by])
        spare, index = without_unused_levels(self.spare.take(rows)), self.index and self.index.only(table.rows)
        return replace(self, table=table, spare=spare, new_rows=new, index=index)


class OpenSource:
    """A file, a query or a DataFrame, opened and parsed once for all the analyses that use it."""

    def __init__(self, job: Job, frame: pd.DataFrame | None = None) -> None:
        self._raw, self._file = open_source(job, "data", job.spec.data, frame)
        self._index = RowIndex.of(frame)
        self._plans: dict[str, DataPlan] = {}
        self._steps: dict[str, ReshapingSteps] = {}
        self._cells: dict[str, Raw | CellError] = {}

    @staticmethod
    def identity(job: Job) -> str:
        """The same for analyses that can share one: all that decides how the cells are parsed."""
        variables = job.spec.variables.items()
        declared = {name: one.model_dump(exclude=_WORDING, exclude_defaults=True) for name, one in variables}
        source = job.spec.data.model_dump_json(exclude=_STEPS, warnings=False)
        return repr((source, sorted((name, keys) for name, keys in declared.items() if keys)))

    def plan(self, job: Job, find_needs: FindNeeds) -> DataPlan:
        """Every analysis plans before any of them reads."""
        try:
            steps = self._steps[job.name] = ReshapingSteps(job, self._raw.names)
            index, stacker = list(self._raw.reading.index), steps.stacker
            index += [*stacker.columns, stacker.keys.subjects] if stacker else []
            self._plans[job.name] = make_plan(job, steps.names, index, find_needs, steps.before_aggregate)
        except InputError as error:
            if job.name in self._steps and job.spec.data.aggregate and "not a column" in str(error):
                hint = "keeps only the columns that it names. To choose rows beforehand, give it a `filter` of its own."
                raise InputError([*error.faults, Fault(hint, ("data", "aggregate"))]) from None
            guessed = self._raw.reading.header_row == 0 and job.spec.data.header_row is None
            if not guessed or "not a column" not in str(error):
                raise
            hint = "begins with values, so its columns are V1, V2 and so on. If those are names, set `header_row: 1`."
            raise InputError([*error.faults, Fault(hint, ("data",))]) from None
        return self._plans[job.name]

    def read(self, job: Job) -> Sources:
        source, plan, steps = job.spec.data, self._plans[job.name], self._steps[job.name]
        in_files = bool(self._file or self._raw.reading.files)
        raw = replace(self._raw, load=self._shared_cells) if len(self._plans) > 1 else self._raw
        style = Style.of(source, "data", raw.decimal, raw.reading.separator)
        with faults_of("data", source if in_files else None):
            table, reading = load(raw, self._file_types(job.name), style)
            if not len(table):
                raise InputError("has column names but no rows." if in_files else "has no rows.")
            if source.footer_rows is None:
                refuse_totals_rows(table, list(steps.stacker.columns) if steps.stacker else plan.modelled, raw)
            spare = _spare(raw, table, style) if job.spec.models and not steps.aggregator else table.select([])
        name = self._name(source.paths) if in_files else None
        sha256 = self._file_sha256 or _fingerprint(table)
        index = None if steps.stacker or steps.aggregator else self._index  # these make rows of their own
        sources = steps.apply(Sources(table, plan, reading, name, sha256, spare, index=index))
        if job.spec.predict:
            return replace(sources, new_rows=read_new_rows(job, plan, sources.reading, steps.joiners))
        return sources

    def _name(self, paths: Sequence[str]) -> str:
        if self._file:
            return self._file.path.name
        names = ", ".join(Path(path).name or "." for path in paths[:_NAMED_PATHS])
        return f"{names}, …" if len(paths) > _NAMED_PATHS else names

    def _file_types(self, analysis: str) -> Mapping[str, ColumnType]:
        return self._steps[analysis].types(self._plans[analysis].column_types)[0]

    @cached_property
    def _file_sha256(self) -> str | None:
        if files := self._raw.reading.files:
            return fingerprint_of([file.sha256 for file in files])
        return self._file.sha256() if self._file else None

    def _shared_cells(self, names: Sequence[str], spelled: Collection[str]) -> dict[str, Raw | CellError]:
        if not self._cells.keys() >= set(names):
            planned = [pair for analysis in self._plans for pair in self._file_types(analysis).items()]
            wanted = dict.fromkeys((*names, *dict(planned)))
            spelled = {*spelled, *(name for name, one in planned if one.spelled)}
            self._cells |= self._raw.load([name for name in wanted if name not in self._cells], spelled)
        return {name: self._cells[name] for name in names}


def read(job: Job, frame: pd.DataFrame | None = None, find_needs: FindNeeds = needs_of_models) -> Sources:
    """For one analysis alone. `frame` stands in for the spec's data."""
    opened = OpenSource(job, frame)
    opened.plan(job, find_needs)
    return opened.read(job)


def _spare(raw: RawTable, table: Table, style: Style) -> Table:
    """The checks look here for repeated measurements and for a time. A large file is not parsed whole just for that."""
    unused: Mapping[str, ColumnType] = {name: ColumnType("text") for name in raw.names if name not in table}
    if not 0 < len(unused) * len(table) <= _MOST_SPARE_CELLS:
        return table.select([])
    columns = load(raw, unused, style, optional=True)[0].columns
    kept = (name for name, one in columns.items() if 2 < len(one.levels) <= len(table) / 2 or TIME_NAME.search(name))
    return Table({name: columns[name] for name in kept}, table.rows)


def _fingerprint(table: Table) -> str:
    """For data that is not a file: a hash of the values that were read."""
    digest = hashlib.sha256()
    for name, column in table.columns.items():
        digest.update(ascii((name, column.kind, column.levels, len(column))).encode())
        # NaN has many bit patterns.
        digest.update(column.with_nan.astype("<f8", copy=False).data)
    return digest.hexdigest()
