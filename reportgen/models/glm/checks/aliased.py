"""Columns that the others determine exactly, whose coefficients cannot be estimated."""

from __future__ import annotations

import numpy as np

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult


def check(evidence: Evidence) -> CheckResult | None:
    fit = evidence.fit
    dropped = np.flatnonzero(~fit.kept)
    if not len(dropped):
        return None
    terms = fit.design.formula.terms
    numbers = sorted({int(fit.design.assign[column]) for column in dropped} - {0})
    redundant = [terms[number - 1].label for number in numbers if number not in evidence.terms]
    partial = [terms[number - 1] for number in numbers if number in evidence.terms]
    facts = {
        "terms": [fit.design.names[column] for column in dropped],
        "redundant": redundant,
        "partial": [term.label for term in partial],
        "empty_cells": bool(partial) and all(len(term.variables) > 1 for term in partial),
        "too_wide": len(fit.kept) > evidence.n,
    }
    return CheckResult("failed", facts)
