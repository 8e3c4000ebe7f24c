"""Tail areas and quantiles. Infinite residual degrees of freedom give the normal and chi-squared forms."""

from math import isinf, nan

import numpy as np
from scipy import special

from reportgen.arrays import Floats


def two_sided(statistics: Floats, df: float) -> Floats:
    below = -np.abs(statistics)
    return 2 * np.asarray(special.ndtr(below) if isinf(df) else special.stdtr(df, below), dtype=np.float64)


def critical(confidence: float, df: float) -> float:
    share = (1 + confidence) / 2
    return float(special.ndtri(share) if isinf(df) else special.stdtrit(df, share))


def f_tail(statistic: float, df: float, df_residual: float) -> float:
    """For an F statistic, which is a chi-squared over its degrees of freedom when `df_residual` is infinite."""
    if df <= 0 or df_residual <= 0:
        return nan
    statistic = max(statistic, 0.0)
    return float(
        special.chdtrc(df, statistic * df) if isinf(df_residual) else special.fdtrc(df, df_residual, statistic)
    )


def ratio(top: float, bottom: float) -> float:
    """Division as R does it: infinite or NaN where the bottom is zero."""
    with np.errstate(all="ignore"):
        return float(np.float64(top) / bottom)
