"""What happened in some rows, and how predictions of it are scored: a number, or a yes or no."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite, nan, sqrt
from typing import ClassVar, Self

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.results.scores import Scores, TargetKind
from reportgen.table import Rows

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Target(ABC):
    values: Floats
    weights: Floats | None = None

    kind: ClassVar[TargetKind]
    metrics: ClassVar[tuple[str, ...]]  # those that can select a model, the default first

    @abstractmethod
    def score(self, predictions: Floats) -> Scores:
        """Every row has an outcome and a prediction."""

    @abstractmethod
    def losses(self, metric: str, predictions: Floats) -> Floats:
        """Each row's part in a score: the lower their mean, the better. Their spread gives its standard error."""

    def baseline(self, means: Floats) -> Scores:
        """The scores without a model. `means` are those of the rows that each prediction was learnt from."""
        return self.score(means)

    def main_loss(self, scores: Scores) -> str:
        """The metric by which a model is held against the baseline."""
        return self.metrics[0]

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows], weights=None if self.weights is None else self.weights[rows])

    def average(self, values: Floats) -> float:
        return float(values.mean() if self.weights is None else values @ self.weights / self.weights.sum())

    @cached_property
    def mean(self) -> float:
        return self.average(self.values)

    @property
    def constant_prediction(self) -> Floats:
        """The mean outcome, or each class's share."""
        return np.asarray(self.mean if self.values.ndim == 1 else self.mass @ self.values / self.mass.sum())

    @property
    def mass(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def counted(self) -> Bools:
        """The rows that can be scored."""
        known = is_known(self.values)
        return known if self.weights is None else known & (self.weights > 0)

    def score_known(self, predictions: Floats) -> Scores:
        """Over the rows that have both an outcome and a prediction."""
        counted = self.counted
        rows = chosen(counted & is_known(predictions))
        scores = self.take(rows).score(predictions[rows])
        return replace(scores, unpredicted=int(counted.sum()) - scores.n)


@dataclass(frozen=True, eq=False)
class NumberTarget(Target):
    """Scored on the response's own scale."""

    exposure: Floats | None = field(default=None, kw_only=True)  # where an offset makes each value a rate of it

    kind: ClassVar[TargetKind] = "number"
    metrics: ClassVar[tuple[str, ...]] = ("rmse", "mae", "r_squared", "rmse_relative", "rmse_log")

    def take(self, rows: Rows) -> Self:
        return replace(super().take(rows), exposure=None if self.exposure is None else self.exposure[rows])

    def as_rates(self, predictions: Floats) -> tuple[NumberTarget, Floats]:
        """The outcomes and these predictions for each unit of exposure, by which the rows are then weighted."""
        if self.exposure is None:
            return self, predictions
        return NumberTarget(self.values / self.exposure, self.mass * self.exposure), predictions / self.exposure

    def mean_square(self, values: Floats) -> float:
        return float(values @ values) / len(values) if self.weights is None else self.average(values**2)

    @cached_property
    def variance(self) -> float:
        """About the mean, over n. Rounding must not give a constant a spread."""
        return self.mean_square(self.values - self.mean) if self.least < self.values.max() else 0.0

    @cached_property
    def least(self) -> float:
        return float(self.values.min())

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def score(self, predictions: Floats) -> Scores:
        if (n := len(self)) == 0:
            return Scores(0)
        errors = self.values - predictions
        mean_square = self.mean_square(errors)
        scores = Scores(
            n,
            rmse=sqrt(mean_square),
            mae=self.average(np.abs(errors)),
            sd=sqrt(self.variance * n / (n - 1)) if n > 1 else nan,
            r_squared=1 - mean_square / self.variance if self.variance else nan,
        )
        return self._with_own_scores(scores, predictions)

    def _with_own_scores(self, scores: Scores, predictions: Floats) -> Scores:
        y, positive = self.values, self.least > 0 and predictions.min() > 0
        return replace(
            scores,
            rmse_relative=sqrt(self.mean_square((y - predictions) / y)) if self.least > 0 or y.all() else nan,
            rmse_log=sqrt(self.mean_square(np.log(y / predictions))) if positive else nan,
        )

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def losses(self, metric: str, predictions: Floats) -> Floats:
        errors = self.values - predictions
        match metric:
            case "mae":
                return np.abs(errors)
            case "r_squared":
                return errors**2 / self.variance
            case "rmse_relative":
                return (errors / self.values) ** 2
            case "rmse_log":
                return np.log(self.values / predictions) ** 2
        return errors**2


@dataclass(frozen=True, eq=False)
class BinaryTarget(NumberTarget):
    """A row's value is its share of events, and its weight the trials."""

    threshold: float = 0.5

    kind: ClassVar[TargetKind] = "binary"
    metrics: ClassVar[tuple[str, ...]] = ("log_loss", "auc", "accuracy", "brier", "rmse", "mae", "r_squared")

    def _with_own_scores(self, scores: Scores, predictions: Floats) -> Scores:
        losses = (self.losses(metric, predictions) for metric in ("log_loss", "accuracy", "brier"))
        log_loss, mistakes, brier = map(self.average, losses)
        auc, events = self._auc(predictions), round(float(self.mass @ self.values), 9)
        return replace(scores, log_loss=log_loss, auc=auc, accuracy=1 - mistakes, brier=brier, events=events)

    @np.errstate(over="ignore", invalid="ignore", divide="ignore")
    def losses(self, metric: str, predictions: Floats) -> Floats:
        y = self.values
        match metric:
            case "log_loss":
                # A linear model of a 0/1 outcome can leave the range of a probability, and then has no log loss.
                p = np.where((predictions < 0) | (predictions > 1), nan, np.clip(predictions, EPSILON, 1 - EPSILON))
                return -(y * np.log(p) + (1 - y) * np.log1p(-p))
            case "brier":
                return y * (1 - predictions) ** 2 + (1 - y) * predictions**2
            case "accuracy":
                return np.where(predictions > self.threshold, 1 - y, y)
            case "auc":
                return self._auc_losses(predictions)
        return super().losses(metric, predictions)

    def baseline(self, means: Floats) -> Scores:
        # The folds' means lean away from the rows that they predict, which would make any model look good.
        return replace(self.score(means), auc=0.5, accuracy=max(self.mean, 1 - self.mean))

    def main_loss(self, scores: Scores) -> str:
        return "log_loss" if isfinite(scores.log_loss) else "brier"

    def _auc(self, predictions: Floats) -> float:
        mass, events = ranked_mass(self, predictions)
        return float(events @ _share_below(mass - events) / events.sum())

    def _auc_losses(self, predictions: Floats) -> Floats:
        """Values whose mean is 1 - AUC and whose spread gives the standard error of DeLong and others (1988)."""
        place, y = np.unique(rounded(predictions), return_inverse=True)[1], self.values
        mass, events = np.bincount(place, self.mass).astype(float), np.bincount(place, self.mass * y).astype(float)
        auc = float(events @ _share_below(mass - events) / events.sum())
        as_event = (auc - _share_below(mass - events)[place]) / self.mean
        as_other = (auc - 1 + _share_below(events)[place]) / (1 - self.mean)
        return 1 - auc + y * as_event + (1 - y) * as_other


def is_known(values: Floats) -> Bools:
    """For each row of one column or several."""
    return np.asarray(~np.isnan(values) if values.ndim == 1 else ~np.isnan(values).any(axis=1))


def chosen(mask: Bools) -> Rows:
    """The rows of a mask, as a view where that is all of them."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def score_per_loss(metric: str, scores: list[float]) -> float:
    """How far a score moves for each unit of mean loss, between these scores."""
    if not metric.startswith("rmse"):
        return 1.0
    return 0.5 / middle if (middle := sum(scores) / len(scores)) else 0.0


def ranked_mass(target: Target, predictions: Floats) -> tuple[Floats, Floats]:
    """For each distinct prediction, from the lowest: its rows' weight and their total outcome."""
    keys = rounded(predictions)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    mass = target.mass[order]
    return np.add.reduceat(mass, starts), np.add.reduceat(mass * target.values[order], starts)


def rounded(predictions: Floats) -> Floats:
    """Equal rows can get predictions that differ in the last bit; those are ties."""
    size = float(np.abs(predictions).max())
    return np.round(predictions / size if 1 < size < np.inf or 0 < size < 1e-6 else predictions, 12)


def _share_below(mass: Floats) -> Floats:
    """With ties counted as half."""
    shares: Floats = (np.cumsum(mass) - mass / 2) / mass.sum()
    return shares
