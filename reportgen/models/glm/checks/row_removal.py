"""The model refitted without some rows, and what that changes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.formula import Term
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.bends import is_straight
from reportgen.models.glm.checks.corrections import as_quoted
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.table import Column
from reportgen.tails import two_sided

NOTICEABLE = 0.3  # of a slope
_WEIGHT = " weight"  # names are trimmed when read, so no column of the user's has this one


def change_without(evidence: Evidence, without: Evidence, corrected: Fit | None) -> dict[str, Any] | None:
    """The coefficient that moves most, and those whose interval starts or ceases to exclude zero."""
    before, after = as_quoted(evidence, corrected).fit, as_quoted(without, corrected).fit
    old, new = before.coefficients, after.coefficients
    old_errors, new_errors = before.coefficient_errors, after.coefficient_errors
    slopes = np.asarray(before.design.assign) > 0 if evidence.terms.any() else before.kept
    interpreted = evidence.interpreted & ~_at_a_far_zero(evidence)
    if interpreted.any():
        slopes = interpreted
    shifts = np.where(slopes, np.abs(new - old) / old_errors, np.nan)
    if not np.isfinite(shifts).any():
        return None
    most, confidence = int(np.nanargmax(shifts)), evidence.spec.report.confidence
    was = np.abs(old) > before.critical(confidence) * old_errors
    now = np.abs(new) > after.critical(confidence) * new_errors
    # One coefficient of a curve is no claim.
    curves = [None, *(_curve_in(evidence, term) for term in before.design.formula.terms)]
    claims = interpreted & np.array([curves[number] is None for number in before.design.assign])
    names, moved = (
        np.array(before.design.names, dtype=object),
        (np.abs(new - old) > 0.5 * np.fmin(old_errors, new_errors)) & claims,
    )
    matters = moved & ((was != now) | (was & (old * new < 0)))
    noticeable = was & (shifts >= 1) & (np.abs(new - old) >= NOTICEABLE * np.abs(old))
    swayed = np.flatnonzero(matters | (claims & (noticeable | (shifts >= 2))))
    if matters.any() and not (matters[most] or noticeable[most] or shifts[most] >= 2):
        most = int(np.argmax(np.where(matters, shifts, -1)))
    p_values, number = two_sided(new / new_errors, after.df_test), int(before.design.assign[most])
    return {
        "swayed": {names[place]: [float(one[place]) for one in (old, new, p_values)] for place in swayed},
        "tests": {
            term.label: after.joint_test((np.asarray(after.design.assign) == place) & after.kept)[2]
            for place, term in enumerate(after.design.formula.terms, 1)
            if place in np.asarray(before.design.assign)[swayed]
        },
        "error_fall": 1 - float(np.sqrt(after.dispersion / before.dispersion)) if before.least_squares else 0.0,
        "term": names[most],
        "curve": curves[number],
        "factor": before.design.formula.terms[number - 1].label if number and _has_levels(before, number) else None,
        "among_terms": len(before.design.formula.predictors) > 1,
        "before": float(old[most]),
        "after": float(new[most]),
        "shift": float(shifts[most]),
        "lost": names[moved & was & ~now].tolist(),
        "gained": names[moved & ~was & now].tolist(),
        "reversed": names[moved & was & now & (old * new < 0)].tolist(),
        "matters": bool(matters.any()),
    }


def _has_levels(fit: Fit, number: int) -> bool:
    """Whether a term is a factor of several coefficients, of which one alone says little."""
    return fit.design.formula.terms[number - 1].label in fit.design.levels and sum(fit.design.assign == number) > 1


def _at_a_far_zero(evidence: Evidence) -> Bools:
    """The coefficients that hold only where a number that they interact with is zero, which no row comes near."""
    design, table = evidence.fit.design, evidence.fit.table
    terms = design.formula.terms
    factors = {term.columns[0] for term in terms if term.label in design.levels}
    numbers = {name for term in terms if len(term.variables) > 1 for name in term.columns} - factors
    far = {name for name in numbers if not table[name].categorical and table[name].values.min() > 0}

    def is_marginal(term: Term) -> bool:
        own = set(term.variables)
        return any(own < set(other.variables) and far & (set(other.columns) - set(term.columns)) for other in terms)

    return np.array([False, *map(is_marginal, terms)])[np.asarray(design.assign)]


def _curve_in(evidence: Evidence, term: Term) -> str | None:
    plain = len(term.columns) == 1 and term.label not in evidence.fit.design.levels
    return term.columns[0] if plain and not is_straight(evidence, term.columns[0]) else None


def refit_without(evidence: Evidence, rows: Ints) -> Evidence | None:
    """Zero weights drop the rows without copying the table, and keep the knots and centring that the terms learned."""
    model = evidence.fit
    table, candidate = model.table, model.candidate
    weights = table[candidate.weights].values.copy() if candidate.weights else np.ones(len(table))
    weights[evidence.positions(rows)] = 0
    again = evidence.refitted(replace(candidate, weights=_WEIGHT), table.assign({_WEIGHT: Column("number", weights)}))
    return again if again and again.fit.df_residual > 0 else None
