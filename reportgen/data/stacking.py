"""From a wide table to a long one: a row for each of several columns that hold one measurement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.column_types import ColumnType
from reportgen.data.levels import places
from reportgen.errors import InputError, blame
from reportgen.formula import as_factor, find_column, sort_levels
from reportgen.results.data import Stacked
from reportgen.spec.keys.source import Stack
from reportgen.table import Column, Table

_KEY = ("data", "stack")


@dataclass(frozen=True)
class Stacker:
    """Every other column is repeated, and so are the stacked ones, which `derive` may still use."""

    keys: Stack
    columns: tuple[str, ...]

    @classmethod
    def of(cls, keys: Stack, names: Sequence[str]) -> Stacker:
        with blame(*_KEY, "columns"):
            columns = tuple(find_column(name, names) for name in keys.columns)
        made = {"names": keys.names, "values": keys.values, "subjects": keys.subjects}
        for key, name in made.items():
            if name in names or list(made.values()).count(name) > 1:
                raise InputError(f'"{name}" is a column already. Choose another name for the new one.', (*_KEY, key))
        return cls(keys, columns)

    @property
    def made(self) -> tuple[str, str, str]:
        return self.keys.subjects, self.keys.names, self.keys.values

    def wide_types(self, column_types: Mapping[str, ColumnType]) -> dict[str, ColumnType]:
        """How to type the columns of the file."""
        stacked = dict.fromkeys(self.columns, column_types.get(self.keys.values, ColumnType()))
        return {name: one for name, one in column_types.items() if name not in self.made} | stacked

    def rows(self, wide: Table) -> Table:
        """Each row's copies stay together, as with tidyr's pivot_longer(). They are numbered afresh."""
        long = wide.take(np.repeat(np.arange(len(wide)), len(self.columns)))
        return replace(long, rows=np.arange(1, len(long) + 1, dtype=np.int32))

    def stack(self, wide: Table) -> Table:
        count = len(self.columns)
        subjects = np.repeat(np.arange(len(wide), dtype=np.int32), count)
        made = (
            Column("factor", subjects, tuple(map(str, wide.rows.tolist()))),
            Column("factor", np.tile(np.arange(count, dtype=np.int32), len(wide)), self.columns),
            self._values(wide),
        )
        return self.rows(wide).assign(dict(zip(self.made, made, strict=True)))

    def summary(self, wide: Table) -> Stacked:
        return Stacked(self.columns, *self.made, rows=len(wide))

    def _values(self, wide: Table) -> Column:
        parts = [wide[name] for name in self.columns]
        filled = [(name, wide[name]) for name in self.columns if not wide[name].missing.all()]
        (first, model), *others = filled or [(self.columns[0], parts[0])]
        for name, column in others:
            if column.kind != model.kind and not (column.coded and model.coded):
                problem = f'"{first}" is of kind {model.kind} and "{name}" of kind {column.kind}, so they cannot'
                raise InputError(
                    f"{problem} make one column. Give them one type under `variables`.", (*_KEY, "columns")
                )
        if not model.coded:
            return Column(model.kind, np.column_stack([part.with_nan for part in parts]).ravel())
        levels = list(dict.fromkeys(level for part in parts for level in part.levels))
        levels = sort_levels(levels) if model.kind == "text" else levels
        codes = [places(part.levels, levels)[part.values] for part in map(as_factor, parts)]
        return Column(model.kind, np.column_stack(codes).ravel(), tuple(levels))
