"""Predictors that the file itself holds as a power or a product of others, such as `exper` and `expersq`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.formula import quote_name
from reportgen.sampling import sample_rows
from reportgen.table import Table

_MOST_COLUMNS, _SCREENED_ROWS, _FEWEST_ROWS = 40, 200, 8
_DIVISORS = (1, 10, 100, 1000, 10_000)
SINGLE_PRECISION = 1e-6  # in which Stata stores a generated column


def stored_terms(table: Table, predictors: Sequence[str]) -> dict[str, str]:
    """Each such column with its R expression. A few rows suggest one, and every row must bear it out."""
    names = [name for name in predictors if table[name].kind == "number"]
    if not 1 < len(names) <= _MOST_COLUMNS or len(table) < _FEWEST_ROWS:
        return {}
    rows = sample_rows(len(table), size=_SCREENED_ROWS)
    screened = np.array([table[name].values[rows] for name in names])
    found: dict[str, str] = {}
    parts: set[str] = set()
    with np.errstate(over="ignore", invalid="ignore"):
        for factors, divisor in _products(names, screened):
            product = screened[[names.index(name) for name in factors]].prod(axis=0) / divisor
            for place in np.flatnonzero(_equal(screened, product) & product.any()):
                name = names[place]
                if name in (*factors, *found, *parts) or not found.keys().isdisjoint(factors):
                    continue
                if _equal(table[name].values, np.prod([table[one].values for one in factors], axis=0) / divisor):
                    found[name] = f"{' * '.join(map(quote_name, factors))} / {divisor}"
                    parts.update(factors)
    return found


def _products(names: list[str], values: Floats) -> Iterator[tuple[tuple[str, ...], int]]:
    """The factors and the divisor of each. A power of a column of two values is only that column again."""
    for name, own in zip(names, values, strict=True):
        if len(np.unique(own)) > 2:
            yield from (((name,) * power, divisor) for power in (2, 3) for divisor in _DIVISORS)
    yield from ((pair, 1) for pair in combinations(names, 2))


def _equal(columns: Floats, product: Floats) -> Bools:
    return np.asarray((np.abs(columns - product) <= SINGLE_PRECISION * np.abs(product)).all(axis=-1))
