"""Derived columns, and the choice of rows by a filter or a trailing window."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.data.guards import refuse_misspelt_matches
from reportgen.data.plan import Derivation
from reportgen.errors import InputError, Key, blame
from reportgen.formula import Expression, Node, evaluate, learn, names_in
from reportgen.formula.vectors import DAYS
from reportgen.results.data import Exclusion
from reportgen.table import Table, to_date, to_days


def derive(table: Table, derivations: Iterable[Derivation]) -> tuple[Table, dict[Key, Expression]]:
    """The table with its new columns, and what each expression learnt from it, such as mean(x)."""
    learnt = {}
    for derivation in derivations:
        with blame(*derivation.key):
            refuse_misspelt_matches(derivation.node, table, filtering=False)
            learnt[derivation.key] = learn(derivation.node, table)
            table = table.assign({derivation.name: replace(learnt[derivation.key].run(table), label=None)})
    return table, learnt


def passing(table: Table, condition: Node | None, *key: str) -> Bools:
    """As in R's subset(), a row for which the condition is NA does not pass."""
    if condition is None:
        return np.ones(len(table), np.bool_)
    with blame(*key, "filter"):
        return np.asarray(verdicts(table, condition) == 1)


def verdicts(table: Table, condition: Node) -> Floats:
    """1, 0 or NaN for each row."""
    verdict = evaluate(condition, table)
    if verdict.kind != "logical":
        example = next(iter(names_in(condition)), "x")
        raise InputError(f"must be true or false for each row. Write a comparison, such as {example} > 0.")
    return verdict.values


def exclude(table: Table, kept: Bools, conditions: Mapping[str, Node]) -> tuple[Bools, tuple[Exclusion, ...]]:
    """Each condition sees the rows that the earlier ones left, and removes only those known to meet it."""
    kept, exclusions = kept.copy(), []
    for reason, condition in conditions.items():
        with blame("data", "exclude", reason):
            refuse_misspelt_matches(condition, table, filtering=True)
            met = verdicts(table.select(names_in(condition)).take(kept), condition)
            if (met == 1).all():
                raise InputError(f"leaves none of the {len(met):,} rows. Rows for which it is true are left out.")
        kept[kept] = met != 1
        exclusions.append(Exclusion(reason, int((met == 1).sum()), int(np.isnan(met).sum())))
    return kept, tuple(exclusions)


def filtered(table: Table, condition: Node | None) -> tuple[Bools, int]:
    """The rows that pass `data.filter`, of which there must be some, and how many others it cannot judge."""
    if not len(table):
        raise InputError("has no rows in this group.", ("data",))
    if condition is None:
        return np.ones(len(table), np.bool_), 0
    with blame("data", "filter"):
        met = verdicts(table, condition)
        if not (met == 1).any():
            raise InputError(f"leaves none of the {len(table):,} rows. Check the condition.")
    return met == 1, int(np.isnan(met).sum())


def days_of(table: Table, name: str, key: Key) -> Floats:
    """A date column's days, without the time."""
    column = table[name]
    if column.kind != "date":
        raise InputError(
            f'needs dates, but "{name}" holds values such as "{column.text(int(column.missing.argmin()))}". '
            f'Under `variables`, give it `type: date` and, if need be, a `format` such as "%Y%m%d" or "excel".',
            key,
        )
    return np.asarray(np.floor(column.values))


def in_window(days: Floats, length: int, last: date) -> Bools:
    """A window of 7 days is the last day and the six before it."""
    end = to_days(last)
    return (days > end - length) & (days <= end)


def date_range(days: Floats) -> tuple[date, date] | None:
    known = days[~np.isnan(days)]
    if not len(known):
        return None
    first, last = np.clip([known.min(), known.max()], *DAYS)
    return to_date(first), to_date(last)


def dates_found(days: Floats) -> str:
    """For a fault that says that no row has a suitable one."""
    span = date_range(days)
    return f"The dates run from {span[0]} to {span[1]}" if span else "No row has a date"
