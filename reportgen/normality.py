"""The Shapiro-Wilk test, by the approximations in Royston (1992) and (1995).

It is written out because importing scipy.stats would add 0.4 s to nearly every report.
"""

from __future__ import annotations

from math import asin, exp, log, pi, sqrt

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from reportgen.arrays import Floats

# Corrections to the two outermost weights, as polynomials in 1 / sqrt(n).
_OUTER = (
    (0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value, for 3 to 5,000 values that are not all equal."""
    ordered = np.sort(values - values.mean())
    ordered /= ordered[-1] - ordered[0]
    w = min(float((_weights(len(ordered)) @ ordered) ** 2 / (ordered @ ordered)), 1.0)
    return w, _p_value(w, len(ordered))


def _weights(n: int) -> Floats:
    scores: Floats = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / np.sqrt(scores @ scores)
    if n == 3:
        return weights
    ends = 2 if n > 5 else 1
    outer = np.array([weights[-1 - i] + polyval(n**-0.5, _OUTER[i]) for i in range(ends)])
    inner = scores[ends:-ends]
    return np.concatenate([-outer, inner * np.sqrt((1 - 2 * outer @ outer) / (inner @ inner)), outer[::-1]])


def _p_value(w: float, n: int) -> float:
    if n == 3:
        return max(6 / pi * (asin(sqrt(w)) - pi / 3), 0.0)
    if w == 1:
        return 1.0
    y = log(1 - w)
    if n <= 11:
        y = -log(0.459 * n - 2.273 - y)
        mean = polyval(n, (0.5440, -0.39978, 0.025054, -0.0006714))
        sd = exp(polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322)))
    else:
        mean = polyval(log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        sd = exp(polyval(log(n), (-0.4803, -0.082676, 0.0030302)))
    return float(special.ndtr((mean - y) / sd))
