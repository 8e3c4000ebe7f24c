"""What a penalized model or a learner adds to a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.arrays import Floats
from reportgen.results.common import DRAWN
from reportgen.results.model import ModelResult


@dataclass(frozen=True, eq=False)
class Dependence:
    """The mean prediction when every row is given each value of one predictor."""

    column: str
    x: Floats
    levels: tuple[str, ...]  # what the positions in `x` stand for; none for a number
    y: Floats  # (values, 1), or (values, classes)


@dataclass(frozen=True, eq=False)
class Tuning:
    """As cv.glmnet. The error is the mean deviance, which for least squares is the mean squared error."""

    folds: int
    lambdas: Floats
    errors: Floats
    std_errors: Floats
    best: float  # lambda.min
    one_se: float  # lambda.1se
    error: float  # at the model's own lambda
    explained: float  # the share by which that is below the error of no predictors
    kept_in: Mapping[str, int]  # the folds in which each coefficient is not zero there
    path: Floats = field(metadata=DRAWN)  # (lambdas, slopes), for each SD of their columns


@dataclass(frozen=True, kw_only=True)
class PredictiveResult(ModelResult):
    settings: Mapping[str, float]
    tuned: bool = False  # whether cross-validation chose lambda
    classes: tuple[str, ...] = ()
    # These are only for the reported model.
    importance: Mapping[str, float] = field(default_factory=dict)  # by predictor, the largest first
    tuning: Tuning | None = None
    dependence: tuple[Dependence, ...] = field(default=(), metadata=DRAWN)
