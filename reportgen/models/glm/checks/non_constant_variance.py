"""Koenker's studentized Breusch-Pagan test: do the predictors explain the squared residuals?"""

from __future__ import annotations

from math import sqrt

import numpy as np
from scipy import special

from reportgen.models.glm.checks.evidence import ONE, SQUARED_RESIDUAL, Evidence
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic

_MATERIAL = 0.2  # the SD across rows of the error variance, as a share of its mean
_VISIBLE = 1.25  # a ratio of spreads that is worth describing


def check(evidence: Evidence) -> CheckResult | None:
    if evidence.fit.family.name != "gaussian" or not evidence.testable or not evidence.terms.any():
        return None
    n, products = evidence.n, evidence.products
    total, left = (matrix[SQUARED_RESIDUAL, SQUARED_RESIDUAL] for matrix in (products.raw, products.left))
    df = n - evidence.fit.df_residual - 1
    # The test needs a constant, which a weighted model or one without an intercept does not span.
    if products.left[ONE, ONE] > products.noise * n:
        left, df = left - products.left[ONE, SQUARED_RESIDUAL] ** 2 / products.left[ONE, ONE], df + 1
    if df < 0.5 or total <= 1e-12 * n or evidence.fit.df_residual < 2:
        return CheckResult("too_few" if evidence.few else "untested")
    statistic = float(n * max(1 - left / total, 0))
    p_value = float(special.chdtrc(df, statistic))
    variation = sqrt(max(statistic - df, 0) * total) / n  # less what chance alone would explain
    handled = evidence.errors != "classical"
    verdict = judge(p_value, material=variation >= _MATERIAL, few=evidence.few, handled=handled)
    facts: dict[str, object] = {"statistic": statistic, "p_value": p_value, "variation": variation}
    if verdict in ("failed", "borderline", "handled"):
        ratio = _spread_ratio(evidence)
        facts |= {
            "ratio": ratio if np.isfinite(ratio) and ratio > 0 and not 1 / _VISIBLE < ratio < _VISIBLE else None,
            "loggable": evidence.loggable if ratio >= _VISIBLE else None,
            "errors": evidence.errors,
            "weighted": evidence.fit.weights is not None,
        }
    return CheckResult(verdict, facts, stored={"breusch_pagan": Statistic(statistic, p_value, df)})


def _spread_ratio(evidence: Evidence) -> float:
    """The residuals' size in the top third of the fitted values, over that in the bottom third."""
    rows = evidence.sample
    fitted, squares = evidence.fit.fitted[evidence.positions(rows)], evidence.residual[rows] ** 2
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    slack = 1e-9 * np.ptp(fitted)  # rows of one group must stay together, whatever their rounding errors
    return float(np.sqrt(squares[fitted >= high - slack].mean() / squares[fitted <= low + slack].mean()))
