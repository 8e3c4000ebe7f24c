"""Each column summarized over all the rows and within each group, from the rows that have a value in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from math import nan, sqrt

import numpy as np

from reportgen.analyses.describe.comparisons import compare_counts, compare_numbers
from reportgen.analyses.describe.estimates import estimates
from reportgen.arrays import Floats, Ints
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import as_factor, column_or_name, find_column
from reportgen.formula.natural_order import shown_order
from reportgen.results.description import (
    Correlation,
    Description,
    Descriptions,
    GroupComparison,
    LevelCount,
    ListedRow,
    NumberSummary,
)
from reportgen.spec.keys import Spec
from reportgen.spec.keys.describe import Describe
from reportgen.table import Column, Table

MOST_GROUPS, MOST_LEVELS, MOST_CORRELATED = 20, 100, 30


@dataclass(frozen=True, eq=False)
class _Rows:
    weights: Floats
    members: Mapping[str | None, Ints | slice]  # each group's rows, with all of them first


def run(spec: Spec, dataset: Dataset) -> Description:
    keys, table = spec.describe, dataset.table
    assert keys is not None
    by, weights = (name and find_column(name, table.columns) for name in (keys.by, keys.weights))
    members: dict[str | None, Ints | slice] = {None: slice(None)}
    members.update(_groups(table[by], by).items() if by else ())
    rows = _Rows(_weights(table, weights), members)
    columns = _described(keys, dataset, by, weights)
    skewed = {column_or_name(name, table.columns) for name in keys.skewed}
    numbers: list[NumberSummary] = []
    counts: list[LevelCount] = []
    comparisons: list[GroupComparison] = []
    for name, column in columns.items():
        if column.categorical:
            own_counts = list(_count(name, column, rows))
            counts += own_counts
            comparisons += [compare_counts(name, own_counts, keys.compare)] if keys.compare else []
            continue
        summaries = [summarize(name, group, column.values[at], rows.weights[at]) for group, at in rows.members.items()]
        numbers += summaries
        if keys.compare:
            samples = [column.values[at] for group, at in rows.members.items() if group is not None]
            ranks = name in skewed or "mean" not in keys.statistics or column.kind == "date"
            comparisons.append(compare_numbers(summaries[1:], samples, keys.compare, by_ranks=ranks))
    sizes = {group: float(rows.weights[at].sum()) for group, at in rows.members.items()}
    described, level = table.select(columns), spec.report.confidence
    pairs = {
        group: tuple(_correlations(described.take(at).columns, rows.weights[at], keys))
        for group, at in members.items()
        if keys.correlations
    }
    plain = {name: column.values for name, column in columns.items() if column.kind == "number"}
    named = table.select(variable.name for variable in dataset.summary.variables)
    descriptions = Descriptions(
        columns=tuple(columns),
        by=by,
        weights=weights,
        n=sizes[None],
        groups={group: size for group, size in sizes.items() if group is not None},
        numbers=tuple(numbers),
        counts=tuple(counts),
        comparisons=tuple(comparisons),
        correlations=pairs.get(None, ()),
        group_correlations={group: own for group, own in pairs.items() if group is not None},
        estimates=tuple(estimates(plain, members, keys, level)) if keys.estimates or keys.bootstrap else (),
        rows=tuple(_listed(named.take(slice(keys.rows)))) if keys.rows else (),
        last_rows=tuple(_listed(named.take(slice(-keys.last_rows, None)))) if keys.last_rows else (),
    )
    return Description(data=dataset.summary, confidence=level, describe=descriptions)


def _listed(table: Table) -> Iterator[ListedRow]:
    for at, row in enumerate(table.rows.tolist()):
        yield ListedRow(row, {name: None if one.missing[at] else one.text(at) for name, one in table.columns.items()})


def summarize(name: str, group: str | None, values: Floats, weights: Floats) -> NumberSummary:
    """As R's mean(), sd() and quantile() give them with each row repeated by its weight; both are (rows,).

    Weights that are not whole numbers cannot be counts, and are first scaled to add up to the number of rows.
    """
    known = ~np.isnan(values)
    n, missing = float(weights[known].sum()), float(weights[~known].sum())
    values, weights = values[known & (weights > 0)], weights[known & (weights > 0)]
    if not len(values):
        return NumberSummary(name, group, n, missing)
    if (weights % 1).any():
        weights = weights * len(weights) / n
    order = np.argsort(values)
    values, total = values[order], float(weights.sum())
    mean = float(np.average(values, weights=weights[order]).clip(values[0], values[-1]))  # a constant has no spread
    sd = sqrt(weights[order] @ (values - mean) ** 2 / (total - 1)) if len(values) > 1 or total > 1 else nan
    places = (total - 1) * np.array([0.25, 0.5, 0.75])
    ends = np.cumsum(weights[order]) - 1e-9
    below, above = (values[np.searchsorted(ends, np.floor(places) + step).clip(max=len(values) - 1)] for step in (0, 1))
    q1, median, q3 = (below + places % 1 * (above - below)).tolist()
    return NumberSummary(name, group, n, missing, mean, sd, float(values[0]), q1, median, q3, float(values[-1]))


def _described(keys: Describe, dataset: Dataset, by: str | None, weights: str | None) -> dict[str, Column]:
    """Numbers with labels for their values are categories. Unless it is asked for, a column of names is left out."""
    table = dataset.table
    listed = [find_column(name, table.columns) for name in keys.columns]
    lists_rows = keys.rows or keys.last_rows
    columns = {}
    for variable in dataset.summary.variables:
        name, column = variable.name, table[variable.name]
        if name == by or (name == weights and name not in listed):
            continue
        if not column.coded and (column.categorical or variable.level_labels):
            column = as_factor(column)
        if np.isinf(column.values).any():
            problem = f'"{name}" is infinite in row {table.rows[np.isinf(column.values).argmax()]}.'
            raise InputError(f"{problem} Leave such rows out with data.filter.", ("describe", "columns"))
        if len(column.levels) > MOST_LEVELS and listed and not lists_rows:
            problem = f'"{name}" has {len(column.levels):,} levels, and the limit is {MOST_LEVELS}.'
            raise InputError(f"{problem} Merge some under data.derive, or leave it out.", ("describe", "columns"))
        names_rows = len(column.levels) > min(MOST_LEVELS, max(MOST_GROUPS, len(table) / 2))
        if (listed and not lists_rows) or not names_rows:
            columns[name] = column
    if not columns and not lists_rows:
        raise InputError('has nothing to describe. List a column, other than "by", under "columns".', ("describe",))
    return columns


def _weights(table: Table, name: str | None) -> Floats:
    if name is None:
        return np.ones(len(table))
    column = table[name]
    if column.kind != "number":
        raise InputError(f'"{name}" does not hold numbers. Name a numeric column.', ("describe", "weights"))
    if (bad := ~((column.values >= 0) & (column.values < np.inf))).any():
        problem = f'must be zero or more, but "{name}" is {column.text(int(bad.argmax()))} in row {table.rows[bad][0]}.'
        raise InputError(f"{problem} Leave such rows out with data.filter.", ("describe", "weights"))
    return column.values


def _levels(factor: Column) -> dict[str, int]:
    """Each level's code, in the order to show them."""
    return {level: factor.levels.index(level) for level in shown_order(factor.levels)}


