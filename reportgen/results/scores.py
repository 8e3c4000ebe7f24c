"""How well a model predicts each set of rows."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan


@dataclass(frozen=True)
class Scores:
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
    unpredicted: int = 0  # rows with a level that the fit never saw
    folds: tuple[Scores, ...] | None = None


@dataclass(frozen=True)
class Metrics:
    train: Scores
    validation: Scores | None = None
    cv: Scores | None = None
    test: Scores | None = None
