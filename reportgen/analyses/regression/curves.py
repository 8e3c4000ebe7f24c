"""Every candidate's predictions along the one predictor in which they differ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analyses.regression.scorer import Scorer
from reportgen.candidates import predictors_of
from reportgen.metrics.targets import NumberTarget
from reportgen.models.kind import FittedModel
from reportgen.results.evaluation import Curves
from reportgen.sampling import sample_rows
from reportgen.table import Column, Table

_POINTS = 200
_FEWEST_VALUES = 3


def candidate_curves(fits: Sequence[FittedModel], scorer: Scorer, train: Table) -> Curves | None:
    predictors = predictors_of(fit.candidate for fit in fits)
    name = _varied(fits, predictors)
    target = scorer.target(train)
    if name is None or train[name].categorical or not isinstance(target, NumberTarget):
        return None
    x = train[name].values
    rows = train.take(sample_rows(len(train), x, target.values))
    if len(np.unique(rows[name].values)) < _FEWEST_VALUES:
        return None
    grid = np.linspace(x.min(), x.max(), _POINTS)
    if x.min() > 0:  # it may be drawn on a log axis
        grid = np.union1d(grid, np.geomspace(x.min(), x.max(), _POINTS // 4))
    columns = {other: _typical(column, len(grid)) for other, column in rows.columns.items()}
    table = Table(columns | {name: replace(train[name], values=grid)}, np.arange(1, len(grid) + 1))
    lines = {fit.candidate.name: fit.predict(table) for fit in fits}
    # A model that takes the predictor as a factor has no curve between its levels.
    lines = {model: line for model, line in lines.items() if np.isfinite(line).mean() > 0.5}
    if len(lines) < 2:
        return None
    return Curves(name, len(predictors) > 1, grid, lines, rows[name].values, scorer.target(rows).values)


def _varied(fits: Sequence[FittedModel], predictors: Sequence[str]) -> str | None:
    """The only predictor, or the only one that all the candidates use in terms that are not the same."""
    if len(predictors) == 1:
        return predictors[0]
    terms = [{term.label: term for term in fit.candidate.formula.terms} for fit in fits]
    shared = set(terms[0]).intersection(*terms)
    varied = {name for own in terms for label, term in own.items() if label not in shared for name in term.columns}
    in_all = all(varied <= set(fit.candidate.formula.predictors) for fit in fits)
    return varied.pop() if len(varied) == 1 and in_all else None


def _typical(column: Column, length: int) -> Column:
    """The commonest level, or the middle one of the values that occur."""
    values, counts = np.unique(column.values, return_counts=True)
    place = counts.argmax() if column.categorical else np.searchsorted(np.cumsum(counts), len(column) / 2)
    return replace(column, values=np.full(length, values[place]))
