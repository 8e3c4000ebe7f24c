"""The numbers behind box plots and Q-Q plots. Arrays have the shape (rows,)."""

from __future__ import annotations

import numpy as np
from scipy import special

from reportgen.arrays import Floats


def five_numbers(values: Floats) -> Floats:
    """The quartiles, between the furthest values that lie within 1.5 interquartile ranges of them."""
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[(values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))]
    return np.array([inside.min(initial=lower), lower, median, upper, inside.max(initial=upper)])


def normal_quantiles(n: int) -> Floats:
    """R's `qnorm(ppoints(n))`."""
    offset = 3 / 8 if n <= 10 else 1 / 2
    return np.asarray(special.ndtri((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset)))


def quartile_line(values: Floats, at: Floats) -> Floats:
    """The line of a Q-Q plot, which joins the first and third quartiles."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    return np.asarray((lower + upper) / 2 + at * (upper - lower) / (2 * special.ndtri(0.75)))
