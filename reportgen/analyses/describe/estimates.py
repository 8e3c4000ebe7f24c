"""Further statistics of a column of numbers, on request with bootstrap errors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.resampling.shuffle import Shuffler
from reportgen.results.description import ColumnEstimate
from reportgen.spec.keys.describe import Describe

DRAWS_AS_IN_R = 2_000_000  # more would be slow by R's sampler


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


def _compute(names: Sequence[str], x: Floats) -> list[float]:
    return [float(_FUNCTIONS[name](x) if name in _FUNCTIONS else np.percentile(x, float(name[:-1]))) for name in names]


def estimates(
    columns: Mapping[str, Floats], members: Mapping[str | None, Ints | slice], keys: Describe, confidence: float
) -> Iterator[ColumnEstimate]:
    """Each column is resampled within each group, as after R's `set.seed(1)`. The intervals are percentiles."""
    names = list(dict.fromkeys(keys.estimates)) or ["mean", "median"]
    if not columns:
        raise InputError('needs a column of numbers. List one under "columns".', ("describe",))
    draws = (keys.bootstrap or 0) * sum(map(len, columns.values()))
    if draws > limits.DESCRIBED_DRAWS:
        problem = f"would draw {draws:,} values, and the limit is {limits.DESCRIBED_DRAWS:,}."
        raise InputError(f"{problem} Use fewer resamples or columns.", ("describe", "bootstrap"))
    for column, values in columns.items():
        for group, at in members.items():
            x = values[at][~np.isnan(values[at])]
            found = [_compute(names, x) if len(x) > 1 else [np.nan] * len(names)]
            if keys.bootstrap and len(x) > 1:
                shuffler = Shuffler(1, "rejection" if draws <= DRAWS_AS_IN_R else "fast")
                again = [_compute(names, x[shuffler.with_replacement(len(x))]) for _ in range(keys.bootstrap)]
                ends = np.quantile(again, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
                found += [np.std(again, axis=0, ddof=1).tolist(), *ends.tolist()]
            yield from (ColumnEstimate(column, group, *one) for one in zip(names, *found, strict=True))
