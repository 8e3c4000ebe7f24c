"""One fitted model's tables. NaN stands for R's NA."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan

from reportgen.results.diagnostics import Diagnostics
from reportgen.results.scores import Metrics


@dataclass(frozen=True)
class Coefficient:
    term: str
    estimate: float
    std_error: float
    statistic: float
    p_value: float
    conf_low: float
    conf_high: float
    standardized: float = nan


@dataclass(frozen=True)
class FitStatistics:
    n: int
    rank: int
    df_residual: float
    aic: float
    bic: float
    deviance: float
    null_deviance: float
    dispersion: float
    sigma: float = nan
    r_squared: float = nan
    adj_r_squared: float = nan
    f_statistic: float = nan
    f_p_value: float = nan
    theta: float = nan


@dataclass(frozen=True)
class AnovaRow:
    term: str
    df: float
    sum_sq: float  # a GLM's deviance
    statistic: float
    p_value: float


@dataclass(frozen=True)
class Anova:
    test: str  # "F", "likelihood_ratio" or "wald"
    type1: tuple[AnovaRow, ...]
    type2: tuple[AnovaRow, ...]


@dataclass(frozen=True)
class ModelResult:
    name: str
    formula: str  # with the sweep's value filled in
    family: str
    link: str
    response_transform: str | None  # "log", "sqrt" and so on; None for a plain column
    weights: str | None
    std_errors: str  # "classical", "HC0" to "HC3" or "cluster"
    summary: str  # R's text
    coefficients: tuple[Coefficient, ...]
    fit: FitStatistics
    event: str | None = None  # the outcome whose probability a binomial model gives
    sweep: Mapping[str, float] = field(default_factory=dict)
    metrics: Metrics | None = None
    anova: Anova | None = None
    diagnostics: Diagnostics | None = None
