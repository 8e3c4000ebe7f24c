"""Functions whose value is the same for every row: summaries of the fitted rows, and short vectors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from reportgen.arrays import Floats
from reportgen.formula.arguments import within
from reportgen.formula.vectors import Misuse, common, logicals, numbers, numeric
from reportgen.table import Column

_LONGEST = 100_000  # values in a sequence


def _reduce(statistic: Callable[[Floats], ArrayLike], x: Column, na_rm: bool, *, dated: bool, least: int = 1) -> Column:
    values = numeric(x)
    if (missing := x.missing).any():
        if not na_rm:
            raise Misuse("meets missing values, so it would be missing in every row. Add na.rm = TRUE.")
        values = values[~missing]
    result = statistic(values) if len(values) >= least else np.nan
    return numbers(result, "date" if dated and x.kind == "date" else "number")


def mean(x: Column, /, trim: float = 0, na_rm: bool = False) -> Column:
    def trimmed(values: Floats) -> ArrayLike:
        cut = min(int(len(values) * min(trim, 0.5)), (len(values) - 1) // 2)
        return float(np.sort(values)[cut : len(values) - cut].mean())

    return _reduce(trimmed if trim > 0 else np.mean, x, na_rm, dated=True)


def median(x: Column, /, na_rm: bool = False) -> Column:
    return _reduce(np.median, x, na_rm, dated=True)


def dispersion(statistic: Callable[[Floats], ArrayLike], least: int, x: Column, /, *, na_rm: bool = False) -> Column:
    return _reduce(statistic, x, na_rm, dated=False, least=least)


def pooled(statistic: Callable[[Floats], ArrayLike], first: Column, /, *rest: Column, na_rm: bool = False) -> Column:
    return _reduce(statistic, concatenate(first, *rest) if rest else first, na_rm, dated=True)


def quantile(x: Column, /, probs: Floats | None = None, na_rm: bool = False, names: bool = True) -> Column:
    shares = np.linspace(0, 1, 5) if probs is None else probs
    if not ((shares >= 0) & (shares <= 1)).all():
        raise Misuse('needs "probs" between 0 and 1.')
    return _reduce(partial(quantiles, shares=shares), x, na_rm, dated=True)


def quantiles(values: Floats, shares: Floats) -> Floats:
    """R's default quantiles, rounded as R rounds them: which side of a break a row falls on can depend on it."""
    place = 1 + (len(values) - 1) * shares
    low, high = np.floor(place).astype(int) - 1, np.ceil(place).astype(int) - 1
    ordered = np.partition(values, np.union1d(low, high)) if len(shares) else values
    part = place - np.floor(place)
    below, above = ordered[low], ordered[high]
    return np.asarray(np.where(below == above, below, (1 - part) * below + part * above))


def length(x: Column, /) -> Column:
    return numbers(len(x))


def concatenate(*parts: Column) -> Column:
    if not parts:
        return logicals([])
    alike = common(parts)
    return replace(alike[0], values=np.concatenate([part.values for part in alike]))


def span(from_: float, to: float) -> Column:
    return seq(from_, to)


def seq(from_: float = 1, to: float | None = None, by: float | None = None, length_out: int | None = None) -> Column:
    if length_out is not None:
        within("length.out", length_out, 1, _LONGEST)
        if to is None:
            return numbers(from_ + np.arange(length_out) * (1 if by is None else by))
        return numbers(np.linspace(from_, to, length_out))
    if to is None:
        from_, to = 1, from_
    step = (1 if to >= from_ else -1) if by is None else by
    steps = (to - from_) / step + 1e-10 if step else -1
    if not 0 <= steps < _LONGEST:
        raise Misuse(f"must reach its end within {_LONGEST:,} steps. Check its ends and the step.")
    values = from_ + np.arange(int(steps) + 1) * float(step)
    return numbers(np.minimum(values, to) if step > 0 else np.maximum(values, to))


SUMMARIES: dict[str, Callable[..., Column]] = {
    "mean": mean,
    "median": median,
    "sd": partial(dispersion, partial(np.std, ddof=1), 2),
    "var": partial(dispersion, partial(np.var, ddof=1), 2),
    "IQR": partial(dispersion, lambda values: np.diff(quantiles(values, np.array([0.25, 0.75]))), 1),
    "mad": partial(dispersion, lambda values: 1.4826 * np.median(np.abs(values - np.median(values))), 1),
    "sum": partial(dispersion, np.sum, 0),
    "min": partial(pooled, np.min),
    "max": partial(pooled, np.max),
    "range": partial(pooled, lambda values: [values.min(), values.max()]),
    "quantile": quantile,
    "length": length,
}
VECTORS: dict[str, Callable[..., Column]] = {"c": concatenate, ":": span, "seq": seq}
