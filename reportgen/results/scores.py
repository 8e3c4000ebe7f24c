"""How well a model predicts each set of rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Literal, get_args

from reportgen.results.common import Estimate

SetName = Literal["train", "validation", "cv", "test"]

TargetKind = Literal["number", "binary", "classes", "survival"]

MOST_TELLING_FIRST: tuple[SetName, ...] = ("test", "validation", "cv", "train")

HIGHER_IS_BETTER = frozenset({"r_squared", "auc", "accuracy", "concordance"})


@dataclass(frozen=True)
class Scores:
    """NaN marks a score that does not apply to these rows."""

    n: int
    rmse: float = nan
    mae: float = nan
    sd: float = nan
    r_squared: float = nan
    rmse_relative: float = nan
    rmse_log: float = nan
    log_loss: float = nan
    auc: float = nan
    accuracy: float = nan
    brier: float = nan
    concordance: float = nan
    events: float = nan
    # These are for the selected model's held-out rows.
    auc_low: float = nan
    auc_high: float = nan
    calibration_slope: float = nan
    calibration_intercept: float = nan
    intervals: Mapping[str, Estimate] | None = None  # by score
    unpredicted: int = 0  # rows left unscored because a fit never saw their level
    folds: tuple[Scores, ...] | None = None

    def of(self, metric: str) -> float:
        return float(getattr(self, metric))

    def interval(self, metric: str) -> Estimate | None:
        return self.intervals.get(metric) if self.intervals else None


@dataclass(frozen=True)
class Metrics:
    train: Scores | None  # None for a model that can follow its own rows at will
    validation: Scores | None = None
    cv: Scores | None = None
    test: Scores | None = None

    @property
    def sets(self) -> dict[SetName, Scores]:
        """The sets that were scored, the training rows first."""
        return {name: scores for name in get_args(SetName) if (scores := getattr(self, name)) is not None}
