"""Intervals for effect sizes, by inverting the noncentral distribution of the test's statistic (Steiger, 2004)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from scipy import special

from reportgen.results.common import Estimate
from reportgen.tails import critical, crossing


def cohens_d(d: float, scale: float, df: float, confidence: float) -> Estimate:
    """`d / scale` has a noncentral t distribution."""
    t = d / scale
    spread = math.sqrt(1 + t * t / (2 * df))
    low, high = _noncentrality(lambda shift: special.nctdtr(df, shift, t), t, spread, -math.inf, confidence)
    return Estimate(d, low * scale, high * scale)


def eta_squared(f: float, df: float, df2: float, confidence: float) -> Estimate:
    centre = f * df
    spread = math.sqrt(2 * df + 4 * centre + 2 * centre**2 / df2)
    low, high = _noncentrality(lambda shift: special.ncfdtr(df, df2, shift, f), centre, spread, 0, confidence)
    value, n = centre / (centre + df2), df + df2 + 1
    return Estimate(value, low / (low + n), max(value, high / (high + n)))


def cramers_v(chi_squared: float, df: float, greatest: float, confidence: float) -> Estimate:
    """`greatest` is the statistic at which the size is 1."""
    spread = math.sqrt(2 * df + 4 * chi_squared)
    low, high = _noncentrality(lambda shift: special.chndtr(chi_squared, df, shift), chi_squared, spread, 0, confidence)
    value = math.sqrt(chi_squared / greatest)
    return Estimate(value, math.sqrt(low / greatest), max(value, math.sqrt(high / greatest)))


def rank_biserial(r: float, error: float, confidence: float) -> Estimate:
    """An approximation on Fisher's z scale, with the standard error of r under the null hypothesis."""
    z, margin = math.atanh(r) if abs(r) < 1 else math.nan, critical(confidence, math.inf) * error
    return Estimate(r, math.tanh(z - margin), math.tanh(z + margin))


def _noncentrality(
    cdf: Callable[[float], Any], centre: float, spread: float, least: float, confidence: float
) -> tuple[float, float]:
    def solve(target: float) -> float:
        low, high = centre, centre
        while cdf(low) < target and low > least:
            low = max(least, low - spread)
        while cdf(high) > target:
            high += spread
        if math.isnan(cdf(low) + cdf(high)):
            return math.nan
        return least if cdf(low) < target else crossing(cdf, target, low, high)

    if abs(centre) > 1e9:  # beyond what the distributions can be computed for
        return math.nan, math.nan
    return solve((1 + confidence) / 2), solve((1 - confidence) / 2)
