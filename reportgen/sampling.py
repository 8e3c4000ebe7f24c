"""Bounded samples of rows, so that the cost of a figure does not grow with the data."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats, Ints

_SEED = 20_201
_EXTREMES = 10  # rows kept from each end of an array


def sample_rows(n: int, *arrays: Floats, size: int = 2000) -> Ints:
    """At most `size` of `n` positions, in order: the extremes of each array, and the rest at random.

    With no arrays it is a simple random sample, fit for estimates as well as for drawing.
    """
    if n <= size:
        return np.arange(n)
    drawn = np.random.default_rng(_SEED).choice(n, size, replace=False)
    if not arrays:
        return np.sort(drawn)
    each = max(1, min(_EXTREMES, size // (8 * len(arrays))))
    extremes = np.unique(np.concatenate([_extremes(values, drawn, each) for values in arrays]))
    return np.sort(np.concatenate([extremes, drawn[~np.isin(drawn, extremes)]])[:size])


def sample_cases(n: int, cases: Floats | None, size: int) -> Ints:
    """The row of each of at most `size` random cases, so that a row comes up in proportion to its cases."""
    if cases is None:
        return sample_rows(n, size=size)
    ends = np.cumsum(cases)
    return np.searchsorted(ends, sample_rows(int(ends[-1]), size=size), side="right")


def even_rows(n: int, most: int) -> Ints:
    """At most so many of `n` positions, evenly through them, with both ends."""
    return np.unique(np.linspace(0, n - 1, most).round().astype(int))


def _extremes(values: Floats, drawn: Ints, count: int) -> Ints:
    """Only the few rows beyond the ends of the random sample need sorting."""
    known = drawn[~np.isnan(values[drawn])]
    ends = known[np.argsort(values[known], kind="stable")]
    low, high = (values[ends[:count][-1]], values[ends[-count:][0]]) if len(ends) else (np.inf, -np.inf)
    rows = np.unique(np.concatenate([ends[:count], ends[-count:], np.flatnonzero((values < low) | (values > high))]))
    rows = rows[np.argsort(values[rows], kind="stable")]
    return np.concatenate([rows[:count], rows[-count:]])
