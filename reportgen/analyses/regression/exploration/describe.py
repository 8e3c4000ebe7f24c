"""Descriptives, level counts and correlations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from math import nan, sqrt

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.histograms import histogram
from reportgen.results.exploration import Correlations, Descriptives, LevelCounts
from reportgen.table import LOGICAL_LEVELS, Column

_CHUNK = 32_768  # small enough that four reductions read it from the cache


@np.errstate(all="ignore")
def describe(name: str, values: Floats, rows: Ints, cases: Floats | None = None, *, log: bool = False) -> Descriptives:
    """The mean, SD and range of every value, with the quartiles and histogram of those in `rows`."""
    ordered = np.sort(values[rows])
    if cases is not None:
        values, cases = values[cases > 0], cases[cases > 0]
    n = len(values) if cases is None else float(cases.sum())
    positions = (len(ordered) - 1) * np.array([0.25, 0.5, 0.75])
    below, above = ordered[np.floor(positions).astype(int)], ordered[np.ceil(positions).astype(int)]
    lower, median, upper = map(float, below + (above - below) * (positions % 1))
    total = squares = 0.0
    low = high = median
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK]
        low, high = min(low, float(chunk.min())), max(high, float(chunk.max()))
        # Sums about the median lose no digits when the values lie far from zero.
        centred = chunk - median
        weighted = centred if cases is None else centred * cases[start : start + _CHUNK]
        total, squares = total + float(weighted.sum()), squares + float(weighted @ centred)
    sd = sqrt(max(squares - total * total / n, 0) / (n - 1)) if n > 1 else nan
    bins = histogram(np.log10(ordered) if log else ordered, n)
    if log:
        bins = replace(bins, edges=10**bins.edges)
    return Descriptives(name, median + total / n, sd, low, lower, median, upper, high, bins)


def level_codes(column: Column) -> tuple[Ints, tuple[str, ...]]:
    if column.coded:
        return column.values, column.levels
    return column.values.astype(np.int8), LOGICAL_LEVELS


def count_levels(name: str, column: Column, cases: Floats | None = None) -> LevelCounts:
    codes, levels = level_codes(column)
    counts = np.bincount(codes, cases, minlength=len(levels)).astype(int)
    used = np.flatnonzero(counts)
    return LevelCounts(name, tuple(levels[level] for level in used), tuple(counts[used].tolist()))


@np.errstate(all="ignore")
def correlate(columns: Mapping[str, Floats]) -> Correlations | None:
    varying = {name: values for name, values in columns.items() if values.min() < values.max()}
    if len(varying) < 2:
        return None
    matrix = np.corrcoef(np.array(list(varying.values())))
    return Correlations(tuple(varying), tuple(map(tuple, matrix.tolist())))
