"""How the candidates were compared, and how the winner performs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal

from reportgen.arrays import Floats
from reportgen.results.common import DRAWN, Curve, Estimate
from reportgen.results.model import NestedTest
from reportgen.results.scores import Scores, SetName, TargetKind

Sampler = Literal["rejection", "rounding", "fast"]
SplitKind = Literal["random", "column", "time"]
FoldsKind = Literal["random", "column", "loo", "group_loo", "rolling"]


@dataclass(frozen=True)
class Plan:
    """What was done, with every default filled in."""

    seed: int
    sampler: Sampler  # "fast" is the shuffle for large data, which R does not repeat
    split: SplitKind | None
    shares: Mapping[str, float]
    split_column: str | None
    sizes: Mapping[str, int]  # the rows in each set that exists
    folds_kind: FoldsKind | None
    folds: int  # those that are scored, in each repeat
    fold_column: str | None
    fold_names: tuple[str, ...]  # the fold column's values
    repeats: int
    stratify: str | None
    stratify_quartiles: bool
    group: str | None
    time: str | None
    binary: bool  # whether predictions are probabilities of an event
    target: TargetKind
    scale: str | None  # the left side, where it cannot be undone and scores are on its scale
    weights: str | None  # the column that weights the scores
    metric: str
    basis: SetName | None  # the held-out rows on which candidates are compared
    rule: Literal["best", "one_se", "named", "none"]
    threshold: float
    refit: bool  # whether rows were held out and the winner was then fitted to them too


@dataclass(frozen=True)
class Standing:
    """One candidate beside the one with the best score."""

    name: str
    key: str  # its key under `models`, which the members of a sweep share
    parameters: float  # its coefficients, or for a smooth its effective degrees of freedom
    score: float
    gap: float  # how much worse than the best score
    gap_std_error: float  # from the paired differences of the rows' errors
    tied: bool  # the gap is a small share of the best error, or a modest one that chance could explain
    wins: int | None  # the repeats of cross-validation in which it scored best
    near_tie: bool  # tied, and with nearly all of the best model's gain over the baseline
    terms: tuple[str, ...] = field(metadata=DRAWN)


@dataclass(frozen=True, eq=False)
class Curves:
    """The candidates' predictions along one predictor, and a sample of the rows that they were compared on."""

    predictor: str
    others_fixed: bool
    grid: Floats
    lines: Mapping[str, Floats]
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Comparison:
    standings: tuple[Standing, ...]  # in the order of the spec
    best: str
    runner_up: str | None  # the best of the others, whichever was selected
    simplest: str  # of those tied with the best
    std_error: float  # of the best score
    limit: float  # the worst score within one standard error of the best
    best_by_mae: str | None  # set where a few large errors decide the ranking, and typical errors favour this model
    shortlist: tuple[str, ...]  # as many as fit side by side, in the order of the spec
    nested: tuple[NestedTest, ...]
    curves: Curves | None = field(default=None, metadata=DRAWN)

    def standing(self, name: str) -> Standing:
        return next(standing for standing in self.standings if standing.name == name)

    @property
    def near_ties(self) -> list[Standing]:
        """The best and those in a near tie with it, the simplest first."""
        return sorted((one for one in self.standings if one.near_tie), key=lambda one: (one.parameters, one.gap))


@dataclass(frozen=True)
class Gain:
    relative_gini: float
    top_share: float  # of the total outcome, in the fifth of the rows with the highest predictions
    ideal_top_share: float  # the same for a perfect order
    floor: float  # outcomes are counted from here: zero, or the least of them if that is negative
    model: Curve = field(metadata=DRAWN)
    ideal: Curve = field(metadata=DRAWN)


@dataclass(frozen=True)
class CalibrationBin:
    n: float
    predicted: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True)
class Confusion:
    true_positive: float
    false_positive: float
    false_negative: float
    true_negative: float
    sensitivity: float
    specificity: float
    false_alarm_rate: float
    precision: float


@dataclass(frozen=True, eq=False)
class DecisionCurve:
    """Net benefit is (true positives - false positives * t / (1 - t)) / n, at each threshold t."""

    thresholds: Floats
    model: Floats
    treat_all: Floats


@dataclass(frozen=True)
class Classification:
    confusion: Confusion
    calibration: tuple[CalibrationBin, ...]
    roc: Curve = field(metadata=DRAWN)
    at_threshold: Mapping[str, Estimate]  # sensitivity, specificity, ppv and npv
    decision_curve: DecisionCurve


@dataclass(frozen=True)
class ClassConfusion:
    classes: tuple[str, ...]
    counts: tuple[tuple[float, ...], ...]  # by the actual class, then by the likeliest


@dataclass(frozen=True, eq=False)
class Pairs:
    predicted: Floats
    actual: Floats


@dataclass(frozen=True)
class Performance:
    """The winner on the rows that say most about new data: test, validation, cross-validation or training."""

    basis: SetName | Literal["new"]
    scores: Scores
    baseline: Scores  # of always predicting the training mean
    improvement: float  # the share by which the RMSE, or the log loss, is below the baseline's
    rmse_to_sd: float
    error_factor: float  # exp(rmse_log)
    back_transformed: Literal["median", "mean"] | None  # what the predictions of a transformed response estimate
    leave_one_out: Scores | None  # from the leverages, where no rows were held out
    fold_coefficients: tuple[Mapping[str, float], ...]
    gain: Gain | None
    classification: Classification | None
    pairs: Pairs = field(metadata=DRAWN)  # rates, where there is an exposure
    offset_only: Scores | None = None  # of the model that has only the offset, learnt from the same rows
    rates: bool = field(default=False, metadata=DRAWN)  # whether that offset is an exposure
    rate_gain: Gain | None = None  # with the rows ordered by their predicted rates, and weighted by exposure
    r_squared_log: float = nan  # on the scale of a logged response
    class_confusion: ClassConfusion | None = None

    @property
    def benchmark(self) -> Scores:
        """What the model must beat."""
        return self.offset_only or self.baseline


@dataclass(frozen=True)
class Corrected:
    apparent: float  # on the training rows
    optimism: float
    corrected: float
    resamples: int  # those in which the score was defined


@dataclass(frozen=True)
class Optimism:
    resamples: int
    failed: int  # those that could not be fitted
    scores: Mapping[str, Corrected]
    wins: Mapping[str, int]  # how often each candidate was chosen, where there was a choice


@dataclass(frozen=True)
class PredictionSummary:
    rows: int
    id: str | None  # the column among the predictions that names each row
    inputs: Mapping[str, str]  # each predictor, with the name of its column among the predictions
    extrapolated: int
    unseen_level: int
    incomplete: int  # rows that lack a predictor's value, or whose value a term cannot take
    scores: Scores | None  # where the new rows have outcomes
    coverage: float = nan  # the share of those outcomes inside their prediction intervals
    surprises: int = 0  # outcomes so far outside their prediction intervals that chance is no likely cause
    worst: Mapping[str, Any] | None = field(default=None, metadata=DRAWN)  # the row of the farthest of them
    probabilities: Mapping[str, str] = field(default_factory=dict)  # each class, with the name of its column
    first_outside: Mapping[str, Any] | None = field(default=None, metadata=DRAWN)  # the first extrapolated value
