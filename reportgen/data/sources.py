"""Reading a job's data, and its rows to predict."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Ints
from reportgen.data.column_types import Style
from reportgen.data.levels import without_unused_levels
from reportgen.data.loading import load
from reportgen.data.new_rows import NewRows, read_new_rows
from reportgen.data.plan import BATCH, make_plan
from reportgen.data.readers import faults_of, open_source
from reportgen.data.totals import refuse_totals_row
from reportgen.errors import InputError
from reportgen.results.reading import Reading
from reportgen.spec.job import Job
from reportgen.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Sources:
    """The typed columns that a job needs, with every row."""

    table: Table
    reading: Reading
    source: str | None  # the file's name
    sha256: str
    new_rows: NewRows | None = None
    by: str | None = None  # the column that divides a batch

    def take(self, rows: Ints) -> Sources:
        """One group of a batch, with no trace of the others."""
        table, new = without_unused_levels(self.table.take(rows)), self.new_rows
        if new and self.by and self.by in table and self.by in new.table and len(rows):
            new = new.of_group(self.by, table[self.by])
        return replace(self, table=table, new_rows=new)


def read(job: Job, frame: pd.DataFrame | None = None) -> Sources:
    """`frame` stands in for the spec's data."""
    source = job.spec.data
    raw, file = open_source(job, "data", source, frame)
    plan = make_plan(job.spec, raw.names)
    style = Style.of(source, "data", raw.decimal, raw.reading.separator)
    with faults_of("data", source if file else None):
        table, reading = load(raw, plan.column_types, style)
        if not len(table):
            raise InputError("has column names but no rows." if file else "has no rows.")
        if raw.line and source.footer_rows is None:
            refuse_totals_row(table, plan.modelled, raw.line)
    new_rows = read_new_rows(job, plan, reading) if job.spec.predict else None
    sha256 = file.sha256() if file else _fingerprint(table)
    return Sources(table, reading, file.path.name if file else None, sha256, new_rows, plan.roles.get(BATCH))


def _fingerprint(table: Table) -> str:
    """For data that is not a file: a hash of the values that were read."""
    digest = hashlib.sha256()
    for name, column in table.columns.items():
        digest.update(ascii((name, column.kind, column.levels, len(column))).encode())
        # NaN has many bit patterns.
        digest.update(np.where(column.missing, np.nan, column.values).astype("<f8", copy=False).data)
    return digest.hexdigest()
