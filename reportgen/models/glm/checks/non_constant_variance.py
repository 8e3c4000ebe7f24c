"""Koenker's studentized Breusch-Pagan test: do the predictors explain the squared residuals?"""

from __future__ import annotations

from dataclasses import asdict
from math import sqrt

import numpy as np

from reportgen.models.glm.checks import corrections
from reportgen.models.glm.checks.evidence import ONE, SQUARED_RESIDUAL, Evidence
from reportgen.models.glm.checks.spreads import clearest_spread, funnel_p_value
from reportgen.models.glm.checks.verdicts import CLEAR, DETECTED, CheckResult, judge
from reportgen.results.diagnostics import Statistic
from reportgen.tails import chi_squared_tail, ratio

_MATERIAL = 0.2  # the SD across rows of the error variance, as a share of its mean
# Ratios of the largest residual SD to the smallest, among groups of rows.
_VISIBLE, _LARGE, _GROSS = 1.5, 2.0, 3.0
_WIDER = 1.25
_FUNNEL_ROWS = 30  # on fewer, a third test of the spread raises too many false alarms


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
    p_value = chi_squared_tail(statistic, df)
    variation = sqrt(max(statistic - df, 0) * total) / n  # less what chance alone would explain
    spread = clearest_spread(evidence)
    size = ratio(spread.high, spread.low) if spread else 1.0
    # Breusch-Pagan has little power against a spread that rises and falls, or in a model of many columns.
    by_groups = spread is not None and size >= _LARGE and spread.p_value < CLEAR <= p_value
    decisive = spread.p_value if spread and by_groups else p_value
    # Both lose power on a funnel among few rows, where one large residual swamps them.
    funnel = funnel_p_value(evidence) if decisive >= CLEAR and size >= _LARGE and n >= _FUNNEL_ROWS else 1.0
    decisive = funnel if funnel < CLEAR else decisive
    handled = evidence.errors != "classical"
    material = variation >= _MATERIAL or size >= _LARGE or (decisive < CLEAR and _widening(evidence) >= _WIDER)
    verdict = judge(decisive, material=material, few=evidence.few, handled=handled)
    if verdict == "borderline" and size >= _GROSS and spread and spread.p_value < DETECTED:
        verdict = "failed"
    raised = verdict in ("failed", "borderline")
    robust = corrections.robust(evidence.fit) if raised else None
    consequences = corrections.consequences(evidence, robust) if robust else {}
    harmless = consequences.get("harmless")
    if harmless and spread and size < _VISIBLE:
        verdict = "slight"
    facts = {
        "statistic": statistic,
        "df": df,
        "p_value": p_value,
        "variation": variation,
        "spread": asdict(spread) if spread and size >= _VISIBLE else None,
        "by_groups": by_groups,
        "funnel": funnel if funnel < CLEAR else None,
        "errors": evidence.errors,
        "weighted": evidence.fit.weights is not None,
        **consequences,
    }
    matters = not harmless or (size >= _LARGE and evidence.dataset.new is not None)  # to prediction intervals
    stored = {"breusch_pagan": Statistic(statistic, p_value, df)}
    return CheckResult(verdict, facts, "warning" if matters else "note", stored, corrected=robust)


def _widening(evidence: Evidence) -> float:
    """The most that a sandwich widens a slope's error, among the sampled rows. A few far ones are enough for that."""
    inverse, squares = evidence.fit.inverse_r_factor, evidence.residual[evidence.sample] ** 2
    pulls = (evidence.matrix(evidence.sample) @ inverse @ inverse[evidence.terms > 0].T) ** 2
    return float(np.sqrt(np.fmax.reduce(squares @ pulls / (squares.mean() * pulls.sum(axis=0)))))
