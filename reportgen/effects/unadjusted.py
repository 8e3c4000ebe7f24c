"""A slope, or a difference between two groups, as it would be with no other predictor in the model."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from math import nan

import numpy as np

from reportgen.candidates import Candidate
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.errors import InputError
from reportgen.models import glm
from reportgen.results.effects import Effect
from reportgen.table import Table

_FAR = 1.5  # standard errors


def with_only(candidate: Candidate, labels: Collection[str]) -> Candidate:
    """The model with these of its terms, and an intercept."""
    formula = replace(candidate.formula, intercept=True)
    return replace(candidate, formula=formula.with_terms(term for term in formula.terms if term.label in labels))


def with_unadjusted(reference: ReferenceGrid, effect: Effect, focus: bool) -> Effect:
    """It is kept for the focus, and wherever allowing for the other predictors reverses a clear association."""
    fit, inputs = reference.fit, reference.inputs
    simple = len(effect.changes) == 1 and effect.groups <= 2 and not effect.partners
    if not isinstance(fit, glm.Fit) or not simple or len(inputs.terms) == 1 or reference.scale == "prediction":
        return effect
    adjusted = effect.changes[0].linear.value
    # On large data a sample says whether another fit to every row is worth its time.
    sampled = len(inputs.positions) < fit.n
    if sampled and not focus and not _alone(reference, fit, effect, inputs.whole_sample)[0] * adjusted < 0:
        return effect
    value, error = _alone(reference, fit, effect, fit.table)
    opposed = bool(value * adjusted < 0 and abs(value) > reference.critical * error)
    # Of two predictors, the figures show both views, and would seem to disagree.
    flips = bool(len(inputs.terms) == 2 and value * adjusted < 0 and abs(value - adjusted) > _FAR * error)
    if not (focus or opposed or flips):
        return effect
    size = reference.worth * value
    if reference.scale != "difference":
        size = float(np.exp(size))
    return replace(effect, unadjusted=size, reversed=opposed, flips=flips and not opposed)


def _alone(reference: ReferenceGrid, fit: glm.Fit, effect: Effect, table: Table) -> tuple[float, float]:
    """The change in the linear predictor, and its standard error, in a model of this predictor's terms alone."""
    change = effect.changes[0]
    ends = np.array([reference.inputs.stored(change.start), reference.inputs.stored(change.end)])
    try:
        alone = glm.fit(with_only(fit.candidate, effect.terms), table)
    except InputError:
        return nan, nan
    rows = reference.rows({effect.column: ends})
    value, error = alone.contrast(np.diff(alone.design.matrix(rows), axis=0))
    if (offset := alone.design.offset(rows)) is not None:
        value = value + np.diff(offset)
    return (float(value[0]), float(error[0])) if alone.converged else (nan, nan)
