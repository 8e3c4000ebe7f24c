"""Fisher's exact test where scipy has none (beyond 2 by 2) or takes minutes (the odds ratio of large counts)."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

from reportgen.errors import InputError

MOST_TABLES = 5_000_000  # partly filled tables at one time
_MOST_STEPS = 40_000_000
_TOO_LARGE = "the table is too large for Fisher's exact test. Use chi_squared, or merge some levels."


def odds_ratio(counts: NDArray[Any], tail: float) -> tuple[float, float, float]:
    """Given the margins of a 2 by 2 table, the odds ratios at which it is the mean, or has `tail` on either side."""
    (a, b), (c, d) = counts
    reach = int(50 * np.sqrt(counts.min() + 1))  # tables further away have no probability to speak of
    shift = np.arange(-min(a, d, reach), min(b, c, reach) + 1)
    log_ways = -(gammaln(a + shift + 1) + gammaln(b - shift + 1) + gammaln(c - shift + 1) + gammaln(d + shift + 1))

    def solve(values: NDArray[Any], target: float) -> float:
        return float(
            np.exp(scipy.optimize.brentq(lambda log: softmax(log_ways + log * shift) @ values - target, -99, 99))
        )

    low = solve(shift >= 0, tail) if a and d else 0.0
    high = solve(shift <= 0, tail) if b and c else np.inf
    return (solve(shift, 0) if counts.all() else high if low else 0.0), low, high


def exact_p_value(counts: NDArray[Any]) -> float:
    """The total probability of the tables with these margins that are no likelier than this one.

    Columns are filled from the smallest. Partial tables that leave the same row totals and are equally likely are
    merged, and the ways to fill the last two columns are listed once for each set of row totals.
    """
    table = counts if counts.shape[0] <= counts.shape[1] else counts.T
    rows, columns = table.sum(axis=1), np.sort(table.sum(axis=0))
    if rows.sum() > MOST_TABLES:
        raise InputError(_TOO_LARGE)
    log_factorial = gammaln(np.arange(rows.sum() + 1) + 1)
    margins = log_factorial[rows].sum() + log_factorial[columns].sum() - log_factorial[-1]
    observed = margins - log_factorial[table].sum() + 1e-7
    left, log_p, ways = rows[None].astype(np.int32), np.array([margins]), np.ones(1)
    for total in columns[:-2]:
        origin, cells = _fillings(left, total)
        left, log_p = np.sort(left[origin] - cells), log_p[origin] - log_factorial[cells].sum(axis=1)
        order = np.lexsort((log_p, *left.T))
        left, log_p = left[order], log_p[order]
        starts = np.flatnonzero(np.r_[True, np.diff(left, axis=0).any(axis=1) | (np.diff(log_p) > 1e-10)])
        left, log_p, ways = left[starts], log_p[starts], np.add.reduceat(ways[origin][order], starts)
    starts = np.flatnonzero(np.r_[True, np.diff(left, axis=0).any(axis=1)])
    p_value, steps = 0.0, 0
    for start, stop in zip(starts, [*starts[1:], len(left)], strict=True):
        cells = _fillings(left[start : start + 1], columns[-2])[1]
        if (steps := steps + len(cells)) > _MOST_STEPS:
            raise InputError(_TOO_LARGE)
        rest = np.sort(-(log_factorial[cells] + log_factorial[left[start] - cells]).sum(axis=1))
        cumulative = np.r_[0, np.exp(rest - rest[-1]).cumsum()]
        reached = np.searchsorted(rest, observed - log_p[start:stop], "right")
        p_value += (ways[start:stop] * np.exp(log_p[start:stop] + rest[-1]) * cumulative[reached]).sum()
    return min(float(p_value), 1)


def _fillings(left: NDArray[Any], total: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Every column of this total within each set of row totals (sets, rows): its set's index, and its cells."""
    origin, cells = np.arange(len(left)), np.zeros((len(left), 0), np.int32)
    for row in range(left.shape[1]):
        needed = total - cells.sum(axis=1)
        least = np.maximum(needed - left[:, row + 1 :].sum(axis=1)[origin], 0)
        choices = np.minimum(needed, left[origin, row]) - least + 1
        if choices.sum() > MOST_TABLES:
            raise InputError(_TOO_LARGE)
        parent = np.repeat(np.arange(len(origin)), choices)
        cell = least[parent] + np.arange(len(parent)) - (choices.cumsum() - choices)[parent]
        origin, cells = origin[parent], np.column_stack([cells[parent], cell.astype(np.int32)])
    return origin, cells
