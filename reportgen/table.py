"""Data in memory: typed columns of plain arrays, cheap to slice for a fold or a block."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Bools, Floats, Ints

Kind = Literal["number", "logical", "date", "text", "factor"]
Rows = Ints | Bools | slice

LOGICAL_LEVELS = ("FALSE", "TRUE")
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class Column:
    """One of R's vectors.

    Numbers, logicals (0 and 1) and dates (days since 1970) are float64, with NaN for missing.
    Text and factors are int32 codes into `levels`, with -1 for missing. Text levels are in collation order,
    a factor's in its declared order; either may hold levels that no row uses.
    """

    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    label: str | None = None  # a variable label that the file stored

    def __len__(self) -> int:
        return len(self.values)

    @property
    def coded(self) -> bool:
        return self.kind in ("text", "factor")

    @property
    def categorical(self) -> bool:
        return self.coded or self.kind == "logical"

    @property
    def missing(self) -> Bools:
        return self.values < 0 if self.coded else np.isnan(self.values)

    @property
    def with_nan(self) -> Floats:
        """The values or the codes, with NaN for every gap."""
        return np.where(self.missing, np.nan, self.values)

    def take(self, rows: Rows) -> Column:
        return replace(self, values=self.values[rows])

    def at(self, rows: Ints) -> Column:
        """Like `take`, with a missing value for the row -1."""
        gap = np.array(-1 if self.coded else np.nan, self.values.dtype)
        return Column(self.kind, np.append(self.values, gap)[rows], self.levels, self.label)

    def text(self, row: int) -> str:
        """One cell as R's `as.character` gives it."""
        value = self.values[row]
        if value < 0 if self.coded else np.isnan(value):
            return "NA"
        if self.coded:
            return self.levels[int(value)]
        if self.kind == "logical":
            return "TRUE" if value else "FALSE"
        if self.kind == "date":
            return str(np.datetime64(int(np.floor(value)), "D"))
        return number_text(float(value))


def to_days(day: date) -> int:
    """A date as a column holds it."""
    return day.toordinal() - _EPOCH.toordinal()


def to_date(days: float) -> date:
    return _EPOCH + timedelta(days // 1)


def number_text(value: float) -> str:
    """R's spelling of a number: up to 15 digits, in the shorter of the fixed and the scientific form."""
    if abs(value) < 1e15 and value % 1 == 0 and value % 1000:  # ids, which come in thousands, need no search
        return str(int(value))
    if not np.isfinite(value):
        return "NaN" if np.isnan(value) else "Inf" if value > 0 else "-Inf"
    rounded = float(f"{value:.15g}") + 0.0
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) else scientific


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, Column]
    rows: Ints  # each row's number among the rows read, from 1, so that messages and findings can name it

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def take(self, rows: Rows) -> Table:
        """Some rows: a view for a slice, a copy otherwise."""
        return Table({name: column.take(rows) for name, column in self.columns.items()}, self.rows[rows])

    def select(self, names: Iterable[str]) -> Table:
        return Table({name: self.columns[name] for name in names}, self.rows)

    def assign(self, columns: Mapping[str, Column]) -> Table:
        return Table({**self.columns, **columns}, self.rows)

    def blocks(self, size: int) -> Iterator[tuple[slice, Table]]:
        """Views of consecutive rows, so that nothing needs a model matrix of the whole table."""
        for start in range(0, len(self), size):
            rows = slice(start, min(start + size, len(self)))
            yield rows, self.take(rows)
