"""Columns that are tied to the response by arithmetic, so that a model of them would only recover a definition."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.sampling import sample_rows
from reportgen.starter.columns import known
from reportgen.table import Column, Table

_ROWS = 1000
_MOST_PARTS = 120
_SPARE_ROWS = 5  # beyond the coefficients, so that a perfect fit is no accident
_MISTYPED = 0.05  # the share of rows in which a total may be wrong
_TOTAL = re.compile(r"(?i)total|sum|mean|average")


@dataclass(frozen=True)
class RoundedNumbers:
    values: Floats  # NaN where missing
    blur: float  # the standard deviation of the error that rounding left


def restates(column: Column, response: Floats) -> bool:
    """Whether a column moves only one way as the response rises, as its logarithm, its rank or its bands do."""
    values, outcome = known(column), response[~column.missing]
    if len(values) < 30:
        return False
    if column.coded:  # each level stands at its mean response
        levels = np.unique(values, return_inverse=True)[1]
        values = (np.bincount(levels, outcome) / np.bincount(levels))[levels]
    if np.ptp(values) == 0:
        return False
    return any((np.diff(signed[np.lexsort((signed, outcome))]) >= 0).all() for signed in (values, -values))


def tied_to(table: Table, response: str, candidates: Sequence[str]) -> set[str]:
    """The parts of a response that is a sum, mean, difference, product, ratio or extreme; or the total of its kind."""
    table = table.take(sample_rows(len(table), size=_ROWS))
    left = [name for name in candidates if table[name].kind in ("number", "logical")]
    tied: set[str] = set()
    while parts := _parts(table, response, left):
        if total := _total_of_response(list(table.columns), response, parts):
            found = {total}
        else:
            # A subtotal of the parts is a part too.
            found = {*parts} | {name for name in left if name not in parts and _parts(table, name, [*parts, *tied])}
        tied |= found
        left = [name for name in left if name not in found]
    return tied


def _total_of_response(order: list[str], response: str, parts: Mapping[str, float]) -> str | None:
    """Where the response is itself one of several items, only their total gives it away."""
    rising = [name for name, slope in parts.items() if slope > 0]
    if len(rising) != 1:
        return None
    is_last = rising[0] == max([response, *parts], key=order.index)
    return rising[0] if is_last or (len(parts) > 2 and _TOTAL.search(rising[0])) else None


def _parts(table: Table, target: str, names: Sequence[str]) -> dict[str, float]:
    """The columns from which the target can be computed, each with its slope. Empty if there are none."""
    table = table.take(~table[target].missing)
    if not names or len(table) <= _SPARE_ROWS:
        return {}
    outcome = _numbers(table[target].values, exact=False)
    plain = {name: _numbers(table[name].values) for name in names}
    blanks_as_zero = {name: RoundedNumbers(np.nan_to_num(one.values), one.blur) for name, one in plain.items()}
    return (
        _linear(outcome, blanks_as_zero)
        or _linear(outcome, plain)
        or _linear(_logged(outcome), {name: _logged(one) for name, one in plain.items()})
        or _linear(_logged(outcome), {name: _logged(_remainder(one)) for name, one in plain.items()})
        or _extreme(outcome.values, plain)
    )


def _numbers(values: Floats, exact: bool = True) -> RoundedNumbers:
    """With `exact`, whole numbers and a design's few settings are taken to be unrounded."""
    seen = np.unique(values[np.isfinite(values)])
    places = next((n for n in range(10) if np.allclose(seen, seen.round(n), rtol=1e-13, atol=0)), 10)
    unrounded = exact and (places == 0 or len(seen) <= 10)
    return RoundedNumbers(values, 0.0 if unrounded else 10.0**-places / 12**0.5)


def _logged(numbers: RoundedNumbers) -> RoundedNumbers:
    positive = np.where(numbers.values > 0, numbers.values, np.nan)
    if np.isnan(positive).all():
        return RoundedNumbers(positive, 0.0)
    return RoundedNumbers(np.log(positive), float(np.nanmean((numbers.blur / positive) ** 2) ** 0.5))


