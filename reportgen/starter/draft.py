"""The choices behind a first spec."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.formula import find_column
from reportgen.sampling import sample_rows
from reportgen.starter import columns
from reportgen.starter.predictors import choose
from reportgen.table import Column, Table

_ROWS_LOOKED_AT = 10_000
_SKEWED = 0.4
_TYPICAL_COUNT = 50  # whole numbers that are mostly larger, such as balances, are treated as amounts
_RAREST_LEVEL = 3  # rows; a rarer level would often be missing from a fold's training rows


@dataclass(frozen=True)
class Draft:
    rows: int  # with no gap in a column that is used
    response: str
    family: str
    transform: str | None  # "log" or "sqrt", where the response is skewed
    logged: list[str]  # predictors to be logged wherever the response is
    curved: bool  # one number explains another, so that polynomials are worth trying
    predictors: list[str]
    screened: bool  # whether the predictors are only the strongest of those that would do
    others: list[str]
    codes: list[str]  # numbers that stand for groups
    id: str | None
    missing: list[float]


def draft(whole: Table, response: str | None) -> Draft:
    table = whole.take(sample_rows(len(whole), size=_ROWS_LOOKED_AT))
    missing = columns.missing_codes(table)
    table = table.assign({name: _without(table[name], missing) for name in table.columns})
    identifiers = [name for name in table.columns if columns.is_identifier(name, table[name])]
    response = find_column(response, table.columns) if response else _last_suitable(table, identifiers)
    scale = len(whole) / len(table)
    table = table.take(~table[response].missing)
    family = _family(response, table[response])

    values = table[response].values.astype(float)
    skewed = family == "gaussian" and values.min() >= 0 and columns.skewness(values) > _SKEWED
    transform = ("log" if values.min() > 0 else "sqrt") if skewed else None
    others = [name for name in table.columns if name != response and name not in identifiers]
    codes = [name for name in others if columns.is_code(name, table[name])]
    factors = {name for name in others if table[name].categorical or name in codes}
    usable = [name for name in others if _is_usable(table[name], name in factors)]
    usable = [name for name in usable if not columns.restates(table[name], values)] or usable
    usable = usable or [name for name in others if table[name].kind == "date"]
    multiplies = transform == "log" or family == "poisson"
    logged = [name for name in usable if multiplies and name not in factors and columns.is_lopsided(whole[name])]
    logs = table.assign({name: replace(table[name], values=np.log(table[name].values)) for name in logged})
    outcome = np.log(values + (values.min() == 0)) if multiplies else values
    chosen, screened, fitted = choose(logs, outcome, usable, factors)
    if not chosen:
        raise InputError(f'no other column can explain "{response}": each is constant, an identifier or mostly empty.')

    rows = round(scale * int((~np.any([table[name].missing for name in chosen], axis=0)).sum()))
    only = table[chosen[0]]
    curved = len(chosen) == 1 and only.kind == "number" and not factors.intersection(chosen)
    return Draft(
        rows=rows,
        response=response,
        family="negative_binomial" if family == "poisson" and _is_overdispersed(values, fitted) else family,
        transform=transform,
        logged=logged,
        curved=curved and family == "gaussian" and rows >= 20 and columns.distinct(only) >= 10,
        predictors=[name for name in others if name in chosen],
        screened=screened,
        others=[name for name in others if name not in chosen],
        codes=[name for name in codes if name in chosen],
        id=next((name for name in identifiers if name != response and _names_rows(table[name])), None),
        missing=missing,
    )


def _without(column: Column, codes: list[float]) -> Column:
    if column.kind != "number":
        return column
    return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values))


def _last_suitable(table: Table, identifiers: list[str]) -> str:
    for name, column in reversed(list(table.columns.items())):
        varied = columns.distinct(column) >= 2 if column.kind == "number" else columns.distinct(column) == 2
        if varied and name not in identifiers and column.missing.mean() < 0.5:
            return name
    raise InputError("no column holds numbers or two outcomes, so there is nothing for a regression to explain.")


def _family(name: str, column: Column) -> str:
    count = columns.distinct(column)
    if count == 2 and (column.categorical or set(column.values) == {0, 1}):
        return "binomial"
    if count < 2 or column.kind != "number":
        holds = "holds dates" if column.kind == "date" else f"has {count} categories"
        holds = ("is empty", "does not vary", holds)[min(count, 2)]
        raise InputError(f'"{name}" {holds}. Give --response a column of numbers, or one with two outcomes.')
    values = column.values
    small = values.min() == 0 and np.median(values) <= _TYPICAL_COUNT
    if columns.is_whole(column) and small and columns.skewness(values) > 0.5:
        return "poisson"
    return "gaussian"


def _is_overdispersed(counts: Floats, log_fit: Floats) -> bool:
    """About a rough fit: counts also vary with their predictors, which a Poisson model allows."""
    means = np.exp(log_fit) * counts.sum() / np.exp(log_fit).sum()
    return bool(((counts - means) ** 2 / means).mean() > 2)


def _is_usable(column: Column, factor: bool) -> bool:
    counts = np.unique(columns.known(column), return_counts=True)[1]
    if factor:
        return 2 <= len(counts) <= columns.MOST_LEVELS and counts.min() >= _RAREST_LEVEL
    return (
        column.kind == "number"
        and len(counts) >= 2
        and counts.sum() - counts.max() >= min(_RAREST_LEVEL, len(counts) - 1)
    )


def _names_rows(column: Column) -> bool:
    """An identifier is printed beside unusual rows, so only numbers are offered: text may be people's names."""
    return column.kind == "number" and columns.distinct(column) == len(column)
