"""Tail areas and quantiles. Infinite residual degrees of freedom give the normal and chi-squared forms."""

from collections.abc import Callable
from math import inf, isfinite, isinf, nan, sqrt

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints

_STEP = 0.1
_HALVINGS = 40


def two_sided(statistics: Floats, df: float) -> Floats:
    below = -np.abs(statistics)
    return 2 * np.asarray(special.ndtr(below) if isinf(df) else special.stdtr(df, below), dtype=np.float64)


def critical(confidence: float, df: float) -> float:
    share = (1 + confidence) / 2
    return float(special.ndtri(share) if isinf(df) else special.stdtrit(df, share))


def t_tail(t: float, df: float, alternative: str = "two-sided") -> float:
    below, above = (float(special.ndtr(x) if isinf(df) else special.stdtr(df, x)) for x in (t, -t))
    return {"less": below, "greater": above}.get(alternative, 2 * min(below, above))


def studentized_range_tail(q: float, means: int, df: float) -> float:
    """The chance that the range of `means` normals exceeds q times the estimate of their SD, as from R's `ptukey`.

    Both integrands are smooth and vanish at either end, so sums on even grids converge geometrically. SciPy's adaptive
    quadrature takes ten to fifty times as long, for each pair of groups.
    """
    if not (q >= 0 and df > 0):
        return nan
    scales, weights = np.ones(1), np.ones(1)
    if isfinite(df):  # the estimate over the true SD, on a grid of its logarithm
        spread = 1 / sqrt(2 * df)
        logs = np.arange(-35 / df - 9 * spread, 9 * spread, min(spread / 2, 0.04))
        scales, weights = np.exp(logs), np.exp(df * (logs - np.expm1(2 * logs) / 2))
    largest = np.arange(-8, 14, _STEP)
    below = special.ndtr(largest)
    with np.errstate(divide="ignore"):  # given the largest value, the chance that another lies out of reach
        far = -np.expm1((means - 1) * np.log1p(-special.ndtr(largest - q * scales[:, None]) / below))
    chances = far @ (means * normal_density(largest) * below ** (means - 1) * _STEP)
    return min(float(weights @ chances / weights.sum()), 1.0)


def studentized_range_critical(confidence: float, means: int, df: float) -> float:
    """R's `qtukey`, which lies between one t limit and Bonferroni's."""
    pairs = means * (means - 1) / 2
    low, high = (sqrt(2) * critical(level, df) for level in (confidence, 1 - (1 - confidence) / pairs))
    return crossing(lambda q: studentized_range_tail(q, means, df), 1 - confidence, low, high)


def crossing(falling: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Where a falling function meets the target, by halving. Importing scipy.optimize would take longer."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > target else (low, middle)
    return (low + high) / 2 if isfinite(high) else nan


def f_tail(statistic: float, df: float, df_residual: float) -> float:
    """For an F statistic, which is a chi-squared over its degrees of freedom when `df_residual` is infinite."""
    if df <= 0 or df_residual <= 0:
        return nan
    statistic = max(statistic, 0.0)
    return float(
        special.chdtrc(df, statistic * df) if isinf(df_residual) else special.fdtrc(df, df_residual, statistic)
    )


def chi_squared_tail(statistic: float, df: float) -> float:
    return f_tail(statistic / df, df, inf) if df else nan


def ratio(top: float, bottom: float) -> float:
    """Division as R does it: infinite or NaN where the bottom is zero."""
    with np.errstate(all="ignore"):
        return float(np.float64(top) / bottom)


def wilson(events: Floats | Ints, n: Floats | Ints, confidence: float) -> tuple[Floats, Floats]:
    """Limits for a share of events, which stay between 0 and 1."""
    z = critical(confidence, inf)
    centre = (events + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(np.maximum(events * (n - events), 0) / n + z**2 / 4) / (n + z**2)
    return centre - half, centre + half


def normal_density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
