"""Earlier values and changes, found by time within a group and never by the order of the rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.data.column_types import CATEGORY, ColumnType, declared_type
from reportgen.data.raw import SECONDS_A_DAY
from reportgen.errors import InputError, blame
from reportgen.formula import find_column
from reportgen.results.data import Lagged
from reportgen.spec.keys import Spec
from reportgen.spec.keys.source import Lag
from reportgen.table import Column, Table

_SECONDS = {"week": 7 * SECONDS_A_DAY, "day": SECONDS_A_DAY, "hour": 3600, "minute": 60, "second": 1}


class Lagger:
    def __init__(self, spec: Spec, kind: str, keys: Lag, names: Sequence[str]) -> None:
        self.kind, self.variables, aggregate = kind, spec.variables, spec.data.aggregate
        self.every = keys.every or (aggregate.every if aggregate and aggregate.time else None)
        with blame("data", kind):
            if not (time := keys.time or (aggregate and aggregate.time)):
                raise InputError('needs "time", the column of dates or whole numbers that orders the rows.')
            self.time = find_column(time, names)
            self.by = [find_column(name, names) for name in keys.by or (aggregate.by if aggregate else ())]
            columns = [find_column(name, names) for name in keys.columns]
            self.made = {f"{name}_{kind}{steps}": (name, steps) for name in columns for steps in keys.steps}
            if taken := [name for name in self.made if name in names]:
                raise InputError(f'would make "{taken[0]}", which is a column already. Rename that one.')

    def input_types(self, types: Mapping[str, ColumnType]) -> dict[str, ColumnType]:
        inputs = {name: declared_type(name, self.variables, CATEGORY) for name in self.by}
        inputs |= {name: one for name, one in types.items() if name not in self.made}
        measured = (self.time, *(name for name, _ in self.made.values()))
        return inputs | {name: declared_type(name, self.variables, ColumnType()) for name in measured}

    def apply(self, table: Table) -> tuple[Table, Lagged]:
        with blame("data", self.kind):
            ticks, size, unit = _clock(table[self.time], self.time, self.every)
            groups = [table[name].values for name in self.by]
            known = np.flatnonzero(~np.any([table[name].missing for name in (self.time, *self.by)], axis=0))
            index = pd.MultiIndex.from_arrays([values[known] for values in (ticks, *groups)])
            if index.has_duplicates:
                row = int(known[index.duplicated().argmax()])
                place = " and ".join(f"{name} {table[name].text(row)}" for name in (self.time, *self.by))
                raise InputError(f"finds several rows for {place}. Name their groups under `by`, or `aggregate` them.")
            columns = {}
            for made, (name, steps) in self.made.items():
                earlier = index.get_indexer(pd.MultiIndex.from_arrays([ticks - steps * size, *groups]))
                column = table[name].at(np.append(known, -1)[earlier])
                if self.kind == "diff" and column.kind != "number":
                    raise InputError(f'needs numbers, but "{name}" is of kind {column.kind}.')
                values = table[name].values - column.values if self.kind == "diff" else column.values
                columns[made] = Column(column.kind, values, column.levels)
        return table.assign(columns), Lagged(self.kind, self.made, self.time, tuple(self.by), size, unit)


def _clock(time: Column, name: str, every: str | None) -> tuple[Floats, int, str | None]:
    """Each row's time in some unit, the units in a step, and the unit. A step is the longest that fits every time."""
    known = time.values[~time.missing]
    if time.kind == "number" and not every and np.isfinite(known).all() and (known == known.round()).all():
        return time.values, _step(known), None
    if time.kind != "date":
        raise InputError(f'needs dates in "{name}", or whole numbers and no `every`. Set its type under `variables`.')
    days = np.floor(time.values).astype("datetime64[D]")
    dates = pd.DatetimeIndex(np.unique(days[~time.missing]))
    monthly = len(dates) > 1 and (dates.day.nunique() == 1 or dates.is_month_end.all())
    if every == "month" or (monthly and not every):
        months = np.where(time.missing, np.nan, days.astype("datetime64[M]").astype(float))
        return months, 1 if every else _step(months), "month"
    if every:
        return (np.floor(time.values) + 3) // 7 if every == "week" else np.floor(time.values), 1, every
    seconds = np.round(time.values * SECONDS_A_DAY)
    step = _step(seconds)
    unit = next(unit for unit, length in _SECONDS.items() if step % length == 0)
    return (seconds - seconds[time.missing.argmin()]) / _SECONDS[unit], step // _SECONDS[unit], unit


def _step(ticks: Floats) -> int:
    return int(np.gcd.reduce(np.diff(np.unique(ticks[~np.isnan(ticks)])).astype(np.int64))) or 1
