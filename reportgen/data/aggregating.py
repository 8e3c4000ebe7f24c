"""Sums and means by group, and by day, week or month."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.data.column_types import CATEGORY, ColumnType, choose_column_types, declared_type
from reportgen.data.rows import days_of, passing
from reportgen.errors import InputError, blame
from reportgen.formula import Call, column_or_name, evaluate, find_column, names_in, parse_expression
from reportgen.results.data import Aggregated
from reportgen.spec.keys import Spec
from reportgen.spec.keys.source import Aggregate
from reportgen.table import Column, Table, to_date

_KEY = ("data", "aggregate")


class Aggregator:
    """A sum with a missing part is missing, since it would pass for a low one. A mean is of the known values."""

    def __init__(self, spec: Spec, keys: Aggregate, names: Sequence[str]) -> None:
        self.keys, self.variables, self.names = keys, spec.variables, names
        with blame(*_KEY):
            self.by = [find_column(name, names) for name in keys.by]
            self.time = find_column(keys.time, names) if keys.time else None
            self.filter = parse_expression(keys.filter, names) if keys.filter else None
            self.values = {name: parse_expression(text, names) for name, text in (keys.sum | keys.mean).items()}
        self.groups = [*filter(None, [self.time]), *self.by]
        self.made = [*self.groups, *keys.sum, *keys.mean, *filter(None, [keys.count])]
        if twice := [name for name in self.made if self.made.count(name) > 1]:
            raise InputError(f'makes "{twice[0]}" twice. Name one, as in `mean: {{average: {twice[0]}}}`.', _KEY)

    def input_types(self, types: Mapping[str, ColumnType]) -> dict[str, ColumnType]:
        used = Call("c", (*self.values.values(), *filter(None, [self.filter])))
        declared = {column_or_name(name, self.names): one for name, one in self.variables.items()}
        inputs = choose_column_types(names_in(used), (), used, derived={}, declared=declared, quantities=())
        inputs |= {name: types.get(name) or declared_type(name, self.variables, CATEGORY) for name in self.by}
        return inputs | ({self.time: declared_type(self.time, self.variables, ColumnType())} if self.time else {})

    def apply(self, table: Table) -> tuple[Table, Aggregated]:
        keys, groups = self.keys, {name: table[name] for name in self.by}
        kept = passing(table, self.filter, *_KEY)
        passed = dated = int(kept.sum())
        incomplete: list[float] = []
        if self.time:
            days = days_of(table, self.time, _KEY)
            starts = _starts(days, keys.every)
            groups = {self.time: Column("date", starts), **groups}
            kept &= ~np.isnan(days)
            dated, incomplete = int(kept.sum()), _incomplete(np.unique(days[~np.isnan(days)]), keys.every)
            kept &= ~np.isin(starts, incomplete if keys.incomplete == "drop" else [])
        if not kept.any():
            remedy = "No period is complete: set `incomplete: keep`." if dated else "Check its filter and its dates."
            raise InputError(f"leaves none of the {len(table):,} rows. {remedy}", _KEY)
        # As in R, a missing group comes last.
        labels = [column.with_nan[kept] for column in groups.values()]
        frame = pd.DataFrame({name: self._numbers(name, table)[kept] for name in self.values}, range(len(labels[0])))
        grouped = frame.groupby(labels, dropna=False)
        sizes, known, totals = grouped.size().to_numpy(), grouped.count(), grouped.sum()
        first = np.flatnonzero(kept)[np.unique(grouped.ngroup(), return_index=True)[1]]
        values: dict[str, Any] = {name: totals[name].where(known[name] == sizes) for name in keys.sum}
        values |= {name: totals[name] / known[name] for name in keys.mean}
        if keys.count:
            values[keys.count] = sizes
        columns = {name: column.take(first) for name, column in groups.items()}
        columns |= {name: Column("number", np.array(one, float)) for name, one in values.items()}
        summary = Aggregated(
            by=tuple(self.by),
            time=self.time,
            rows=len(table),
            groups=len(first),
            filtered=len(table) - passed,
            undated=passed - dated,
            incomplete=tuple(map(to_date, incomplete)),
            in_incomplete=dated - int(kept.sum()),
            gaps=tuple(name for name in self.values if (known[name] < sizes).any()),
        )
        return Table(columns, np.arange(1, len(first) + 1, dtype=np.int32)), summary

    def _numbers(self, name: str, table: Table) -> Floats:
        with blame(*_KEY):
            column = evaluate(self.values[name], table)
            if column.kind not in ("number", "logical"):
                raise InputError(f'needs numbers, but "{name}" is of kind {column.kind}. List it under `by` instead.')
        return column.values


def _starts(days: Floats, every: str) -> Floats:
    if every == "month":
        months = days.astype("datetime64[D]").astype("datetime64[M]")
        return np.where(np.isnan(days), np.nan, months.astype("datetime64[D]").astype(float))
    return days - (days + 3) % 7 if every == "week" else days  # day 0 was a Thursday


def _incomplete(days: Floats, every: str) -> list[float]:
    """The first and the last period, where the distinct days stop short. Weekdays that never occur are not missed."""
    if len(days) == len(np.unique(_starts(days, every))) and (len(days) != 1 or every == "day"):
        return []  # one date stands for each period
    weekdays = days % 7 if np.ptp(days) >= 7 else np.arange(7)
    short = set()
    for edge, direction in ((days[:1], -1), (days[-1:], 1)):
        beyond = edge + direction * np.arange(1, 8)
        if (start := _starts(edge, every)[0]) in _starts(beyond[np.isin(beyond % 7, weekdays)], every):
            short.add(float(start))
    return sorted(short)
