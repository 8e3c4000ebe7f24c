"""Counts that vary more than their family allows, by Pearson's chi-squared."""

from __future__ import annotations

from math import sqrt

import numpy as np
from scipy import special

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic

_MATERIAL = 1.2  # standard errors are then a tenth too small
_SERIOUS = 4.0  # and here, half what they should be


def check(evidence: Evidence) -> CheckResult | None:
    fit, family = evidence.fit, evidence.fit.family
    if not (family.counts or family.quasi) or not evidence.testable:
        return None
    if family.binary and not np.any((fit.response > 0) & (fit.response < 1)):
        return None  # a yes-or-no outcome has no variance of its own to get wrong
    ratio = evidence.squares / fit.df_residual
    p_value = float(special.chdtrc(fit.df_residual, evidence.squares))
    handled = family.quasi or evidence.errors != "classical"
    facts = {
        "ratio": ratio,
        "p_value": p_value,
        "widening": sqrt(ratio),
        "family": family.name,
        "quasi": family.quasi,
        "errors": evidence.errors,
    }
    return CheckResult(
        judge(p_value, material=ratio >= _MATERIAL, few=evidence.few, handled=handled),
        facts,
        "serious" if ratio >= _SERIOUS else "warning",
        {"overdispersion": Statistic(ratio, p_value, fit.df_residual)},
    )
