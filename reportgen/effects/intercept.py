"""The intercept as a prediction, where the point that it predicts exists and lies among the data."""

from __future__ import annotations

import numpy as np

from reportgen.effects.groups import find_groups, reference_group
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.results.common import Estimate
from reportgen.results.effects import Intercept, Setting

_NAMED = 4  # predictors: a point with more cannot be said in a sentence
_NEAR = 2.5  # SDs from the mean


def find_intercept(reference: ReferenceGrid) -> Intercept | None:
    inputs, fit = reference.inputs, reference.fit
    if (
        0 not in reference.table
        or not inputs.formula.intercept
        or len(inputs.terms) > _NAMED
        or (inputs.formula.offsets and not reference.exposure)
    ):
        return None
    at = tuple(filter(None, (_origin(reference, name) for name in inputs.terms)))
    if len(at) < len(inputs.terms):
        return None
    point = reference.design(reference.held(at))
    seen = fit.design.matrix(inputs.sample.take(slice(0, 2000)))
    if not (np.abs(point[0, 1:-1]) <= 1e-9 * np.abs(seen[:, 1:]).max(axis=0)).all():
        return None
    # Each value may be in range while their combination is far from every row.
    if not reference.exact and not reference.estimate(point)[1][0] <= 1.5 * np.fmax.reduce(fit.contrast(seen)[1]):
        return None
    row = reference.table[0]
    value, one, other = fit.to_response(np.array([row.estimate, row.conf_low, row.conf_high])).tolist()
    low, high = sorted([one, other])
    if reference.exact or not low <= value <= high:
        low = high = np.nan
    return Intercept(at, Estimate(value, low, high)) if np.isfinite(value) else None


def _origin(reference: ReferenceGrid, name: str) -> Setting | None:
    """The reference group, or the value at which the predictor's own columns vanish: 0, 1 for a log, or the mean."""
    inputs = reference.inputs
    if inputs.categorical(name):
        groups = find_groups(reference, name)
        return reference_group(groups).setting if groups else None
    if inputs.table[name].kind == "date" or inputs.factors(name):
        return None
    values = inputs.values(name)
    low, high = float(values.min()), float(values.max())
    margin = 0.0 if inputs.grouped(name) else 0.05 * (high - low)
    if not inputs.grouped(name):  # a few far rows do not bring a point near the data
        low, high = max(low, values.mean() - _NEAR * values.std()), min(high, values.mean() + _NEAR * values.std())
    x = np.array([value for value in (0.0, 1.0, values.mean()) if low - margin <= value <= high + margin])
    own = inputs.columns([number for number in inputs.terms[name] if number not in inputs.shared_terms(name)])
    x = x if len(own) else x[x == 0]
    rows = np.abs(reference.along(name, np.append(x, [low, high]))[:, own])
    vanish = (rows[:-2] <= 1e-9 * rows[-2:].max(axis=0)).all(axis=1)
    return inputs.setting(name, x[vanish.argmax()]) if vanish.any() else None