def _groups(column: Column, name: str) -> dict[str, Ints]:
    factor = column if column.coded else as_factor(column)
    if not 0 < len(factor.levels) <= MOST_GROUPS:
        problem = f'"{name}" has {len(factor.levels):,} different values, and a table takes 1 to {MOST_GROUPS} groups.'
        raise InputError(f"{problem} Make groups with cut() under data.derive.", ("describe", "by"))
    return {level: np.flatnonzero(factor.values == code) for level, code in _levels(factor).items()}


@np.errstate(invalid="ignore")
def _count(name: str, factor: Column, rows: _Rows) -> Iterator[LevelCount]:
    order = _levels(factor)
    for group, at in rows.members.items():
        missing, *totals = np.bincount(factor.values[at] + 1, rows.weights[at], len(factor.levels) + 1)
        for level, code in order.items():
            yield LevelCount(name, level, group, float(totals[code]), float(totals[code] / np.sum(totals)))
        if factor.missing.any():
            yield LevelCount(name, None, group, float(missing), nan)


@np.errstate(invalid="ignore", divide="ignore")
def _correlations(columns: Mapping[str, Column], weights: Floats, keys: Describe) -> Iterator[Correlation]:
    """Each pair on the rows that have both, as with R's use = "pairwise.complete.obs"."""
    numbers = {name: column.values for name, column in columns.items() if column.kind == "number"}
    if not 2 <= len(numbers) <= MOST_CORRELATED:
        problem = f"needs 2 to {MOST_CORRELATED} columns of numbers, and there are {len(numbers)}."
        raise InputError(f'{problem} List them under "columns".', ("describe", "correlations"))
    for (first, x), (second, y) in combinations(numbers.items(), 2):
        both = ~np.isnan(x + y) & (weights > 0)
        pair, mass = [x[both], y[both]], weights[both]
        if keys.correlations == "spearman":
            pair = [_ranks(values, mass) for values in pair]
        covariance = np.cov(pair, aweights=mass, ddof=0) if both.sum() > 2 else np.full((2, 2), nan)
        varies = both.any() and all(np.ptp(values) > 0 for values in pair)
        estimate = float(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])) if varies else nan
        yield Correlation(first, second, int(both.sum()), estimate)


def _ranks(values: Floats, weights: Floats) -> Floats:
    """Midranks, with each row repeated by its weight."""
    _, codes = np.unique(values, return_inverse=True)
    mass = np.bincount(codes, weights)
    return np.asarray((np.cumsum(mass) - mass / 2)[codes])
