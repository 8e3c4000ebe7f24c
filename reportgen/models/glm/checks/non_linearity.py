"""Ramsey's RESET: do the square and the cube of the fitted values explain what the model left?

For a GLM the same regression, with the working weights, is the score test of those two columns.
"""

from __future__ import annotations

import numpy as np

from reportgen.models.glm.checks.bends import hidden_bend
from reportgen.models.glm.checks.evidence import FITTED_2, FITTED_3, RESIDUAL, Evidence, Products
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic
from reportgen.tails import f_tail, ratio

# Shares of the residual variation. In a weak model, as most of yes-or-no outcomes are, a smaller one counts
# if it is a quarter of what the model explains.
_MATERIAL, _LEAST, _OF_EXPLAINED, _SERIOUS = 0.02, 0.005, 0.25, 0.5
_BEYOND_DOUBT = 1e-4


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    if not evidence.testable or not evidence.terms.any():
        return None
    if evidence.tabulated and all(fit.table[name].categorical for name in fit.design.formula.predictors):
        return None  # the test of the table's cells says all that there is
    share, df = _explained(evidence.products)
    if df == 0:
        return None  # the model already gives each group its own mean
    spare = evidence.df_residual - df
    if spare < 1:
        return CheckResult("too_few")
    # A score test takes its dispersion from the model as fitted.
    statistic = ratio(share / df, (1 - share) / spare if fit.least_squares else 1 / evidence.df_residual)
    p_value, material = f_tail(statistic, df, spare), _MATERIAL
    if share < _MATERIAL:
        explained = (fit.fit_statistics.null_deviance - fit.deviance) / evidence.squares
        material = min(_MATERIAL, max(_LEAST, _OF_EXPLAINED * explained))
    verdict = judge(p_value, material=share >= material, few=evidence.few)
    predictors = fit.design.formula.predictors
    facts: dict[str, object] = {
        "statistic": statistic,
        "df": df,
        "df2": spare,
        "p_value": p_value,
        "share": share,
        "hidden": None,
        "column": predictors[0] if len(predictors) == 1 else None,
        "interaction": None,
        "turn": None,
    }
    if verdict != "failed" and (hidden := hidden_bend(evidence, material)):
        verdict = "failed"
        facts |= {"hidden": hidden, "column": hidden["column"], "share": hidden["share"]}
    serious = share >= _SERIOUS and p_value < _BEYOND_DOUBT
    return CheckResult(
        verdict, facts, "serious" if serious else "warning", {"reset": Statistic(statistic, p_value, df)}
    )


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
