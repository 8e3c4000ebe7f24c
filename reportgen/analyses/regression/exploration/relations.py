"""The outcome against one predictor: a scatter, box plots, or shares of events."""

from __future__ import annotations

import numpy as np

from reportgen.analyses.regression.exploration.describe import level_codes
from reportgen.analyses.regression.exploration.outcome import DrawnOutcome
from reportgen.arrays import Floats, Ints
from reportgen.results.exploration import Boxes, Relation, Scatter, Shares
from reportgen.sampling import sample_rows
from reportgen.table import Column, number_text
from reportgen.tails import wilson

_LEVELS = 10  # as many as can be named beside a small panel
_RANGES, _RANGE_ROWS = 10, 8
_OUTLIERS = 300


@np.errstate(all="ignore")
def strength(column: Column, y: Floats) -> float:
    """The adjusted share of the outcome's variance that this predictor explains alone."""
    known = np.isfinite(y) & np.isfinite(column.values)
    column, y = column.take(known), y[known]
    if len(y) < 3:
        return 0.0
    y = y - y.mean()
    if column.categorical:
        codes = level_codes(column)[0]
        counts = np.bincount(codes)
        explained, used = np.sum(np.bincount(codes, y) ** 2 / np.maximum(counts, 1)), int(np.count_nonzero(counts))
    else:
        x = column.values - column.values.mean()
        explained, used = (x @ y) ** 2 / (x @ x), 2
    share = 1 - (1 - explained / (y @ y)) * (len(y) - 1) / (len(y) - used)
    return float(share) if np.isfinite(share) else -1.0


def relate(name: str, column: Column, outcome: DrawnOutcome, rows: Ints, sets: Ints | None) -> Relation:
    """Summaries use `rows`; a scatter draws its own sample, which keeps the extremes of all rows."""
    rows = rows[np.isfinite(outcome.values[rows])]
    y, groups = outcome.values[rows], _groups(column.take(rows))
    if groups is not None:
        codes, levels = groups
        counts = np.bincount(codes)
        shown = np.sort(np.argsort(-counts, kind="stable")[: min(_LEVELS, int(np.count_nonzero(counts)))])
        parts, names = [y[codes == level] for level in shown], tuple(levels[level] for level in shown)
        omitted = int(np.count_nonzero(counts)) - len(shown)
        if outcome.kind == "binary":
            return _shares(name, np.arange(len(parts), dtype=float), parts, names, omitted)
        return _boxes(name, parts, names, omitted)
    if outcome.kind == "binary":
        return _ranges(name, column.values[rows], y)
    drawn = sample_rows(len(column), column.values, outcome.values)
    return Scatter(name, column.values[drawn], outcome.values[drawn], None if sets is None else sets[drawn])


def _groups(column: Column) -> tuple[Ints, tuple[str, ...]] | None:
    """A number with only two values, such as a 0/1 indicator, is drawn as two groups too."""
    if column.categorical:
        return level_codes(column)
    low, high = column.values.min(), column.values.max()
    upper = column.values == high
    if column.kind == "number" and np.all(upper | (column.values == low)):
        return upper.astype(np.int8), (number_text(low), number_text(high))
    return None


def _boxes(name: str, parts: list[Floats], levels: tuple[str, ...], omitted: int) -> Boxes:
    five, beyond = [], []
    for values in parts:
        lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
        inside = (values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))
        five.append([values[inside].min(initial=lower), lower, median, upper, values[inside].max(initial=upper)])
        beyond.append(values[~inside])
    outliers = np.concatenate(beyond)
    drawn = sample_rows(len(outliers), outliers, size=_OUTLIERS)
    owners = np.repeat(np.arange(len(parts)), [len(values) for values in beyond])
    return Boxes(name, levels, np.array(five), owners[drawn], outliers[drawn], omitted)


def _ranges(name: str, x: Floats, y: Floats) -> Shares:
    count = int(np.clip(len(x) // _RANGE_ROWS, 2, _RANGES))
    ranges = np.searchsorted(np.quantile(x, np.arange(1, count) / count), x)
    members = [ranges == which for which in np.flatnonzero(np.bincount(ranges))]
    return _shares(name, np.array([x[rows].mean() for rows in members]), [y[rows] for rows in members])


def _shares(name: str, x: Floats, parts: list[Floats], levels: tuple[str, ...] = (), omitted: int = 0) -> Shares:
    n, share = np.array([len(part) for part in parts]), np.array([part.mean() for part in parts])
    return Shares(name, x, share, *wilson(share * n, n, 0.95), levels, omitted)