def _remainder(numbers: RoundedNumbers) -> RoundedNumbers:
    """What a share such as a discount leaves."""
    is_share = not ((numbers.values < 0) | (numbers.values >= 1)).any()
    return RoundedNumbers(1 - numbers.values, numbers.blur) if is_share else numbers


def _extreme(outcome: Floats, candidates: Mapping[str, RoundedNumbers]) -> dict[str, float]:
    """The columns of which the outcome is the largest, or the smallest, in every row."""
    for beyond in (np.greater, np.less):
        equal = {
            name: one.values == outcome for name, one in candidates.items() if not beyond(one.values, outcome).any()
        }
        equal = {name: rows for name, rows in equal.items() if rows.any()}
        if len(outcome) >= 20 and len(equal) > 1 and np.any(list(equal.values()), axis=0).all():
            return dict.fromkeys(equal, 1.0)
    return {}


def _linear(outcome: RoundedNumbers, candidates: Mapping[str, RoundedNumbers]) -> dict[str, float]:
    """The slopes of a least-squares fit that leaves no more than rounding would. Empty if there is no such fit."""
    rows = np.isfinite(outcome.values)
    least = max(min(30, rows.sum()), rows.sum() // 10)
    names = []
    for name in sorted(candidates, key=lambda name: np.isnan(candidates[name].values).sum()):
        if (complete := rows & np.isfinite(candidates[name].values)).sum() >= least:
            rows = complete
            names.append(name)
    if not names or rows.sum() <= _SPARE_ROWS or np.ptp(outcome.values[rows]) == 0:
        return {}
    y = outcome.values[rows]
    x = np.column_stack([candidates[name].values[rows] for name in names])
    chosen = _forward(x - x.mean(axis=0), y - y.mean())
    names = [names[index] for index in chosen]
    scales = x[:, chosen].std(axis=0)
    x = np.column_stack([(x[:, chosen] - x[:, chosen].mean(axis=0)) / scales, np.ones(len(y))])

    kept = np.arange(len(y))
    for _ in range(3):
        residuals = y - x @ np.linalg.lstsq(x[kept], y[kept])[0]
        kept = np.argsort(np.abs(residuals))[: len(y) - int(_MISTYPED * len(y))]
    inverse = np.linalg.pinv(x[kept])
    slopes = inverse @ y[kept]
    error = np.linalg.norm(y[kept] - x[kept] @ slopes) / max(len(kept) - x.shape[1], 1) ** 0.5
    error = max(error, 1e-7 * y.std())
    needed = np.flatnonzero(np.abs(slopes) > 5 * error * np.linalg.norm(inverse, axis=1))
    parts = {names[index]: float(slopes[index] / scales[index]) for index in needed if index < len(names)}
    rounding = np.linalg.norm([outcome.blur, *(slope * candidates[name].blur for name, slope in parts.items())])
    spread = y[kept].std()
    slack = 1.2 + 2 / len(y) ** 0.5  # few rows may all happen to round far
    return parts if error <= min(max(slack * rounding, 1e-5 * spread), 0.15 * spread) else {}


def _forward(x: Floats, y: Floats) -> list[int]:
    """Columns of the centred x (n, p), each time the one that most reduces the squared residuals of y (n,)."""
    room = len(y) - _SPARE_ROWS
    steps = x.shape[1] if x.shape[1] <= room else len(y) // 5  # a search among many columns finds perfect fits
    floor, goal = 1e-7 * np.linalg.norm(x, axis=0), 1e-9 * np.linalg.norm(y)
    chosen: list[int] = []
    while len(chosen) < min(steps, _MOST_PARTS) and np.linalg.norm(y) > goal:
        sizes = np.linalg.norm(x, axis=0)
        if not (new := np.flatnonzero(sizes > floor)).size:
            break
        best = int(new[np.argmax(np.abs(y @ x)[new] / sizes[new])])
        unit = x[:, best] / sizes[best]
        x, y = x - np.outer(unit, unit @ x), y - unit * (unit @ y)
        chosen.append(best)
    return chosen
