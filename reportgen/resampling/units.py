"""What gets dealt into sets and folds: rows, or whole groups of them, each perhaps in a stratum."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.table import Column

_MOST_NUMERIC_STRATA = 10


@dataclass(frozen=True, eq=False)
class Units:
    rows: int
    groups: Ints | None  # per row, numbered by first appearance
    row_strata: Ints | None

    @property
    def count(self) -> int:
        return self.rows if self.groups is None else int(self.groups.max()) + 1

    @property
    def noun(self) -> str:
        return "rows" if self.groups is None else "groups"

    @property
    def strata(self) -> Ints | None:
        """Each unit's stratum, numbered by first appearance."""
        if self.row_strata is None or self.groups is None:
            return self.row_strata
        if not self.keeps_groups(self.row_strata):
            raise InputError(
                "the column varies within a group, so whole groups cannot be dealt out by it. "
                "Stratify by a column that describes the group, or remove `stratify`.",
                ("evaluation", "stratify"),
            )
        return _per_group(self.row_strata, self.groups)

    def spread(self, labels: Ints) -> Ints:
        """Give each row its unit's label."""
        return labels if self.groups is None else labels[self.groups]

    def keeps_groups(self, labels: Ints) -> bool:
        """Whether the rows of every group share one label."""
        return self.groups is None or np.array_equal(_per_group(labels, self.groups)[self.groups], labels)

    def take(self, rows: Ints) -> Units:
        groups, strata = (None if v is None else numbered(v[rows]) for v in (self.groups, self.row_strata))
        return Units(len(rows), groups, strata)


def numbered(values: Floats | Ints) -> Ints:
    """R's `match(values, unique(values))`, counting from 0."""
    codes: Ints = values.astype(np.intp) if values.dtype.kind == "i" else np.searchsorted(np.unique(values), values)
    first = np.full(int(codes.max()) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.argsort(np.argsort(first, kind="stable")).astype(np.int32)[codes]


def by_quartile(column: Column) -> bool:
    """Whether a column has too many values for each to be a stratum."""
    return not column.categorical and len(np.unique(column.values)) > _MOST_NUMERIC_STRATA


def strata_of(column: Column) -> Ints:
    if not by_quartile(column):
        return numbered(column.values)
    return numbered(np.searchsorted(np.quantile(column.values, [0.25, 0.5, 0.75]), column.values, side="right"))


def _per_group(labels: Ints, groups: Ints) -> Ints:
    result = np.empty(int(groups.max()) + 1, dtype=labels.dtype)
    result[groups] = labels
    return result
