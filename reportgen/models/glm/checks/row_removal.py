"""The model refitted without some rows, and what that changes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Ints
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.corrections import as_quoted
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.shifts import coefficient_change
from reportgen.table import Column

_WEIGHT = " weight"  # names are trimmed when read, so no column of the user's has this one


def change_without(evidence: Evidence, without: Evidence, corrected: Fit | None) -> dict[str, Any] | None:
    """By the errors that the report quotes."""
    before, after = as_quoted(evidence, corrected).fit, as_quoted(without, corrected).fit
    change = coefficient_change(before, after, evidence.spec.report.confidence)
    fall = 1 - float(np.sqrt(after.dispersion / before.dispersion)) if before.least_squares else 0.0
    return change and change | {"error_fall": fall}


def refit_without(evidence: Evidence, rows: Ints) -> Evidence | None:
    """Zero weights drop the rows without copying the table, and keep the knots and centring that the terms learned."""
    model = evidence.fit
    table, candidate = model.table, model.candidate
    weights = table[candidate.weights].values.copy() if candidate.weights else np.ones(len(table))
    weights[evidence.positions(rows)] = 0
    again = evidence.refitted(replace(candidate, weights=_WEIGHT), table.assign({_WEIGHT: Column("number", weights)}))
    return again if again and again.fit.df_residual > 0 else None
