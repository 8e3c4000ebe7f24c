"""A response of several classes, and the scores of one predicted probability for each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula import Expression, Node, as_factor, deparse, learn, recode
from reportgen.formula.natural_order import shown_order
from reportgen.metrics.targets import EPSILON, Target, rounded
from reportgen.results.evaluation import ClassConfusion
from reportgen.results.scores import Scores, TargetKind
from reportgen.table import Table

_MOST_CLASSES = 50


@dataclass(frozen=True)
class Classes:
    """A response's classes. A fold takes those of the whole fit, so that its columns of probabilities mean the same."""

    response: Expression
    levels: tuple[str, ...]  # as they are shown, and as the columns of every kind's predictions
    order: tuple[str, ...]  # as a model codes them, with R's reference first

    @classmethod
    def learn(cls, node: Node, rows: Table) -> Classes:
        """A factor keeps a level that only the held-out rows have, which a fit should give a probability of zero."""
        response = learn(node, rows)
        column = response.run(rows)
        levels = column.levels if column.coded else as_factor(column).levels
        if len(levels) > _MOST_CLASSES:
            raise InputError(
                f'takes each value of "{deparse(node)}" as a class, and it has {len(levels):,}; the limit is '
                f"{_MOST_CLASSES}. Merge the rare ones, or group numbers with cut()."
            )
        return cls(response, tuple(shown_order(levels)), levels)

    def codes(self, rows: Table) -> Ints:
        """Each row's place among the levels, or -1."""
        return recode(self.response.run(rows), self.levels)

    def target(self, rows: Table) -> ClassTarget:
        """A number that the fitted rows lack is a class that the fit missed. Unknown text may only be misspelt."""
        column, codes = self.response.run(rows), self.codes(rows)
        values = np.eye(len(self.levels) + 1, len(self.levels))[codes]
        values[codes < 0 if column.coded else column.missing] = np.nan
        return ClassTarget(values, levels=self.levels)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassTarget(Target):
    """`values` and predictions are (rows, classes). A row of values is 1 for its class, and NaN if that is unknown."""

    levels: tuple[str, ...]

    kind: ClassVar[TargetKind] = "classes"
    metrics: ClassVar[tuple[str, ...]] = ("log_loss", "accuracy", "brier")

    def score(self, predictions: Floats) -> Scores:
        if len(self) == 0:
            return Scores(0)
        log_loss, mistakes, brier = (self.average(self.losses(metric, predictions)) for metric in self.metrics)
        return Scores(len(self), log_loss=log_loss, accuracy=1 - mistakes, brier=brier)

    def losses(self, metric: str, predictions: Floats) -> Floats:
        """Brier's score is his original one: summed over the classes, from 0 to 2."""
        if metric == "accuracy":
            return np.asarray(1 - self.values[np.arange(len(self)), likeliest(predictions)])
        if metric == "brier":
            return np.asarray(((self.values - predictions) ** 2).sum(axis=1) + 1 - self.values.sum(axis=1))
        return np.asarray(-np.log(np.maximum((self.values * predictions).sum(axis=1), EPSILON)))

    def baseline(self, means: Floats) -> Scores:
        # As for a yes or no: the folds' shares lean away from the rows that they predict.
        return replace(self.score(means), accuracy=max(map(self.average, self.values.T))) if len(self) else Scores(0)

    def confusion(self, predictions: Floats) -> ClassConfusion:
        counts = (self.values.T * self.mass) @ np.eye(len(self.levels))[likeliest(predictions)]
        return ClassConfusion(self.levels, tuple(map(tuple, counts.tolist())))


def likeliest(probabilities: Floats) -> Ints:
    """The first of any that tie."""
    return np.asarray(rounded(np.nan_to_num(probabilities)).argmax(axis=1)) if len(probabilities) else np.empty(0, int)
