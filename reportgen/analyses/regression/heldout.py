"""Predictions for one set of rows, from every candidate, scored on the rows that all of them can predict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.metrics.intervals import with_intervals
from reportgen.metrics.sample import ScoredRows
from reportgen.metrics.targets import Target, chosen, is_known
from reportgen.models import by_kind, cross_validate
from reportgen.models.kind import FittedModel
from reportgen.resampling.folds import Folds, OutOfFold
from reportgen.results.scores import Scores
from reportgen.table import Table


@dataclass(frozen=True, eq=False)
class Scored:
    """The arrays hold only the rows that were scored. With repeated folds they are those of the first repeat."""

    target: Target
    groups: Ints | None
    predictions: Mapping[str, Floats]
    scores: Mapping[str, Scores]
    means: Floats  # of the rows that each prediction was learnt from
    offset_only: Floats | None  # the predictions of the model that has only the offset, learnt from the same rows
    repeats: tuple[Mapping[str, Scores], ...] = ()
    out_of_fold: Mapping[str, OutOfFold] = field(default_factory=dict)

    @property
    def baseline(self) -> Floats:
        """The predictions that need no predictor."""
        return self.means if self.offset_only is None else self.offset_only

    def sample(self, model: str) -> ScoredRows:
        return ScoredRows(self.target, self.predictions[model], self.groups)

    def std_error(self, losses: Floats) -> float:
        """Of the mean of these losses. The rows of a group do not count as independent."""
        return ScoredRows(self.target, losses, self.groups).std_error(losses)

    def with_intervals(self, model: str, confidence: float) -> Scored:
        scores = with_intervals(self.scores[model], self.sample(model), confidence)
        return replace(self, scores={**self.scores, model: scores})


def score_set(
    predictions: Mapping[str, Floats],
    target: Target,
    groups: Ints | None,
    means: Floats,
    offset_only: Floats | None,
    folds: Folds | None = None,
) -> Scored:
    due = target.counted
    if folds is not None and folds.kind == "rolling":
        due &= folds.labels > 0
    shared = due.copy()
    for values in predictions.values():
        shared &= is_known(values)
    rows, lost = chosen(shared), int(due.sum() - shared.sum())
    target = target if isinstance(rows, slice) else target.take(rows)  # which keeps its cached statistics
    predictions = {name: values[rows] for name, values in predictions.items()}
    scores = {name: replace(target.score(values), unpredicted=lost) for name, values in predictions.items()}
    if folds is not None and folds.kind != "loo":
        by_fold = _fold_scores(predictions, target, folds.labels[rows], folds.predicted)
        scores = {name: replace(pooled, folds=tuple(by_fold[name])) for name, pooled in scores.items()}
    groups, offset_only = None if groups is None else groups[rows], None if offset_only is None else offset_only[rows]
    return Scored(target, groups, predictions, scores, means[rows], offset_only)


def score_holdout(
    fits: Sequence[FittedModel],
    table: Table,
    target: Target,
    groups: Ints | None,
    mean: Floats,
    null: FittedModel | None,
) -> Scored:
    """`null` is the fit of the offset alone, if there is one."""
    predictions = {fit.candidate.name: fit.predict(table) for fit in fits}
    offset_only = null.predict(table) if null else None
    return score_set(predictions, target, groups, np.broadcast_to(mean, target.values.shape), offset_only)


def score_folds(
    fits: Sequence[FittedModel], target: Target, groups: Ints | None, repeats: Sequence[Folds], null: FittedModel | None
) -> Scored:
    for kind, own in by_kind(fits):
        kind.limit_refits(own, repeats[0], len(repeats))
    first = _score_repeat(fits, target, groups, repeats[0], null)
    if len(repeats) == 1:
        return first
    each = (first.scores, *(_score_repeat(fits, target, groups, folds, None).scores for folds in repeats[1:]))
    return replace(first, scores={name: _average([one[name] for one in each]) for name in first.scores}, repeats=each)


def _score_repeat(
    fits: Sequence[FittedModel], target: Target, groups: Ints | None, folds: Folds, null: FittedModel | None
) -> Scored:
    results = cross_validate(fits, folds)
    predictions = {name: result.predictions for name, result in results.items()}
    offset_only = cross_validate([null], folds)[null.candidate.name].predictions if null else None
    scored = score_set(predictions, target, groups, _means_without(target, folds), offset_only, folds)
    return replace(scored, out_of_fold=results)


def _fold_scores(
    predictions: Mapping[str, Floats], target: Target, labels: Ints, numbers: range
) -> dict[str, list[Scores]]:
    # numpy sorts small integers by radix, in one pass.
    order = np.argsort(labels.astype(np.min_scalar_type(numbers.stop)), kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels, minlength=numbers.stop)))
    scores: dict[str, list[Scores]] = {name: [] for name in predictions}
    for number in numbers:
        part = target.take(members[number])
        for name, values in predictions.items():
            scores[name].append(part.score(values[members[number]]))
    return scores


@np.errstate(invalid="ignore", divide="ignore")
def _means_without(target: Target, folds: Folds) -> Floats:
    """For each row, the mean outcome of the rows that its fold's model is fitted to."""
    if target.values.ndim > 1:
        return np.column_stack([_means_without(replace(target, values=one), folds) for one in target.values.T])
    weighted = target.values if target.weights is None else np.nan_to_num(target.values * target.weights)
    totals, mass = (np.bincount(folds.labels, values) for values in (weighted, target.weights))
    if folds.kind == "rolling":
        means = (np.cumsum(totals) - totals) / (np.cumsum(mass) - mass)
    else:
        means = (totals.sum() - totals) / (mass.sum() - mass)
    result: Floats = means[folds.labels]
    return result


def _average(repeats: Sequence[Scores]) -> Scores:
    names = [one.name for one in fields(Scores) if one.name not in ("n", "unpredicted", "folds", "intervals")]
    means = {name: sum(one.of(name) for one in repeats) / len(repeats) for name in names}
    folds = tuple(fold for one in repeats for fold in one.folds or ())
    fewest = min(repeats, key=lambda one: one.n)
    return replace(fewest, folds=folds, **means)  # type: ignore[arg-type]
