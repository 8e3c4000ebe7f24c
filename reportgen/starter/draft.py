"""The choices behind a first spec."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.formula import find_column
from reportgen.sampling import sample_rows
from reportgen.starter import columns, derived
from reportgen.starter.identifiers import Roles, is_calendar, names_rows
from reportgen.starter.predictors import choose
from reportgen.starter.reading import Glimpse
from reportgen.table import Column, Table

_ROWS_LOOKED_AT = 10_000
_MOST_TRIES = 3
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
    by_date: bool  # the predictors are dates, for want of others
    screened: bool  # whether the predictors are only the strongest of those that would do
    others: list[str]
    tied: list[str]  # computed from the response, or it from them
    identifiers: list[str]
    unreadable: list[str]
    codes: list[str]  # numbers that stand for groups
    id: str | None
    missing: list[float]
    newest: dict[str, date]  # the last day of each date column that spans a month or more


def draft(whole: Glimpse, response: str | None) -> Draft:
    table = whole.take(sample_rows(len(whole), size=_ROWS_LOOKED_AT))
    missing = columns.missing_codes(table)
    table = table.assign({name: _without(table[name], missing) for name in table.columns})
    roles = Roles.of(table, whole.padded)
    if response:
        return _explaining(find_column(response, table.columns), whole, table, roles, missing)
    responses = _suitable_responses(table, {*roles.identifiers, *roles.counters, *roles.codes})
    responses = responses or _suitable_responses(table, roles.identifiers)
    if not responses:
        problem = "no column holds numbers or two outcomes, so there is nothing for a regression to explain."
        if whole.unreadable:
            problem += f' To see why "{whole.unreadable[-1]}" cannot be read, give it as --response.'
        raise InputError(problem)
    for name in responses[:_MOST_TRIES]:
        with suppress(InputError):
            return _explaining(name, whole, table, roles, missing)
    return _explaining(responses[0], whole, table, roles, missing)  # for its refusal


def _explaining(response: str, whole: Glimpse, table: Table, roles: Roles, missing: list[float]) -> Draft:
    scale = len(whole) / len(table)
    table = table.take(~table[response].missing)
    family = _family(response, table[response])

    values = table[response].values.astype(float)
    skewed = family == "gaussian" and values.min() >= 0 and columns.skewness(values) > _SKEWED
    transform = ("log" if values.min() > 0 else "sqrt") if skewed else None
    identifiers = [name for name in table.columns if name != response and name in roles.identifiers + roles.counters]
    others = [name for name in table.columns if name not in (response, *identifiers, *whole.unreadable)]
    codes = [name for name in others if name in roles.codes]
    factors = {name for name in others if table[name].categorical or name in codes}
    usable = [name for name in others if _is_usable(table[name], name in factors)]
    restating, tied = _giving_away(table, response, usable)
    usable = [name for name in usable if name not in restating + tied]
    if not usable and not tied:  # as in a calibration, whose one predictor orders the response perfectly
        usable = [name for name in restating if name not in factors]
    usable = usable or [name for name in others if table[name].kind == "date"]
    if not others:  # two columns, one of which happens to run 1, 2, 3
        usable = others = [name for name in identifiers if name in roles.counters][-1:]
        identifiers = [name for name in identifiers if name not in usable]
    tied = [name for name in others if name in restating + tied and name not in usable]
    if tied and not usable:
        raise InputError(
            f'"{response}" and {_listed(tied)} are computed from one another, and no other column can explain it. '
            "Give another --response, or add columns that might explain this one."
        )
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
        by_date=only.kind == "date",
        screened=screened,
        others=[name for name in others if name not in chosen + tied],
        tied=tied,
        identifiers=[name for name in identifiers if name not in whole.unreadable],
        unreadable=whole.unreadable,
        codes=[name for name in codes if name in chosen],
        id=next((name for name in identifiers if names_rows(name, table[name])), None),
        missing=missing,
        newest=columns.newest_days(whole),
    )


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:5]) + (" and more" if len(names) > 5 else "")


def _without(column: Column, codes: list[float]) -> Column:
    if column.kind != "number":
        return column
    return replace(column, values=np.where(np.isin(column.values, codes), np.nan, column.values))


def _suitable_responses(table: Table, unfit: Collection[str]) -> list[str]:
    """The last column first, since that is where an outcome is usually put."""
    names = []
    for name, column in reversed(list(table.columns.items())):
        varied = columns.distinct(column) >= 2 if column.kind == "number" else columns.distinct(column) == 2
        if varied and name not in unfit and column.missing.mean() < 0.5:
            names.append(name)
    # Parts of a date, and numbers with three or four settings, are more often what was chosen than what came of it.
    if names and (is_calendar(names[0]) or columns.distinct(table[names[0]]) in (3, 4)):
        names.sort(key=lambda name: (is_calendar(name), -columns.distinct(table[name])))
    return names


def _giving_away(table: Table, response: str, names: list[str]) -> tuple[list[str], list[str]]:
    """The columns that restate the response, and those that arithmetic ties to it or to such a restatement."""
    restating = [name for name in names if derived.restates(table[name], table[response].values)]
    rest = [name for name in names if name not in restating]
    tied: set[str] = set()
    for name in (response, *restating[:_MOST_TRIES]):
        if table[name].kind == "number":
            tied |= derived.tied_to(table, name, rest)
    if len(tied) == 1 and len(names) == 1:  # a perfect line, too short for `restates` to judge
        return names, []
    return restating, [name for name in rest if name in tied]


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
    if column.kind != "number" or len(counts) < 2:
        return False
    return bool(counts.sum() - counts.max() >= min(_RAREST_LEVEL, len(counts) - 1))
