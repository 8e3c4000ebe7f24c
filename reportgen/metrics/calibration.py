"""Whether predicted probabilities are too extreme, or too high or low on the whole (Cox, 1958)."""

from __future__ import annotations

from math import inf, nan, sqrt

import numpy as np
from scipy.special import expit, logit

from reportgen.arrays import Floats
from reportgen.metrics.sample import ScoredRows
from reportgen.results.common import Estimate
from reportgen.tails import critical

_ROUNDS = 50
_LONGEST_STEP = 2.0  # in the root mean square of the log odds, so that a poor start cannot overshoot


def calibration(sample: ScoredRows, confidence: float) -> dict[str, Estimate]:
    """The slope is b in logit P(y) = a + b logit(p). The intercept is a, with b held at 1.

    A prediction of exactly 0 or 1 has no log odds, and is left out.
    """
    p = sample.predictions
    inside = (p > 0) & (p < 1)
    if not inside.any() or p.min() < 0 or p.max() > 1:
        return {}
    sample = sample if inside.all() else sample.take(inside)
    odds = logit(sample.predictions)
    columns = np.vstack([np.ones(len(odds)), odds - odds.mean()])
    found = {"calibration_intercept": _last_coefficient(sample, columns[:1], odds, confidence)}
    if np.ptp(odds) < 1e-8:
        return found
    change = _last_coefficient(sample, columns, odds, confidence)
    return found | {"calibration_slope": Estimate(1 + change.value, 1 + change.low, 1 + change.high)}


def _last_coefficient(sample: ScoredRows, columns: Floats, offset: Floats, confidence: float) -> Estimate:
    """Of a logistic regression on `columns`, (k, rows), by Newton's method. NaN if it is infinite.

    The interval is Wald's, from the sandwich where there are groups or sampling weights.
    """
    y, mass, coefficients = sample.target.values, sample.target.mass, np.zeros(len(columns))
    squares = columns @ columns.T / len(y)
    for _ in range(_ROUNDS):
        p = expit(offset + coefficients @ columns)
        information = (columns * (mass * p * (1 - p))) @ columns.T
        if not np.linalg.cond(information) < 1e12 or information[0, 0] < 1e-9 * mass.mean():
            break
        covariance = np.linalg.inv(information)
        step = covariance @ (columns @ (mass * (y - p)))
        length = sqrt(step @ squares @ step)
        coefficients += step / max(length / _LONGEST_STEP, 1)
        if length < 1e-6:
            margin = critical(confidence, inf) * sqrt(covariance[-1, -1])
            if not sample.independent:
                influence = mass.sum() * (covariance[-1] @ columns) * (y - p)
                margin = sample.critical(confidence) * sample.std_error(influence)
            value = float(coefficients[-1])
            return Estimate(value, value - margin, value + margin)
    return Estimate(nan, nan, nan)
