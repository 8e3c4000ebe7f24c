"""The outcome against one predictor: a scatter, box plots, or shares of events."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.analyses.regression.exploration.describe import level_codes
from reportgen.analyses.regression.exploration.outcome import DrawnOutcome
from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula.natural_order import natural_order
from reportgen.quantiles import five_numbers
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


def relate(
    name: str, column: Column, outcome: DrawnOutcome, rows: Ints, sets: Ints | None, log: bool = False
) -> Relation:
    """Summaries use `rows`; a scatter draws its own sample, which keeps the extremes of all rows."""
    if outcome.weights is not None:
        rows = np.flatnonzero(outcome.weights)
    rows = rows[np.isfinite(outcome.values[rows])]
    y, groups = outcome.values[rows], _groups(column.take(rows))
    weights = np.ones(len(y)) if outcome.weights is None else outcome.weights[rows]
    pooled = outcome.kind == "binary" or outcome.weights is not None
    if groups is not None:
        codes, levels = groups
        counts = np.bincount(codes, weights)
        commonest = np.argsort(-counts, kind="stable")[: min(_LEVELS, int(np.count_nonzero(counts)))]
        names = tuple(natural_order([levels[level] for level in np.sort(commonest)]))
        members = [codes == levels.index(level) for level in names]
        omitted = int(np.count_nonzero(counts)) - len(names)
        if not pooled and log:  # the fences belong on the scale that is drawn
            boxes = _boxes(name, [np.log(y[member]) for member in members], names, omitted)
            return replace(boxes, five=np.exp(boxes.five), outliers=np.exp(boxes.outliers))
        if not pooled:
            return _boxes(name, [y[member] for member in members], names, omitted)
        shares = _shares(name, np.arange(len(names), dtype=float), members, y, weights, outcome.kind)
        return replace(shares, levels=names, omitted=omitted)
    if pooled:
        x = column.values[rows]
        members = _ranges(x, weights.sum() if outcome.kind != "rate" else len(x))
        centres = np.array([np.average(x[member], weights=weights[member]) for member in members])
        shares = _shares(name, centres, members, y, weights, outcome.kind)
        return replace(shares, ranges=any(np.ptp(x[member]) for member in members))
    drawn = sample_rows(len(column), column.values, outcome.values)
    return Scatter(name, column.values[drawn], outcome.values[drawn], None if sets is None else sets[drawn])


def _groups(column: Column) -> tuple[Ints, tuple[str, ...]] | None:
    """A number with only two values, such as a 0/1 indicator, is drawn as two groups too."""
    if column.categorical:
        return level_codes(column)
    low, high = column.values.min(), column.values.max()
    upper = column.values == high
    if column.kind == "number" and low < high and np.all(upper | (column.values == low)):
        short = [round(float(value), 3) if abs(value) >= 0.1 else float(f"{value:.3g}") for value in (low, high)]
        return upper.astype(np.int8), tuple(map(number_text, short if short[0] != short[1] else (low, high)))
    return None


def _boxes(name: str, parts: list[Floats], levels: tuple[str, ...], omitted: int) -> Boxes:
    five = np.array([five_numbers(values) for values in parts])
    beyond = [values[(values < low) | (values > high)] for values, (low, *_, high) in zip(parts, five, strict=True)]
    outliers = np.concatenate(beyond)
    drawn = sample_rows(len(outliers), outliers, size=_OUTLIERS)
    owners = np.repeat(np.arange(len(parts)), [len(values) for values in beyond])
    return Boxes(name, levels, five, owners[drawn], outliers[drawn], omitted)


def _ranges(x: Floats, cases: float) -> list[Bools]:
    """The rows in each of a few ranges that have about as many."""
    count = int(np.clip(cases // _RANGE_ROWS, 2, _RANGES))
    ranges = np.searchsorted(np.quantile(x, np.arange(1, count) / count), x)
    return [ranges == which for which in np.flatnonzero(np.bincount(ranges))]


def _shares(name: str, x: Floats, members: list[Bools], y: Floats, weights: Floats, kind: str) -> Shares:
    """A rate has no interval, which would depend on the dispersion."""
    n, events = (np.array([values[member].sum() for member in members]) for values in (weights, weights * y))
    low, high = (events / n, events / n) if kind == "rate" else wilson(events, n, 0.95)
    return Shares(name, x, events / n, low, high)
