"""Ramsey's RESET: do the square and the cube of the fitted values explain what the model left?

It can miss a curve in one predictor among several, so each has a test of its own as well.
For a GLM the same regression, with the working weights, is the score test of those two columns.
"""

from __future__ import annotations

import numpy as np

from reportgen.formula import deparse, names_in
from reportgen.models.glm.checks.bends import Added, added, curves, is_material, robustly_tested
from reportgen.models.glm.checks.evidence import FITTED_2, FITTED_3, RESIDUAL, Evidence, Products
from reportgen.models.glm.checks.verdicts import DETECTED, CheckResult, judge
from reportgen.models.shifts import is_straight
from reportgen.results.diagnostics import Statistic
from reportgen.tails import f_tail, ratio

_MATERIAL, _SMALL, _PLAIN, _SERIOUS = 0.02, 0.05, 0.35, 0.5  # shares of the residual variation
_OF_THE_LINE = 0.25
_BEYOND_DOUBT = 1e-4
_WORSE = ("untested", "too_few", "passed", "slight", "borderline", "failed")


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
    statistic *= evidence.inflation(evidence.squares, evidence.n)
    p_value, share = f_tail(statistic, df, spare), evidence.deflated(share, evidence.squares, evidence.n)
    verdict = judge(p_value, material=_matters(evidence, share), few=evidence.few)
    if verdict == "borderline" and share >= _PLAIN:
        verdict = "failed"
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
        "factors_only": evidence.factors_only or all(_is_two_valued_or_factor(evidence, name) for name in predictors),
        "straight": [name for name in predictors if is_straight(evidence.fit, name)],
    }
    tests = curves(evidence) if len(predictors) > 1 and not evidence.few else {}
    adjusted = {name: test.p_value * (len(tests) + 1) for name, test in tests.items()}  # Bonferroni's, with RESET
    own = {name: judge(adjusted[name], material=_bends(evidence, name, tests[name]), few=False) for name in tests}
    facts["curved"] = [name for name in tests if own[name] == "failed"]
    if tests and verdict != "failed":
        name = min(tests, key=adjusted.__getitem__)
        if own[name] != "passed" and _WORSE.index(own[name]) > _WORSE.index(verdict):
            verdict = own[name]
            facts |= {"hidden": {"column": name, "p_value": adjusted[name]}, "column": name, "share": tests[name].share}
    serious = share >= _SERIOUS and p_value < _BEYOND_DOUBT
    return CheckResult(
        verdict, facts, "serious" if serious else "warning", {"reset": Statistic(statistic, p_value, df)}
    )


def is_due_to_spread(evidence: Evidence) -> bool:
    """RESET assumes one spread. A small curve must also pass the robust test of the same two columns."""
    found = evidence.results.get("non_linearity")
    if not (found and found.raised and robustly_tested(evidence)) or found.facts["hidden"] or found.facts["curved"]:
        return False
    linear = evidence.scaled_linear()[evidence.positions(evidence.sample)]
    test = added(evidence, np.column_stack([linear**2, linear**3]))
    return found.facts["share"] < _SMALL and test is not None and test.p_value >= DETECTED


def _is_two_valued_or_factor(evidence: Evidence, name: str) -> bool:
    """No curve can be drawn through such a predictor."""
    fit = evidence.fit
    nodes = (node for term in fit.design.formula.terms for node in term.variables if name in names_in(node))
    if all(deparse(node) in fit.design.levels for node in nodes):
        return True
    return len(np.unique(fit.table[name].values[evidence.positions(evidence.sample)])) <= 2


def _matters(evidence: Evidence, share: float) -> bool:
    """Chance makes up most of the variation in yes-or-no outcomes and counts, so there a smaller share is much."""
    return is_material(evidence, share, _MATERIAL if evidence.fit.family.free_dispersion else _MATERIAL / 2)


def _bends(evidence: Evidence, name: str, curve: Added) -> bool:
    """A curve of half the usual size also matters, if it rivals that predictor's own slope."""
    if _matters(evidence, curve.share):
        return True
    fit = evidence.fit
    numbers = [number for number, term in enumerate(fit.design.formula.terms, 1) if name in term.columns]
    statistic, df, _ = fit.joint_test(np.isin(fit.design.assign, numbers))
    return curve.share >= _MATERIAL / 2 and curve.gain >= _OF_THE_LINE * statistic * df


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
