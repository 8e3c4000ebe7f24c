"""A formula without an intercept, on data that need one."""

from __future__ import annotations

from dataclasses import replace
from math import sqrt

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.formulas import rewritten
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.tails import two_sided

_MATERIAL = 0.02  # of the deviance


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if fit.design.formula.intercept or not evidence.terms.any() or not evidence.testable or _spans_constant(evidence):
        return None
    formula = rewritten(replace(fit.candidate.formula, intercept=True))
    free = evidence.refitted(replace(fit.candidate, formula=formula), fit.table)
    if free is None or free.fit.rank <= fit.rank or free.fit.df_residual <= 0:
        return None
    statistic = float(free.fit.coefficients[0] / free.fit.coefficient_errors[0])
    p_value = 0.0 if free.exact else float(two_sided(np.array(statistic), free.fit.df_test))
    worse = _error_against_mean(evidence)
    facts = {
        "intercept": float(free.fit.coefficients[0]),
        "statistic": statistic,
        "df": free.fit.df_test if np.isfinite(free.fit.df_test) else None,
        "p_value": p_value,
        "against_mean": worse if worse > 1 else None,
    }
    verdict = judge(p_value, material=free.fit.deviance <= (1 - _MATERIAL) * fit.deviance, few=evidence.few)
    if worse > 1 and verdict == "borderline":
        verdict = "failed"
    return CheckResult(verdict, facts, "serious" if worse > 1 else "warning")


def _spans_constant(evidence: Evidence) -> bool:
    """As the columns of `group` do in `y ~ 0 + group`."""
    root = evidence.root_weights(evidence.positions(evidence.sample))
    constant = np.ones(len(evidence.sample)) if root is None else root
    along = evidence.sample_basis.T @ constant
    return bool(along @ along > (1 - 1e-12) * (constant @ constant))


def _error_against_mean(evidence: Evidence) -> float:
    """The fit's root mean squared error over that of the response's mean."""
    fit = evidence.fit
    spread = np.average((fit.response - np.average(fit.response, weights=fit.weights)) ** 2, weights=fit.weights)
    return sqrt(np.average(fit.residuals() ** 2, weights=fit.weights) / spread) if spread > 0 else 0.0
