"""Estimated marginal means and their Tukey-adjusted pairs, as emmeans gives them (Searle, Speed and Milliken, 1980)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product
from math import prod, sqrt

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects.inputs import Inputs
from reportgen.effects.scale import find_scale
from reportgen.errors import InputError
from reportgen.formula import Call, Name, Node, find_column, names_in, parse
from reportgen.questions.groups import groups_of
from reportgen.results.common import Estimate
from reportgen.results.questions import Mean, Means, MeansPair
from reportgen.table import Table
from reportgen.tails import critical, studentized_range_critical, studentized_range_tail, two_sided

MOST_MEANS = 500
MOST_PAIRS = 200  # each of Tukey's p-values is a double integral
_GRID_CELLS = 50_000_000

Groups = Mapping[str, Mapping[str, int]]


def marginal_means(inputs: Inputs, request: str, confidence: float) -> Means:
    """`request` is a factor, cells such as `a:b`, or `a | b` for the levels of a within each level of b."""
    fit = inputs.fit
    predictors = inputs.formula.term_columns
    groups = {name: found for name in predictors if (found := groups_of(inputs, name))}
    factors, by = _read(request, inputs, groups)
    names = (*factors, *by)
    if (count := prod(len(groups[name]) for name in names)) > MOST_MEANS:
        raise InputError(f'"{request}" has {count:,} means, and the limit is {MOST_MEANS}. Merge some levels.')
    cells = [cell[::-1] for cell in product(*(groups[name] for name in reversed(names)))]  # the first changes fastest
    held = {name: float(inputs.table[name].values.mean()) for name in predictors if name not in groups}
    rows = _averaged_rows(inputs, groups, held, names, cells)
    estimates, errors = fit.contrast(rows)
    if (offset := fit.design.offset(inputs.table)) is not None:
        estimates = estimates + offset.mean()
    levels = []
    for cell, row, estimate, error in zip(cells, rows, estimates.tolist(), errors.tolist(), strict=True):
        margin = critical(confidence, fit.joint_df(row[None])) * error
        ends = (estimate - margin, estimate + margin)
        centre, *limits = fit.to_response(np.array([estimate, *ends])).tolist()
        if not min(limits) <= centre <= max(limits):  # a pole of the inverse link lies between them
            limits = [np.nan, np.nan]
        level, within = ":".join(cell[: len(factors)]), ":".join(cell[len(factors) :]) or None
        levels.append(Mean(level, within, estimate, error, *ends, Estimate(centre, *sorted(limits)), cell))
    size = prod(len(groups[name]) for name in factors)
    pairs: list[MeansPair] = []
    for start in range(0, count, size) if count * (size - 1) // 2 <= MOST_PAIRS else ():
        pairs += _pairs(inputs, levels[start : start + size], rows[start : start + size], confidence)
    averaged = tuple(name for name in groups if name not in names)
    return Means(factors, by, tuple(levels), tuple(pairs), find_scale(fit)[0], averaged, held, offset is not None)


def _read(request: str, inputs: Inputs, groups: Groups) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def columns(node: Node) -> Iterator[str]:
        for name in names_in(node):
            try:
                column = find_column(inputs.fit.candidate.swept_columns.get(name, name), inputs.formula.predictors)
            except InputError:
                choices = f"Its factors are: {', '.join(groups)}." if groups else "It has no factor."
                raise InputError(f'"{name}" is not a predictor of this model. {choices}') from None
            if column not in groups:
                raise InputError(f'"{name}" is a number. To compare its values, write factor({name}) in the formula.')
            yield column

    node = Name(request) if request in inputs.formula.predictors else parse(request)
    sides = node.args if isinstance(node, Call) and node.function == "|" else (node,)
    factors, by = tuple(columns(sides[0])), tuple(name for side in sides[1:] for name in columns(side))
    if not factors or len({*factors, *by}) < len(factors) + len(by):
        raise InputError(f'"{request}" must name each factor once, as in a, a:b or a | b.')
    return factors, by


def _averaged_rows(
    inputs: Inputs, groups: Groups, held: Mapping[str, float], names: Sequence[str], cells: Sequence[tuple[str, ...]]
) -> Floats:
    """Each cell's design row, (cells, columns), averaged over the other factors' levels.

    A term is averaged only over its own factors, since the grid of all of them may be vast.
    """
    design, formula = inputs.fit.design, inputs.formula
    out = np.ones((len(cells), len(design.names)))
    averages: dict[tuple[str, ...], Floats] = {}
    for term, columns in zip(formula.terms, design.slices, strict=True):
        others = tuple(name for name in groups if name in term.columns and name not in names)
        if others not in averages:
            if out.size * prod(len(groups[name]) for name in others) > _GRID_CELLS:
                raise InputError(f"would average over too many levels of {', '.join(others)}. Merge some of them.")
            grid = [(*cell, *rest) for cell in cells for rest in product(*(groups[name] for name in others))]
            levels = zip((*names, *others), zip(*grid, strict=True), strict=True)
            table = _table(inputs.table, {name: [groups[name][one] for one in own] for name, own in levels}, held)
            averages[others] = design.matrix(table).reshape(len(cells), -1, out.shape[1]).mean(axis=1)
        out[:, columns] = averages[others][:, columns]
    return out


def _table(fitted: Table, positions: Mapping[str, list[int]], held: Mapping[str, float]) -> Table:
    """Columns that are neither set nor held play no part, and keep the first row's values."""
    table = fitted.take(np.zeros(len(next(iter(positions.values()))), dtype=int))
    table = table.assign({name: fitted[name].take(np.array(rows)) for name, rows in positions.items()})
    return table.assign({name: replace(table[name], values=np.full(len(table), at)) for name, at in held.items()})


def _pairs(inputs: Inputs, means: Sequence[Mean], rows: Floats, confidence: float) -> Iterator[MeansPair]:
    fit = inputs.fit
    first, second = np.array(list(combinations(range(len(means)), 2))).T
    estimates, errors = fit.contrast(rows[second] - rows[first])
    statistics = estimates / errors
    dfs = np.array([fit.joint_df(row[None]) for row in rows[second] - rows[first]]).round(6)
    multiplier, p_values = np.full((2, len(dfs)), np.nan)
    for df in np.unique(dfs):
        multiplier[dfs == df], p_values[dfs == df] = _tukey(statistics[dfs == df], len(means), df, confidence)
    ends = np.column_stack([estimates - multiplier * errors, estimates + multiplier * errors])
    scale, worth = find_scale(fit)
    shown = np.column_stack([estimates * worth, np.sort(ends * worth)])
    if scale in ("ratio", "odds"):
        shown = np.exp(shown)
    numbers = np.column_stack([estimates, errors, statistics, p_values, ends, dfs]).tolist()
    for i, j, (estimate, error, t, p, low, high, df), back in zip(first, second, numbers, shown.tolist(), strict=True):
        one, other = means[i], means[j]
        cells = one.cell, other.cell
        yield MeansPair(one.level, other.level, one.by, estimate, error, t, p, low, high, Estimate(*back), cells, df)


def _tukey(statistics: Floats, means: int, df: float, confidence: float) -> tuple[float, Floats]:
    """How many standard errors each interval reaches out, and the p-values. Two means need no adjustment."""
    if means == 2 or not df > 0:
        return critical(confidence, df), two_sided(statistics, df)
    p_values = [studentized_range_tail(abs(t) * sqrt(2), means, df) for t in statistics]
    return studentized_range_critical(confidence, means, df) / sqrt(2), np.asarray(p_values)
