"""The Shapiro-Wilk test of the residuals, by the approximations in Royston (1992) and (1995).

It is written out because importing scipy.stats would add about 0.3 s to every linear model's report.
"""

from __future__ import annotations

from math import asin, exp, log, pi, sqrt

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from reportgen.arrays import Floats
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic

_MATERIAL = 0.98  # W, for example, of errors with a skewness of 0.6
_AVERAGING_ROWS = 100  # with this many to spare, a coefficient is near normal whatever the errors are
_ROWS_FOR_SKEW = 25  # Cochran's rule: and with this many times the square of their skewness
_SKEWED = 0.5

# Corrections to the two outermost weights, as polynomials in 1 / sqrt(n).
_OUTER = (
    (0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if fit.family.name != "gaussian" or not evidence.testable:
        return None
    # The approximation holds up to 5,000 values, which is the size of the shared sample.
    values = evidence.residual[evidence.sample]
    if len(values) < 3 or fit.df_residual < 2 or not np.ptp(values) > 1e-10 * np.abs(values).max():
        return CheckResult("too_few" if evidence.few else "untested")
    test = shapiro_wilk(values)
    scores = (values - values.mean()) / values.std()
    skewness, kurtosis = float(np.mean(scores**3)), float(np.mean(scores**4) - 3)
    many = fit.df_residual >= max(_AVERAGING_ROWS, _ROWS_FOR_SKEW * skewness**2)
    bootstrap, predicts = bool(fit.candidate.options.bootstrap), evidence.dataset.new is not None
    facts = {
        "statistic": test.statistic,
        "p_value": test.p_value,
        "sampled": len(values) if len(values) < evidence.n else None,
        "skewness": skewness,
        "kurtosis": kurtosis,
        "shape": _shape(skewness, kurtosis),
        "many": many,
        "bootstrap": bootstrap,
        "qualified": many,
        "family": _better_family(evidence),
    }
    material = test.statistic < _MATERIAL
    verdict = judge(test.p_value, material=material, few=evidence.few, handled=bootstrap and not predicts)
    return CheckResult(verdict, facts, "note" if many and not predicts else "warning", {"shapiro_wilk": test})


def _shape(skewness: float, kurtosis: float) -> str:
    if abs(skewness) > _SKEWED:
        return "right" if skewness > 0 else "left"
    return "heavy" if kurtosis > 0 else "light"


def _better_family(evidence: Evidence) -> str | None:
    """The family for a response that is plainly binary, or plainly a small count."""
    y = evidence.fit.response[evidence.positions(evidence.sample)]
    if evidence.fit.transform or y.min() != 0 or not np.array_equal(y, np.round(y)):
        return None
    if y.max() == 1:
        return "binomial"
    return "quasipoisson" if np.median(y) < y.mean() <= 10 else None


def shapiro_wilk(values: Floats) -> Statistic:
    """For 3 to 5,000 values that are not all equal."""
    ordered = np.sort(values - values.mean())
    ordered /= ordered[-1] - ordered[0]
    w = min(float((_weights(len(ordered)) @ ordered) ** 2 / (ordered @ ordered)), 1.0)
    return Statistic(w, _p_value(w, len(ordered)))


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
