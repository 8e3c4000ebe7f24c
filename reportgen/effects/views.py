"""What the plots of a predictor show: predictions across its values, and the rows behind them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects import steps
from reportgen.effects.conditions import Condition
from reportgen.effects.groups import Group
from reportgen.effects.predictor import own_grid
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.models.glm import Fit
from reportgen.results.effects import Effect, Setting, Trace, View
from reportgen.sampling import sample_cases, sample_rows
from reportgen.table import Table

_TRACES, _GROUPS = 6, 40
_ROWS_BEHIND, _CASES = 600, 1_000_000
_UNSORTED_GROUPS = 6
_POOLS, _POOL_SIZE, _OWN_POINT, _WELL_FILLED = 10, 15, 6, 50
_NONE = np.empty(0)


def effect_view(reference: ReferenceGrid, effect: Effect, groups: list[Group], conditions: list[Condition]) -> View:
    """Predictions with the other predictors at typical values. The rows behind them are partial residuals."""
    name = effect.column
    shown, drawn = _shown(reference, name, groups), _drawn(effect, conditions)
    traces, logged = [], not groups and reference.inputs.logged(name)
    values = reference.inputs.sample[name].values
    whole = (-np.inf, np.inf) if groups or logged else (float(values.min()), float(values.max()))
    low, high = whole if groups or logged else steps.central(values, *whole)
    trimmed = (low, high) != whole
    for condition in (c for c in conditions if c in drawn):
        x = _stored(reference, shown) if groups else own_grid(reference, name, condition)
        if logged:
            x = np.geomspace(x[0], x[-1], 100)
        behind = _partial_residuals(reference, name, condition, len(drawn))
        if trimmed and (inside := (low <= x) & (x <= high)).any():
            near = (low <= behind[0]) & (behind[0] <= high)
            x, behind = x[inside], (behind[0][near], behind[1][near])
        rows = reference.along(name, x, condition.where)
        if groups:  # several sets of rows in each group would only be a blur
            behind = (_NONE, _NONE) if condition.where else (_places(shown, behind[0]), behind[1])
        trace = Trace(
            condition.where, np.arange(len(x), dtype=float) if groups else x, *reference.predict(rows), *behind
        )
        traces.append(replace(trace, classes=_classes(reference, trace, rows)))
    settings = tuple(group.setting for group in shown)
    left_out = len(groups) - len(shown), len(conditions) - len(traces)
    return View(tuple(traces), settings, *left_out, logged=logged, trimmed=trimmed)


def _drawn(effect: Effect, conditions: list[Condition]) -> list[Condition]:
    """The cases with the least and the greatest effect, which the sentences name, and then the largest."""
    changes = sorted((one for one in effect.changes if np.isfinite(one.linear.value)), key=lambda one: one.linear.value)
    extremes = [change.where for change in (*changes[:1], *changes[-1:])]
    return sorted(conditions, key=lambda one: (one.where not in extremes, -int(one.rows.sum())))[:_TRACES]


def _classes(reference: ReferenceGrid, trace: Trace, rows: Floats) -> tuple[Trace, ...]:
    fit = reference.fit
    if isinstance(fit, Fit) or fit.class_bands is None:
        return ()
    bands = fit.class_bands(np.where(np.isnan(trace.fit)[:, None], np.nan, rows), reference.critical)
    return tuple(Trace((Setting(fit.candidate.response, k),), trace.x, *one, _NONE, _NONE) for k, one in bands.items())


def _partial_residuals(reference: ReferenceGrid, name: str, condition: Condition, traces: int) -> tuple[Floats, Floats]:
    fit, inputs = reference.fit, reference.inputs
    # A row belongs to the line of its group, but to none of the lines at stated values of a number.
    if (
        inputs.residuals is None
        or not condition.rows.any()
        or not all(inputs.grouped(s.column) for s in condition.where)
    ):
        return _NONE, _NONE
    rows = np.flatnonzero(condition.rows)
    if inputs.tabled:
        rows = rows[sample_cases(len(rows), inputs.counts[rows], _ROWS_BEHIND)]
    x = inputs.sample[name].values[rows].astype(float)
    residuals = inputs.residuals[rows]
    drawn = sample_rows(len(rows), x, residuals, size=_ROWS_BEHIND // traces)
    x, residuals = x[drawn], residuals[drawn]
    adjusted = fit.to_response(reference.estimate(reference.along(name, x, condition.where))[0] + residuals)
    return x, np.where(np.isneginf(residuals), 0, adjusted)  # a count of zero stays zero


def data_view(reference: ReferenceGrid, fit: Fit, name: str, groups: list[Group], everything: Table) -> View:
    """The fit of a model with one predictor, over all the rows, whether or not it was fitted to them."""
    inputs, split = reference.inputs, len(fit.table) < len(everything)
    if fit.candidate.weights:  # a row of weight zero is no part of the data, and one of a table stands for many
        weights = everything[fit.candidate.weights].values
        if inputs.tabled:
            everything = everything.take(sample_cases(len(weights), weights, _CASES))
        elif not weights.all():
            everything = everything.take(np.flatnonzero(weights))
    response = everything[fit.candidate.response]
    extremes = [column.values for column in (everything[name], response) if not column.categorical]
    drawn = everything.take(sample_rows(len(everything), *extremes))
    rows_x, rows_y = drawn[name].values.astype(float), fit.observed(drawn)
    if reference.exposure:
        rows_y = rows_y / drawn[reference.exposure].values
    shown, logged = _shown(reference, name, groups), not groups and inputs.logged(name)
    if groups:
        x = _stored(reference, shown)
        rows_x = _places(shown, rows_x)
    elif inputs.observed_only(name):
        x = own_grid(reference, name, Condition((), np.ones(len(inputs.sample), dtype=bool)))
    elif logged and rows_x.min() > 0:
        x = np.geomspace(rows_x.min(), rows_x.max(), 200)
    else:
        x = np.union1d(np.linspace(rows_x.min(), rows_x.max(), 200), np.quantile(rows_x, np.linspace(0, 1, 41)))
    held_out = ~np.isin(drawn.rows, fit.table.rows) if split else None
    trace = Trace((), x, *reference.predict(reference.along(name, x)), rows_x, rows_y, held_out, drawn.rows)
    own_shares = fit.fractional or bool(groups and ((rows_y > 0) & (rows_y < 1)).any())  # each row is worth a point
    if fit.family.name in ("binomial", "quasibinomial") and not own_shares:
        pooled = (_NONE, _NONE) if groups else _pooled_shares(fit, name)
        trace = replace(trace, rows_x=pooled[0], rows_y=pooled[1], held_out=None, pooled=True)
    if groups:
        trace = replace(trace, x=np.arange(len(x), dtype=float))
    elif fit.least_squares and fit.weights is None and not reference.exact:
        limits = fit.intervals(reference.rows({name: x}), reference.confidence)
        trace = replace(trace, prediction_limits=(limits["pred_low"], limits["pred_high"]))
    settings = tuple(group.setting for group in shown)
    return View((trace,), settings, len(groups) - len(shown), rows=len(everything), logged=logged)


def _pooled_shares(fit: Fit, name: str) -> tuple[Floats, Floats]:
    """The share of events among the fitted cases: at each value if those are few and well filled, else in ranges."""
    cases = np.ones(fit.n) if fit.weights is None else fit.weights
    x, y, cases = fit.table[name].values[cases > 0], fit.response[cases > 0], cases[cases > 0]
    values, pools = np.unique(x, return_inverse=True)
    sizes = np.bincount(pools, cases)
    filled = np.median(sizes) >= (_OWN_POINT if len(values) <= 3 * _POOLS else _WELL_FILLED)
    if len(values) > _POOLS and not (filled and len(values) <= _ROWS_BEHIND):
        count = np.clip(cases.sum() // _POOL_SIZE, 4, _POOLS)
        ranges = np.floor(count * (np.cumsum(sizes) - sizes / 2) / cases.sum())
        pools = np.unique(ranges, return_inverse=True)[1][pools]
        sizes = np.bincount(pools, cases)
    return np.bincount(pools, cases * x) / sizes, np.bincount(pools, cases * y) / sizes


def _shown(reference: ReferenceGrid, name: str, groups: list[Group]) -> list[Group]:
    """The largest groups. A long list of names with no order of their own runs from the highest to the lowest."""
    largest = sorted(groups, key=lambda group: -group.rows)[:_GROUPS]
    shown = [group for group in groups if group in largest]
    inputs = reference.inputs
    if len(shown) <= _UNSORTED_GROUPS or inputs.table[name].kind != "text" or inputs.ordered(name):
        return shown
    predicted = reference.predict(reference.along(name, _stored(reference, shown)))[0]
    return [shown[position] for position in np.argsort(-predicted, kind="stable")]


def _places(shown: list[Group], values: Floats) -> Floats:
    return np.select([group.holds(values) for group in shown], list(map(float, range(len(shown)))), np.nan)


def _stored(reference: ReferenceGrid, groups: list[Group]) -> Floats:
    return np.array([reference.inputs.stored(group.setting) for group in groups])
