"""Average marginal effects on the scale of the mean, with errors by the delta method."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects.inputs import Inputs
from reportgen.models.glm import Fit
from reportgen.models.glm.problem import matrix_blocks
from reportgen.models.wald import WaldFit
from reportgen.questions.groups import groups_of
from reportgen.results.questions import MarginalEffect
from reportgen.tails import two_sided

MOST_LEVELS = 20  # each takes a pass over the rows
STEP = 1e-5  # of a central difference, in standard deviations


def marginal_effects(inputs: Inputs, confidence: float) -> tuple[tuple[MarginalEffect, ...], tuple[str, ...]]:
    """With the predictors that get none: those of many levels, and numbers at which the model jumps."""
    effects: list[MarginalEffect] = []
    omitted = []
    for name in inputs.terms:
        groups = groups_of(inputs, name)
        if len(groups) > MOST_LEVELS or (not groups and inputs.observed_only(name)):
            omitted.append(name)
        else:
            effects += _of_levels(inputs, name, groups, confidence) if groups else [_slope(inputs, name, confidence)]
    return tuple(effects), tuple(omitted)


def _slope(inputs: Inputs, name: str, confidence: float) -> MarginalEffect:
    x = inputs.table[name].values
    # A positive column may be logged, so no step may be large beside its value.
    steps = STEP * (np.minimum(x, x.std()) if x.min() > 0 else np.full(len(x), x.std()))
    weights = _shares(inputs) / (2 * steps)
    change = _total(inputs, name, x + steps, weights) - _total(inputs, name, x - steps, weights)
    return _effect(inputs, name, change, confidence)


def _of_levels(inputs: Inputs, name: str, groups: dict[str, int], confidence: float) -> Iterator[MarginalEffect]:
    values, shares = inputs.table[name].values, _shares(inputs)
    totals = {level: _total(inputs, name, np.full_like(values, values[row]), shares) for level, row in groups.items()}
    reference, *others = groups
    for level in others:
        effect = _effect(inputs, name, totals[level] - totals[reference], confidence)
        rows = (groups[reference] + 1, groups[level] + 1)
        yield replace(effect, term=name + level, level=level, reference=reference, rows=rows)


def _shares(inputs: Inputs) -> Floats:
    weights = np.ones(len(inputs.table)) if inputs.fit.weights is None else inputs.fit.weights
    return np.asarray(weights / weights.sum())


def _total(inputs: Inputs, name: str, values: Floats, weights: Floats) -> Floats:
    """With one column set, the weighted sum of the predicted means and then its gradient in b: (1 + columns,)."""
    fit = inputs.fit
    table = inputs.table.assign({name: replace(inputs.table[name], values=values)})
    for tied in inputs.carried(name):
        table = table.assign({tied: inputs.links[tied].follow(table)})
    offset, total = fit.design.offset(table), np.zeros(1 + len(fit.coefficients))
    for rows, matrix in matrix_blocks(fit.design, table):
        eta = matrix @ np.nan_to_num(fit.coefficients) + (0 if offset is None else offset[rows])
        mean, slope = _mean_and_slope(fit, eta)
        total += np.r_[weights[rows] @ mean, (weights[rows] * slope) @ matrix]
    return total


def _mean_and_slope(fit: Fit | WaldFit, eta: Floats) -> tuple[Floats, Floats]:
    """The inverse link and its derivative. A transformed response stays transformed, as in R's predict()."""
    if isinstance(fit, Fit):
        mean = fit.family.inverse_link(eta)
        return mean, fit.family.link.slope(eta, mean)
    mean = fit.to_response(eta)
    return mean, {"identity": np.ones_like(mean), "log": mean, "logit": mean * (1 - mean)}[fit.link]


def _effect(inputs: Inputs, name: str, change: Floats, confidence: float) -> MarginalEffect:
    fit = inputs.fit
    along, errors = fit.contrast(change[None, 1:])
    estimate, error = np.nan if np.isnan(along[0]) else float(change[0]), float(errors[0])
    statistics, margin = estimate / errors, fit.critical(confidence) * error
    test = (float(statistics[0]), float(two_sided(statistics, fit.df_test)[0]))
    ends = (estimate - margin, estimate + margin)
    return MarginalEffect(name, name, None, None, estimate, error, *test, *ends, None, inputs.carried(name))
