"""Further statistics of a column of numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.results.description import ColumnEstimate
from reportgen.table import Column


def _moment(x: Floats, power: int) -> float:
    """Standardized by the sample SD, as in psych::describe."""
    return float(np.mean(((x - x.mean()) / x.std(ddof=1)) ** power)) if np.ptp(x) else np.nan


_FUNCTIONS: Mapping[str, Callable[[Floats], float]] = {
    "mean": np.mean,
    "median": np.median,
    "sd": lambda x: x.std(ddof=1),
    "se": lambda x: x.std(ddof=1) / len(x) ** 0.5,
    "variance": lambda x: x.var(ddof=1),
    "iqr": lambda x: np.ptp(np.quantile(x, [0.25, 0.75])),
    "skewness": lambda x: _moment(x, 3),
    "kurtosis": lambda x: _moment(x, 4) - 3,
}


def estimates(
    columns: Mapping[str, Column], members: Mapping[str | None, Ints | slice], names: Sequence[str]
) -> Iterator[ColumnEstimate]:
    numbers = {name: column.values for name, column in columns.items() if column.kind == "number"}
    if names and not numbers:
        raise InputError('needs a column of numbers. List one under "columns".', ("describe", "estimates"))
    for (column, values), (group, at), name in product(numbers.items(), members.items(), dict.fromkeys(names)):
        x = values[at][~np.isnan(values[at])]
        function = _FUNCTIONS.get(name) or partial(np.percentile, q=float(name[:-1]))
        yield ColumnEstimate(column, group, name, float(function(x)) if len(x) > 1 else np.nan)
