"""Predictions for one set of rows, from every candidate, scored on the rows that all of them can predict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from math import nan, sqrt

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.metrics.scoring import Outcome, chosen, score
from reportgen.models.glm import Fit, Folds, OutOfFold, cross_validate
from reportgen.results.scores import Scores
from reportgen.table import Table


@dataclass(frozen=True, eq=False)
class Scored:
    """The arrays hold only the rows that were scored. With repeated folds they are those of the first repeat."""

    outcome: Outcome
    groups: Ints | None
    predictions: Mapping[str, Floats]
    scores: Mapping[str, Scores]
    baseline: Floats  # the mean of the rows that each prediction was learnt from
    repeats: tuple[Mapping[str, Scores], ...] = ()
    out_of_fold: Mapping[str, OutOfFold] = field(default_factory=dict)

    @np.errstate(over="ignore", invalid="ignore")
    def std_error(self, losses: Floats) -> float:
        """Of the mean of these losses. The rows of a group do not count as independent."""
        weights = self.outcome.weights
        parts = losses - self.outcome.average(losses)
        parts *= 1 / len(parts) if weights is None else weights / weights.sum()
        if self.groups is not None:
            parts = np.bincount(self.groups, parts).astype(float)[np.bincount(self.groups) > 0]
        return sqrt(float(parts @ parts) * len(parts) / (len(parts) - 1)) if len(parts) > 1 else nan


def score_set(
    predictions: Mapping[str, Floats],
    outcome: Outcome,
    groups: Ints | None,
    baseline: Floats,
    folds: Folds | None = None,
) -> Scored:
    due = outcome.counted
    if folds is not None and folds.kind == "rolling":
        due &= folds.labels > 0
    shared = due.copy()
    for values in predictions.values():
        shared &= ~np.isnan(values)
    rows, lost = chosen(shared), int(due.sum() - shared.sum())
    outcome = outcome if isinstance(rows, slice) else outcome.take(rows)
    predictions = {name: values[rows] for name, values in predictions.items()}
    scores = {name: replace(score(outcome, values), unpredicted=lost) for name, values in predictions.items()}
    if folds is not None and folds.kind != "loo":
        by_fold = _fold_scores(predictions, outcome, folds.labels[rows], folds.predicted)
        scores = {name: replace(pooled, folds=tuple(by_fold[name])) for name, pooled in scores.items()}
    return Scored(outcome, None if groups is None else groups[rows], predictions, scores, baseline[rows])


def score_holdout(fits: Sequence[Fit], table: Table, outcome: Outcome, groups: Ints | None, mean: float) -> Scored:
    predictions = {fit.candidate.name: fit.predict(table) for fit in fits}
    return score_set(predictions, outcome, groups, np.broadcast_to(mean, len(table)))


def score_folds(
    fits: Sequence[Fit], table: Table, outcome: Outcome, groups: Ints | None, repeats: Sequence[Folds]
) -> Scored:
    first = _score_repeat(fits, table, outcome, groups, repeats[0])
    if len(repeats) == 1:
        return first
    each = (first.scores, *(_score_repeat(fits, table, outcome, groups, folds).scores for folds in repeats[1:]))
    return replace(first, scores={name: _average([one[name] for one in each]) for name in first.scores}, repeats=each)


def _score_repeat(fits: Sequence[Fit], table: Table, outcome: Outcome, groups: Ints | None, folds: Folds) -> Scored:
    candidates = [fit.candidate for fit in fits]
    results = dict(zip((c.name for c in candidates), cross_validate(candidates, table, folds, fits), strict=True))
    predictions = {name: result.predictions for name, result in results.items()}
    scored = score_set(predictions, outcome, groups, _means_without(outcome, folds), folds)
    return replace(scored, out_of_fold=results)


def _fold_scores(
    predictions: Mapping[str, Floats], outcome: Outcome, labels: Ints, numbers: range
) -> dict[str, list[Scores]]:
    # numpy sorts small integers by radix, in one pass.
    order = np.argsort(labels.astype(np.min_scalar_type(numbers.stop)), kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels, minlength=numbers.stop)))
    scores: dict[str, list[Scores]] = {name: [] for name in predictions}
    for number in numbers:
        part = outcome.take(members[number])
        for name, values in predictions.items():
            scores[name].append(score(part, values[members[number]]))
    return scores


@np.errstate(invalid="ignore", divide="ignore")
def _means_without(outcome: Outcome, folds: Folds) -> Floats:
    """For each row, the mean outcome of the rows that its fold's model is fitted to."""
    weighted = outcome.values if outcome.weights is None else np.nan_to_num(outcome.values * outcome.weights)
    totals, mass = (np.bincount(folds.labels, values) for values in (weighted, outcome.weights))
    if folds.kind == "rolling":
        means = (np.cumsum(totals) - totals) / (np.cumsum(mass) - mass)
    else:
        means = (totals.sum() - totals) / (mass.sum() - mass)
    result: Floats = means[folds.labels]
    return result


def _average(repeats: Sequence[Scores]) -> Scores:
    names = [one.name for one in fields(Scores) if one.name not in ("n", "unpredicted", "folds")]
    means = {name: sum(one.of(name) for one in repeats) / len(repeats) for name in names}
    folds = tuple(fold for one in repeats for fold in one.folds or ())
    fewest = min(repeats, key=lambda one: one.n)
    return replace(fewest, folds=folds, **means)  # type: ignore[arg-type]
