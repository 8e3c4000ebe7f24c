"""Ramsey's RESET: do the square and the cube of the fitted values explain what the model left?

For a GLM the same regression, with the working weights, is the score test of those two columns.
"""

from __future__ import annotations

import numpy as np

from reportgen.analysis.checks.bends import best_addition
from reportgen.analysis.checks.evidence import FITTED_2, FITTED_3, RESIDUAL, Evidence, Products
from reportgen.analysis.checks.verdicts import Outcome, judge
from reportgen.fitting.tails import f_tail, ratio
from reportgen.results.diagnostics import Statistic

# Shares of the residual variation. Nearly all of a yes-or-no outcome's is chance, so less of it counts.
_MATERIAL, _MATERIAL_BINARY, _SERIOUS = 0.02, 0.005, 0.5


def check(evidence: Evidence) -> Outcome | None:
    fit = evidence.fit
    if not evidence.testable or not evidence.terms.any():
        return None
    share, df = _explained(evidence.products)
    if df == 0:
        return None  # the model already gives each group its own mean
    spare = fit.df_residual - df
    if spare < 1:
        return Outcome("too_few")
    statistic = ratio(share / df, max(1 - share, 0) / spare)
    p_value = f_tail(statistic, df, spare)
    verdict = judge(p_value, material=share >= (_MATERIAL_BINARY if fit.family.binary else _MATERIAL), few=evidence.few)
    facts: dict[str, object] = {"statistic": statistic, "p_value": p_value, "share": share}
    if verdict in ("failed", "borderline"):
        facts |= {**best_addition(evidence), "loggable": evidence.loggable, "glm": not fit.least_squares}
    stored = {"reset": Statistic(statistic, p_value, df)}
    return Outcome(verdict, facts, "serious" if share >= _SERIOUS else "warning", stored)


def _explained(products: Products) -> tuple[float, int]:
    """The share of the residuals' squares that the two powers take up, and how many of them are new columns."""
    left, along = products.left.copy(), products.raw[RESIDUAL].copy()
    gain, df = 0.0, 0
    for power in (FITTED_2, FITTED_3):
        pivot = left[power, power]
        if pivot > products.noise * products.raw[power, power]:
            gain, df = gain + along[power] ** 2 / pivot, df + 1
            along -= left[power] * along[power] / pivot
            left -= np.outer(left[power], left[power]) / pivot
    return min(float(gain / products.raw[RESIDUAL, RESIDUAL]), 1.0), df
