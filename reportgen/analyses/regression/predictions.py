"""Predictions for new rows, with their intervals, their flags and, where outcomes are known, their scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import reduce
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.analyses.regression.heldout import Scored, score_set
from reportgen.analyses.regression.scorer import Scorer
from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import blame
from reportgen.formula import as_factor, names_in, recode
from reportgen.metrics.classes import ClassTarget, likeliest
from reportgen.metrics.targets import NumberTarget, Target, chosen, is_known
from reportgen.models import fit_all
from reportgen.models.kind import FittedModel
from reportgen.results.common import Records
from reportgen.results.evaluation import PredictionSummary
from reportgen.table import Column, Table
from reportgen.tails import critical

_OWN_NAMES = ("row", "fit", "conf_low", "conf_high", "pred_low", "pred_high", "observed", "new_group", "fit_imputed")
_FLAGS = ("extrapolated", "unseen_level")
_FALSE_ALARMS = 0.02  # the chance that any outcome of a sound model is called a surprise


def predict(
    fit: FittedModel, scorer: Scorer, new: Table, id: str | None, confidence: float
) -> tuple[Records, PredictionSummary, Scored | None]:
    """The last is for the rows that have both an outcome and a prediction."""
    formula, predictors = fit.candidate.formula, fit.candidate.inputs
    with blame("predict"):
        levels = _classes(scorer)
        intervals = {} if levels else dict(fit.intervals(new, confidence))
        predicted = fit.predict(new) if levels else intervals["fit"]
        known = all(name in new for name in names_in(formula.response))
        target = scorer.target(new) if known else None
    lacking = ~is_known(predicted)
    unseen = lacking & _unseen(fit, new)
    outside = ~lacking & _any((_outside(new[name], fit.table[name]) for name in predictors), len(new))
    groups = [name for name in formula.groups if name in new and name != id]
    inputs = {name: _free_name(name) for name in (*predictors, *groups)}
    labels = {_free_name(id): id} if id and id in new else {}
    columns: dict[str, NDArray[Any]] = {"row": new.rows}
    columns |= {key: _cells(new[name]) for key, name in labels.items()}
    columns |= {key: _cells(new[name]) for name, key in inputs.items()}
    probabilities = {level: f"probability_{level}" for level in levels}
    if levels:
        columns["fit"] = _class_names(levels, predicted)
        columns |= zip(probabilities.values(), predicted.T, strict=True)
    columns |= intervals | dict(zip(_FLAGS, (outside, unseen), strict=True))
    scored, coverage, surprises = None, nan, np.empty(0, dtype=int)
    if target is not None and target.counted.any():
        if isinstance(target, NumberTarget):
            columns["observed"] = target.values
        elif levels:
            columns["observed"] = _class_names(levels, target.values)
        scored = _score(fit, scorer, new, target, predicted).with_intervals(fit.candidate.name, confidence)
    if target is not None and intervals:
        coverage = _coverage(target.values, intervals["pred_low"], intervals["pred_high"])
        surprises = _surprises(target.values, intervals, confidence)
    summary = PredictionSummary(
        rows=len(new),
        id=next(iter(labels), None),
        inputs=inputs,
        extrapolated=int(outside.sum()),
        unseen_level=int(unseen.sum()),
        incomplete=int((lacking & ~unseen).sum()),
        scores=scored.scores[fit.candidate.name] if scored and len(scored.target) else None,
        coverage=coverage,
        surprises=len(surprises),
        worst={name: values[surprises[0]] for name, values in columns.items()} if len(surprises) else None,
        probabilities=probabilities,
        first_outside=_first_outside(fit, new, int(outside.argmax()), id) if outside.any() else None,
    )
    return Records(columns), summary, scored


def _score(fit: FittedModel, scorer: Scorer, new: Table, target: Target, predicted: Floats) -> Scored:
    """The baselines are learnt from the rows that the model was."""
    fitted, offset = scorer.target(fit.table), scorer.offset_only
    means = np.broadcast_to(fitted.take(chosen(fitted.counted)).constant_prediction, target.values.shape)
    known = offset is not None and all(name in new for name in offset.formula.predictors)
    offset_only = fit_all([offset], fit.table)[0].predict(new) if offset and known else None
    return score_set({fit.candidate.name: predicted}, target, scorer.groups(new), means, offset_only)


def _classes(scorer: Scorer) -> tuple[str, ...]:
    target = scorer.target(scorer.reference.table.take(slice(0, 1)))
    return target.levels if isinstance(target, ClassTarget) else ()


def _class_names(levels: tuple[str, ...], probabilities: Floats) -> NDArray[Any]:
    return _cells(Column("factor", np.where(probabilities.sum(axis=1) > 0, likeliest(probabilities), -1), levels))


def _unseen(fit: FittedModel, new: Table) -> Bools:
    absorbed = (recode(new[name], as_factor(fit.table[name]).levels) for name in fit.candidate.absorbed)
    unknown = _any((codes < 0 for codes in (*(one.codes(new) for one in fit.design.factors), *absorbed)), len(new))
    return unknown & ~_any((new[name].missing for name in fit.candidate.inputs), len(new))


def _free_name(name: str) -> str:
    return f"{name}_value" if name in _OWN_NAMES + _FLAGS or name.startswith("probability_") else name


def _any(masks: Iterable[Bools], n: int) -> Bools:
    return reduce(np.logical_or, masks, np.zeros(n, dtype=bool))


def _outside(new: Column, fitted: Column) -> Bools:
    if fitted.categorical:
        return np.zeros(len(new), dtype=bool)
    outside: Bools = (new.values < fitted.values.min()) | (new.values > fitted.values.max())
    return outside


def _first_outside(fit: FittedModel, new: Table, row: int, id: str | None) -> dict[str, object]:
    name = next(name for name in fit.candidate.inputs if _outside(new[name], fit.table[name])[row])
    column = fit.table[name]
    ends = Column(column.kind, np.array([new[name].values[row], column.values.min(), column.values.max()]))
    value, low, high = map(float, ends.values) if column.kind == "number" else map(ends.text, range(3))
    called = new[id].text(row) if id and id in new else None
    return {"row": int(new.rows[row]), "name": called, "column": name, "value": value, "low": low, "high": high}


def _cells(column: Column) -> NDArray[Any]:
    """Numbers as they are, and anything else as text, with None for a missing cell."""
    if column.kind == "number":
        return column.values
    if column.coded:
        return np.array([*column.levels, None], dtype=object).take(column.values)
    values, codes = np.unique(column.values, return_inverse=True)
    distinct = Column(column.kind, values)
    return np.array([None if np.isnan(v) else distinct.text(i) for i, v in enumerate(values)], dtype=object)[codes]


def _coverage(outcomes: Floats, low: Floats, high: Floats) -> float:
    known = ~(np.isnan(outcomes) | np.isnan(low) | np.isnan(high))
    return float(((low <= outcomes) & (outcomes <= high))[known].mean()) if known.any() else nan


@np.errstate(invalid="ignore", divide="ignore")
def _surprises(outcomes: Floats, intervals: Mapping[str, Floats], confidence: float) -> Ints:
    """The rows that lie beyond a Bonferroni bound on their prediction intervals, the farthest first."""
    y, low, high = outcomes, intervals["pred_low"], intervals["pred_high"]
    known = np.isfinite(y) & np.isfinite(low) & np.isfinite(high)
    if not known.any():
        return np.empty(0, dtype=int)
    # An interval that was made on the log scale is symmetric there.
    if (low[known] > 0).all() and not np.allclose((low + high)[known] / 2, intervals["fit"][known]):
        y, low, high = np.log(np.maximum(y, 0)), np.log(low), np.log(high)
    half_widths = np.abs(2 * y - low - high) / np.maximum(high - low, 1e-9 * np.abs(high))
    bound = critical(1 - _FALSE_ALARMS / known.sum(), inf) / critical(confidence, inf)
    rows = np.flatnonzero(known & (half_widths > max(bound, 1)))
    return rows[np.argsort(-half_widths[rows], kind="stable")]
