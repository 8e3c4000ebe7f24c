"""Whether the errors are normal, by the Shapiro-Wilk test of the residuals."""

from __future__ import annotations

import numpy as np

from reportgen import normality
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic

_MATERIAL = 0.98  # W, for example, of errors with a skewness of 0.6
_AVERAGING_ROWS = 60  # with this many to spare, a coefficient is near normal whatever the errors are
_ROWS_FOR_SKEW = 25  # Cochran's rule: and with this many times the square of their skewness
_SKEWED = 0.5


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if fit.family.name != "gaussian" or not evidence.testable:
        return None
    # The approximation holds up to 5,000 values, which is the size of the shared sample.
    values = evidence.residual[evidence.sample]
    if len(values) < 3 or fit.df_residual < 2 or not np.ptp(values) > 1e-10 * np.abs(values).max():
        return CheckResult("too_few" if evidence.few else "untested")
    test = Statistic(*normality.shapiro_wilk(values))
    scores = (values - values.mean()) / values.std()
    skewness, kurtosis = normality.skewness(values), float(np.mean(scores**4) - 3)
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
