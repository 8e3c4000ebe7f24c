"""Tail areas and quantiles. Infinite residual degrees of freedom give the normal and chi-squared forms."""

from math import inf, isfinite, isinf, nan, sqrt

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints


def two_sided(statistics: Floats, df: float) -> Floats:
    below = -np.abs(statistics)
    return 2 * np.asarray(special.ndtr(below) if isinf(df) else special.stdtr(df, below), dtype=np.float64)


def critical(confidence: float, df: float) -> float:
    share = (1 + confidence) / 2
    return float(special.ndtri(share) if isinf(df) else special.stdtrit(df, share))


def studentized_range_critical(confidence: float, means: int, df: float) -> float:
    """R's `qtukey`. Each step is a double integral, so the search starts between one t limit and Bonferroni's."""
    from scipy.optimize import brentq
    from scipy.stats import studentized_range

    pairs = means * (means - 1) / 2
    low, high = (sqrt(2) * critical(level, df) for level in (confidence, 1 - (1 - confidence) / pairs))
    if not isfinite(high):
        return nan
    return float(brentq(lambda q: studentized_range.cdf(q, means, df) - confidence, 0.99 * low, 1.01 * high, xtol=1e-9))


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


def normal_tails(z: float) -> float:
    return float(two_sided(np.asarray(z), inf))


def normal_density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / np.sqrt(2 * np.pi))
