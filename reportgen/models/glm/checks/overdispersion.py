"""Counts that vary more than their family allows, by Pearson's chi-squared."""

from __future__ import annotations

from math import sqrt

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CLEAR, DETECTED, CheckResult, judge
from reportgen.results.diagnostics import Statistic
from reportgen.tails import chi_squared_tail

_MATERIAL = 1.2  # standard errors are then a tenth too small
_SERIOUS = 4.0  # and here, half what they should be


def check(evidence: Evidence) -> CheckResult | None:
    fit, family = evidence.fit, evidence.fit.family
    if not (family.counts or family.quasi) or fit.fractional or not evidence.testable:
        return None
    squares, df = evidence.squares, fit.df_residual
    if evidence.yes_or_no:
        # One such outcome has no variance of its own to get wrong, but the cells of a table have.
        squares, df = _of_cells(evidence) if evidence.tabulated else (0.0, 0.0)
    if df < 1:
        return None
    ratio = squares / df
    p_value = chi_squared_tail(squares, df)
    handled = family.quasi or evidence.errors != "classical"
    facts = {
        "ratio": ratio,
        "statistic": squares,
        "df": df,
        "tabulated": evidence.tabulated,
        "well_filled": evidence.well_filled,
        "under": ratio <= 1 / _MATERIAL and p_value > 1 - CLEAR and not handled,
        "interaction": None,
        "p_value": p_value,
        "widening": sqrt(ratio),
        "family": family.name,
        "quasi": family.quasi,
        "errors": evidence.errors,
        "zeros": _excess_zeros(evidence) if family.name == "poisson" else None,
        "sparse": family.name != "binomial" and bool(np.median(fit.fitted) < 1),
    }
    verdict = judge(
        p_value, material=ratio >= _MATERIAL, few=evidence.few and not evidence.well_filled, handled=handled
    )
    alone = not evidence.yes_or_no and evidence.fluke and chi_squared_tail(squares - evidence.fluke, df) >= DETECTED
    if alone and verdict in ("failed", "borderline"):
        verdict, facts["one_row"] = "untested", True
    stored = {"overdispersion": Statistic(ratio, p_value, df)}
    if fit.response.max() <= 1 and not family.binary and not handled:
        return CheckResult(None, stored=stored)  # counts of 0 or 1 are yes-or-no outcomes too
    return CheckResult(verdict, facts, "serious" if ratio >= _SERIOUS else "warning", stored)


def _excess_zeros(evidence: Evidence) -> list[int] | None:
    """The zeros seen and those that a Poisson model expects, where the gap is a tenth of the rows."""
    fit, used = evidence.fit, evidence.used
    seen, expected = int(np.sum(fit.response[used] == 0)), round(float(np.exp(-fit.fitted[used]).sum()))
    return [seen, expected] if fit.weights is None and seen - expected >= evidence.n / 10 else None


def _of_cells(evidence: Evidence) -> tuple[float, float]:
    """Pearson's statistic and its degrees of freedom, once rows with the same predictors are pooled."""
    fit, used = evidence.fit, evidence.used
    assert fit.weights is not None
    cells = np.zeros(evidence.n, dtype=int)
    for name in fit.design.formula.predictors:
        codes = np.unique(fit.table[name].values[used], return_inverse=True)[1]
        cells = np.unique(cells * (codes.max() + 1) + codes, return_inverse=True)[1]
    weights, fitted = fit.weights[used], fit.fitted[used]
    variances = np.bincount(cells, weights * fitted * (1 - fitted))
    if np.median(variances) < 1:
        return 0.0, 0.0  # in cells so sparse, the statistic is far from chi-squared
    gaps = np.bincount(cells, weights * (fit.response[used] - fitted))
    return float(np.sum(gaps**2 / variances)), len(gaps) - fit.df_model
