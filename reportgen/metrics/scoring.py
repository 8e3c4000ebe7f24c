"""Scores of predictions against outcomes, on the response's own scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan, sqrt

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.results.scores import Scores
from reportgen.table import Rows

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What happened in some rows. A binary outcome is the share of events, weighted by the trials."""

    values: Floats
    weights: Floats | None = None
    threshold: float | None = None  # set for a binary outcome

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Outcome:
        return Outcome(self.values[rows], None if self.weights is None else self.weights[rows], self.threshold)

    def average(self, values: Floats) -> float:
        return float(values.mean() if self.weights is None else values @ self.weights / self.weights.sum())

    def mean_square(self, values: Floats) -> float:
        return float(values @ values) / len(values) if self.weights is None else self.average(values**2)

    @cached_property
    def mean(self) -> float:
        return self.average(self.values)

    @cached_property
    def variance(self) -> float:
        """About the mean, over n. Rounding must not give a constant a spread."""
        return self.mean_square(self.values - self.mean) if self.least < self.values.max() else 0.0

    @cached_property
    def least(self) -> float:
        return float(self.values.min())

    @property
    def mass(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def counted(self) -> Bools:
        """The rows that can be scored."""
        known = ~np.isnan(self.values)
        return known if self.weights is None else known & (self.weights > 0)


def chosen(mask: Bools) -> Rows:
    """The rows of a mask, as a view where that is all of them."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def score_predicted(outcome: Outcome, predictions: Floats) -> Scores:
    """Scores over the rows that have both an outcome and a prediction."""
    counted = outcome.counted
    rows = chosen(counted & ~np.isnan(predictions))
    scores = score(outcome.take(rows), predictions[rows])
    return replace(scores, unpredicted=int(counted.sum()) - scores.n)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def score(outcome: Outcome, predictions: Floats) -> Scores:
    n, y = len(outcome), outcome.values
    if n == 0:
        return Scores(0)
    errors = y - predictions
    mean_square = outcome.mean_square(errors)
    scores = Scores(
        n,
        rmse=sqrt(mean_square),
        mae=outcome.average(np.abs(errors)),
        sd=sqrt(outcome.variance * n / (n - 1)) if n > 1 else nan,
        r_squared=1 - mean_square / outcome.variance if outcome.variance else nan,
    )
    if outcome.threshold is not None:
        return replace(
            scores,
            log_loss=outcome.average(_log_losses(outcome, predictions)),
            auc=_auc(outcome, predictions),
            accuracy=1 - outcome.average(_mistakes(outcome, predictions)),
            brier=outcome.average(_brier_losses(outcome, predictions)),
        )
    positive = outcome.least > 0 and predictions.min() > 0
    return replace(
        scores,
        rmse_relative=sqrt(outcome.mean_square(errors / y)) if outcome.least > 0 or y.all() else nan,
        rmse_log=sqrt(outcome.mean_square(np.log(y / predictions))) if positive else nan,
    )


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def row_losses(metric: str, outcome: Outcome, predictions: Floats) -> Floats:
    """Each row's part in a score: the lower their mean, the better the score."""
    return _LOSSES[metric](outcome, predictions)


def score_per_loss(metric: str, scores: list[float]) -> float:
    """How far a score moves for each unit of mean loss, between these scores."""
    if not metric.startswith("rmse"):
        return 1.0
    return 0.5 / middle if (middle := sum(scores) / len(scores)) else 0.0


def ranked_mass(outcome: Outcome, predictions: Floats) -> tuple[Floats, Floats, Floats]:
    """For each distinct prediction, from the lowest: the prediction, its rows' weight and their total outcome."""
    # Equal rows can get predictions that differ in the last bit; those are ties.
    keys = _rounded(predictions)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    mass = outcome.mass[order]
    return keys[starts], np.add.reduceat(mass, starts), np.add.reduceat(mass * outcome.values[order], starts)


def _rounded(predictions: Floats) -> Floats:
    size = float(np.abs(predictions).max())
    return np.round(predictions / size if 1 < size < np.inf or 0 < size < 1e-6 else predictions, 12)


def _log_losses(outcome: Outcome, predictions: Floats) -> Floats:
    # A linear model of a 0/1 outcome can leave the range of a probability, and then has no log loss.
    p = np.where((predictions < 0) | (predictions > 1), nan, np.clip(predictions, EPSILON, 1 - EPSILON))
    return -(outcome.values * np.log(p) + (1 - outcome.values) * np.log1p(-p))


def _brier_losses(outcome: Outcome, predictions: Floats) -> Floats:
    return outcome.values * (1 - predictions) ** 2 + (1 - outcome.values) * predictions**2


def _mistakes(outcome: Outcome, predictions: Floats) -> Floats:
    assert outcome.threshold is not None
    return np.where(predictions > outcome.threshold, 1 - outcome.values, outcome.values)


def _share_below(mass: Floats) -> Floats:
    """With ties counted as half."""
    shares: Floats = (np.cumsum(mass) - mass / 2) / mass.sum()
    return shares


def _auc(outcome: Outcome, predictions: Floats) -> float:
    _, mass, events = ranked_mass(outcome, predictions)
    return float(events @ _share_below(mass - events) / events.sum())


def _auc_losses(outcome: Outcome, predictions: Floats) -> Floats:
    """Values whose mean is 1 - AUC and whose spread gives DeLong's standard error."""
    keys, mass, events = ranked_mass(outcome, predictions)
    place = np.searchsorted(keys, _rounded(predictions))
    auc, y = _auc(outcome, predictions), outcome.values
    as_event = (auc - _share_below(mass - events)[place]) / outcome.mean
    as_other = (auc - 1 + _share_below(events)[place]) / (1 - outcome.mean)
    return 1 - auc + y * as_event + (1 - y) * as_other


_LOSSES: dict[str, Callable[[Outcome, Floats], Floats]] = {
    "rmse": lambda outcome, p: (outcome.values - p) ** 2,
    "mae": lambda outcome, p: np.abs(outcome.values - p),
    "r_squared": lambda outcome, p: (outcome.values - p) ** 2 / outcome.variance,
    "rmse_relative": lambda outcome, p: (1 - p / outcome.values) ** 2,
    "rmse_log": lambda outcome, p: np.log(outcome.values / p) ** 2,
    "log_loss": _log_losses,
    "brier": _brier_losses,
    "accuracy": _mistakes,
    "auc": _auc_losses,
}
