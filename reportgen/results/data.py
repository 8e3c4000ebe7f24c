"""Where the rows came from, and what became of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from math import nan
from typing import Literal

from reportgen.results.common import DRAWN
from reportgen.results.reading import Reading
from reportgen.table import Kind

DAYS_COUNTED = 400


@dataclass(frozen=True)
class Loss:
    # "later": after the run date. "monitor": kept back, to be predicted. "levels": not among those declared.
    reason: Literal["filter", "window", "exclude", "later", "undated", "monitor", "levels", "missing"]
    rows: int
    columns: Mapping[str, int] = field(default_factory=dict)  # for levels and missing values, each column's count
    unknown: int = 0  # of a filter's rows, those for which its condition is NA


@dataclass(frozen=True)
class Exclusion:
    reason: str
    rows: int  # of those that the earlier ones left
    unknown: int  # rows for which its condition is NA, and which it keeps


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
    ordered: bool = field(default=False, metadata=DRAWN)  # whether its contrasts are polynomial
    mean: float = field(default=nan, metadata=DRAWN, compare=False)  # of its values, or of its levels' places from 1

    def level_label(self, level: str) -> str:
        return self.level_labels.get(level, level)


@dataclass(frozen=True)
class Stacked:
    columns: tuple[str, ...]
    subjects: str  # the three columns that were made
    names: str
    values: str
    rows: int  # before stacking


@dataclass(frozen=True)
class Joined:
    by: Mapping[str, str]  # each key column, with its name in the lookup table
    columns: tuple[str, ...]  # those that were added
    unmatched: int  # rows
    examples: tuple[str, ...] = field(metadata=DRAWN)  # of their keys


@dataclass(frozen=True)
class Aggregated:
    by: tuple[str, ...]
    time: str | None
    rows: int  # before
    groups: int  # rows after
    filtered: int
    undated: int
    incomplete: tuple[date, ...]  # the first days of the periods that the dates cover only in part
    in_incomplete: int  # rows left out for that
    gaps: tuple[str, ...]  # sums and means that met a missing value


@dataclass(frozen=True)
class Lagged:
    kind: str  # lag or diff
    columns: Mapping[str, tuple[str, int]]  # each new one, with its source and the number of steps
    time: str
    by: tuple[str, ...]
    size: int  # of a step
    unit: str | None  # None where the times are numbers


@dataclass(frozen=True)
class Reshaped:
    """In a batch, the counts are of all the groups."""

    joins: tuple[Joined, ...] = ()  # one for each of the reading's lookups
    aggregated: Aggregated | None = None
    lags: tuple[Lagged, ...] = ()
    names: tuple[str, ...] = field(default=(), metadata=DRAWN)  # every column that `derive` can use
    unaggregated: tuple[str, ...] = field(default=(), metadata=DRAWN)  # and those that `aggregate` can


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
    newest: date | None = None  # of the column that `expect.max_age` names, among the rows used
    rows_by_day: Mapping[str, int] | None = None  # the usable ones, monitored or fitted, on the latest dates
    stacked: Stacked | None = None
    exclusions: tuple[Exclusion, ...] = ()
    reshaped: Reshaped = Reshaped()
    further: tuple[Variable, ...] = field(default=(), metadata=DRAWN)  # only in subgroups and sensitivity analyses
    new_reading: Reading | None = field(default=None, metadata=DRAWN)  # of the rows to predict
    required: tuple[str, ...] = field(default=(), metadata=DRAWN)  # the variables, weights, clusters, folds and so on
    names_used: frozenset[str] = field(default=frozenset(), metadata=DRAWN)  # of columns, as the spec has them
