"""Where the rows came from, and what became of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from reportgen.results.common import DRAWN
from reportgen.table import Kind


@dataclass(frozen=True)
class Reading:
    """How a file was read. A field is None where it does not apply."""

    format: str  # text, workbook, parquet, json, stata, spss, rds, sql, inline or frame
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header_row: int | None = None  # a line, or a row of the sheet, from 1; 0 where there is no header
    units_row: bool = False  # whether a row of units below the header was left out
    footer_rows: int = 0  # rows of totals or notes that were left out below the table
    date_formats: Mapping[str, str] = field(default_factory=dict)  # as strptime spells them
    symbols: Mapping[str, str] = field(default_factory=dict)  # the currency or percent sign that a column had
    # For the R script, which must read the file in the same way.
    names: tuple[str, ...] = field(default=(), metadata=DRAWN)  # every column, in order
    kinds: Mapping[str, Kind] = field(default_factory=dict, metadata=DRAWN)  # before `derive` and `variables`
    places: Mapping[str, int] = field(default_factory=dict, metadata=DRAWN)  # only if rows outrun the header; from 0
    gaps: tuple[str, ...] = field(default=(), metadata=DRAWN)  # number columns with a missing cell
    padded: tuple[str, ...] = field(default=(), metadata=DRAWN)  # text columns whose cells were trimmed
    timed: tuple[str, ...] = field(default=(), metadata=DRAWN)  # date columns with a time of day
    dressed: tuple[str, ...] = field(default=(), metadata=DRAWN)  # numbers with separators, signs or brackets


@dataclass(frozen=True)
class Loss:
    reason: Literal["filter", "window", "levels", "missing"]  # "levels": not among a variable's declared levels
    rows: int
    columns: Mapping[str, int] = field(default_factory=dict)  # for levels and missing values, each column's count


@dataclass(frozen=True)
class Variable:
    """A column that a model uses."""

    name: str
    kind: Kind
    label: str  # from the spec, else from the file, else the name
    unit: str | None = None
    levels: tuple[str, ...] = ()  # those in use, the reference first
    level_labels: Mapping[str, str] = field(default_factory=dict)
    merged: bool = field(default=False, metadata=DRAWN)  # whether a declared level took in other spellings

    def level_label(self, level: str) -> str:
        return self.level_labels.get(level, level)


@dataclass(frozen=True)
class DataSummary:
    source: str | None  # a file's name without its folder; None for inline data, a query or a DataFrame
    sha256: str
    reading: Reading
    rows_read: int
    rows_used: int
    losses: tuple[Loss, ...]
    response: str
    variables: tuple[Variable, ...]  # the response first
    newest: date | None = None  # of the column that `expect.max_age` names, after the filter and the window
    new_reading: Reading | None = field(default=None, metadata=DRAWN)  # of the rows to predict
