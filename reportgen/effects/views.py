"""What the plots of a predictor show: predictions across its values, and the rows behind them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects.conditions import Condition
from reportgen.effects.groups import Group
from reportgen.effects.predictor import LISTED_GROUPS, own_grid
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.models.glm import Fit
from reportgen.results.effects import Trace, View
from reportgen.sampling import sample_rows
from reportgen.table import Table

_TRACES, _GROUPS = 6, 40
_ROWS_BEHIND = 600
_NONE = np.empty(0)


def effect_view(reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition]) -> View:
    """Predictions with the other predictors at typical values. Least squares also gets its partial residuals."""
    shown = _shown(reference, name, groups)
    largest = sorted(conditions, key=lambda condition: -int(condition.rows.sum()))[:_TRACES]
    traces = []
    for condition in (c for c in conditions if c in largest):
        x = _stored(reference, shown) if groups else own_grid(reference, name, condition)
        bands = reference.predict(reference.along(name, x, condition.where))
        behind = (_NONE, _NONE) if groups else _partial_residuals(reference, name, condition, len(largest))
        traces.append(Trace(condition.where, np.arange(len(x), dtype=float) if groups else x, *bands, *behind))
    return View(
        tuple(traces), tuple(group.setting for group in shown), len(groups) - len(shown), len(conditions) - len(traces)
    )


def _partial_residuals(reference: ReferenceGrid, name: str, condition: Condition, traces: int) -> tuple[Floats, Floats]:
    fit, inputs = reference.inputs.least_squares, reference.inputs
    # A row belongs to the line of its group, but to none of the lines at stated values of a number.
    if fit is None or not condition.rows.any() or not all(inputs.grouped(s.column) for s in condition.where):
        return _NONE, _NONE
    rows = np.flatnonzero(condition.rows)
    rows = rows[sample_rows(len(rows), size=_ROWS_BEHIND // traces)]
    x = inputs.sample[name].values[rows]
    residuals = fit.response[inputs.positions[rows]] - fit.linear[inputs.positions[rows]]
    return x, fit.to_response(reference.estimate(reference.along(name, x, condition.where))[0] + residuals)


def data_view(reference: ReferenceGrid, fit: Fit, name: str, groups: list[Group], everything: Table) -> View:
    """The fit of a model with one predictor, over all the rows, whether or not it was fitted to them."""
    inputs = reference.inputs
    response = everything[fit.candidate.response]
    extremes = [column.values for column in (everything[name], response) if not column.categorical]
    drawn = everything.take(sample_rows(len(everything), *extremes))
    rows_x, rows_y = drawn[name].values.astype(float), fit.observed(drawn)
    if reference.exposure:
        rows_y = rows_y / drawn[reference.exposure].values
    shown = _shown(reference, name, groups)
    if groups:
        x = _stored(reference, shown)
        rows_x = np.select([group.holds(rows_x) for group in shown], list(map(float, range(len(shown)))), np.nan)
    elif inputs.observed_only(name):
        x = own_grid(reference, name, Condition((), np.ones(len(inputs.sample), dtype=bool)))
    else:
        x = np.union1d(np.linspace(rows_x.min(), rows_x.max(), 200), np.quantile(rows_x, np.linspace(0, 1, 41)))
    held_out = ~np.isin(drawn.rows, fit.table.rows) if len(fit.table) < len(everything) else None
    trace = Trace((), x, *reference.predict(reference.along(name, x)), rows_x, rows_y, held_out)
    if groups:
        trace = replace(trace, x=np.arange(len(x), dtype=float))
    elif fit.least_squares and fit.weights is None and not reference.exact:
        limits = fit.intervals(reference.rows({name: x}), reference.confidence)
        trace = replace(trace, prediction_limits=(limits["pred_low"], limits["pred_high"]))
    return View((trace,), tuple(group.setting for group in shown), len(groups) - len(shown), rows=len(everything))


def _shown(reference: ReferenceGrid, name: str, groups: list[Group]) -> list[Group]:
    """The largest groups. A long list of names with no order of their own runs from the highest to the lowest."""
    largest = sorted(groups, key=lambda group: -group.rows)[:_GROUPS]
    shown = [group for group in groups if group in largest]
    if len(shown) <= LISTED_GROUPS or reference.inputs.table[name].kind != "text":
        return shown
    predicted = reference.predict(reference.along(name, _stored(reference, shown)))[0]
    return [shown[position] for position in np.argsort(-predicted, kind="stable")]


def _stored(reference: ReferenceGrid, groups: list[Group]) -> Floats:
    return np.array([reference.inputs.stored(group.setting) for group in groups])
