"""One fitted model's tables. NaN stands for R's NA."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isinf, isnan, nan
from typing import Literal

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.common import DRAWN
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.effects import Layout
from reportgen.results.questions import EffectSize, Hypothesis, Knots, MarginalEffect, Means
from reportgen.results.scores import Metrics, Scores

BINOMIAL_FAMILIES = ("binomial", "quasibinomial")
_NOISE = 1e-11  # standard errors; a smaller estimate is what rounding leaves of a zero, as between two equal means
COUNT_FAMILIES = ("poisson", "quasipoisson", "negative_binomial")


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

    @property
    def name(self) -> str:
        """What tells it from the model's other coefficients."""
        return self.term

    @property
    def side(self) -> int:
        """The side of zero on which the whole interval lies, or 0."""
        return (self.conf_low > 0) - (self.conf_high < 0)


@dataclass(frozen=True, kw_only=True)
class OutcomeCoefficient(Coefficient):
    """Of a model that has a set of coefficients for each outcome."""

    outcome: str
    reference: str  # the outcome that it is set against

    @property
    def name(self) -> str:
        return f"{self.outcome}:{self.term}"


@dataclass(frozen=True, kw_only=True)
class CoefficientWithDf(Coefficient):
    df: float  # where each t test has its own


@dataclass(frozen=True)
class Count:
    n: int  # cases, where trials or weights count them
    events: int | None


@dataclass(frozen=True, kw_only=True)
class PooledCoefficient(CoefficientWithDf):
    missing_information: float  # the fraction


@dataclass(frozen=True)
class Imputation:
    imputations: int
    count: Count  # of the fitted rows, complete or not
    filled: Mapping[str, int]  # how many of their values, by column
    coefficients: tuple[PooledCoefficient, ...]
    scores: Mapping[str, Scores]  # by held-out set, or "new"


@dataclass(frozen=True)
class FocusEstimate:
    """The predictor in focus, in one fit."""

    coefficients: tuple[Coefficient, ...]  # NaN where these rows do not determine one
    count: Count
    formula: str
    subgroup: str | None = None  # an entry of `subgroups`, with one of its levels
    level: str | None = None
    sensitivity: str | None = None
    lacking: int = 0  # rows that were left out for a missing value in a column that the main analysis does not use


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
    f_df: float = nan
    df_null: float = nan
    log_likelihood: float = nan
    theta: float = nan
    theta_std_error: float = nan

    def table_rows(self) -> dict[str, float]:
        """For the foot of a regression table, after N, by their labels. An int is a count, and NaN is left out."""
        if not isnan(self.r_squared):
            return {"R²": self.r_squared, "Adjusted R²": self.adj_r_squared, "Residual SE": self.sigma}
        return {"Deviance": self.deviance, "Log-likelihood": self.log_likelihood, "AIC": self.aic}


@dataclass(frozen=True)
class Smooth:
    """An `s(x)` term as a whole. Its basis coefficients mean nothing one by one, and are in no table."""

    term: str
    edf: float
    df: float  # of its approximate test
    statistic: float  # F
    p_value: float
    smoothing: float  # the multiplier of its penalty


@dataclass(frozen=True)
class AnovaRow:
    term: str
    df: float
    sum_sq: float  # a GLM's deviance; NaN in a GLM's Wald tests
    statistic: float
    p_value: float
    df_residual: float = nan  # where each F test has its own


@dataclass(frozen=True)
class Anova:
    """A GLM's tables end with the row "Residuals"."""

    test: str  # "F", "likelihood_ratio" or "wald"
    type1: tuple[AnovaRow, ...]
    type2: tuple[AnovaRow, ...]
    statistic: str = "F"  # or "chi_squared"


@dataclass(frozen=True)
class NestedTest:
    smaller: str
    larger: str
    test: str  # as in Anova
    df: float
    df_residual: float  # infinite where the statistic is a chi-squared
    sum_sq: float  # the fall in the residual sum of squares or the deviance
    statistic: float
    p_value: float

    @property
    def letter(self) -> str:
        return "χ²" if isinf(self.df_residual) else "F"


@dataclass(frozen=True)
class RCall:
    """How R fits a model: `function(formula, data = , weights = , options)`, after `library(package)`.

    Every field is R code, which a user's text enters only through `quote`, `quote_name` or `deparse`.
    For a kind that gives no RCall the script prepares the rows, and says that it fits nothing.
    Unless every candidate has a `predict`, it fits the chosen model alone, and says that it repeats no scores.
    """

    package: str
    function: str
    options: Mapping[str, str] = field(default_factory=dict)
    formula: str | None = None  # in place of the candidate's
    # In place of the call: lines that see `formula` and the data frame `rows`. The last one's value is the fit.
    lines: tuple[str, ...] = ()
    # A number for each of `rows`, from `fit`: a mean, or the probability of the event, as in "predict(fit, rows)".
    predict: str | None = None
    shown: tuple[str, ...] = ("summary(fit)",)  # the lines that print the chosen model


def ratio_of(family: str, link: str) -> str | None:
    if link == "logit":
        return "odds"
    if link != "log":
        return None
    if family in COUNT_FAMILIES:
        return "rate"
    return {"binomial": "risk", "quasibinomial": "risk", "cox": "hazard"}.get(family)


@dataclass(frozen=True)
class ModelResult:
    name: str
    formula: str  # with the sweep's value filled in
    family: str
    link: str
    response_transform: str | None  # "log", "sqrt" and so on; None for a plain column
    weights: str | None
    std_errors: str  # "classical", "HC0" to "HC3", "cluster" or "none"
    summary: str  # R's text
    coefficients: tuple[Coefficient, ...]
    fit: FitStatistics
    intervals: str = "wald"  # estimate plus or minus so many standard errors; or "profile", or "bootstrap"
    bootstrap: int | None = None  # resamples
    cluster: str | None = None
    clusters: int | None = None
    df_test: float = nan  # of the t tests; NaN for z tests
    smearing: bool = False  # predictions are means by Duan's smearing, where they would have been medians
    scale: str | None = None  # what is predicted where that is not a column, such as "y/z"
    smooths: tuple[Smooth, ...] = ()
    event: str | None = None  # the outcome whose probability a binomial model gives
    sweep: Mapping[str, float] = field(default_factory=dict)
    metrics: Metrics | None = None
    anova: Anova | None = None
    diagnostics: Diagnostics | None = None
    corrected: ModelResult | None = None  # the same estimates, with errors that allow for a failed check
    kind: str = "glm"
    method: str = ""  # such as "lasso", where the formula and the family do not tell it from its rivals
    absorbed: Mapping[str, int] = field(default_factory=dict)  # how many levels each absorbed column has
    endogenous: tuple[str, ...] = ()  # the columns that have instruments
    swept_columns: Mapping[str, str] = field(default_factory=dict)
    hypotheses: Mapping[str, Hypothesis] = field(default_factory=dict)
    means: Mapping[str, Means] = field(default_factory=dict)
    marginal_effects: tuple[MarginalEffect, ...] = ()
    no_marginal_effect: tuple[str, ...] = field(default=(), metadata=DRAWN)  # predictors that were passed over
    anova_type3: tuple[AnovaRow, ...] = ()  # Wald tests; least squares ends with the row "Residuals"
    effect_sizes: tuple[EffectSize, ...] = ()
    unadjusted: tuple[Coefficient, ...] = ()
    counts: Mapping[str, Mapping[str, Count]] = field(default_factory=dict)  # of their rows, by term and level
    focus_estimates: tuple[FocusEstimate, ...] = ()  # the main analysis, each subgroup and each sensitivity analysis
    interaction_tests: Mapping[str, NestedTest | None] = field(default_factory=dict)  # by entry of `subgroups`
    imputation: Imputation | None = None
    knots: tuple[Knots, ...] = ()
    bootstrap_std_errors: Mapping[str, float] = field(default_factory=dict)  # by coefficient
    layouts: Mapping[str, Layout] = field(default_factory=dict, metadata=DRAWN)  # by coefficient
    back_transformed: Literal["median", "mean"] | None = field(default=None, metadata=DRAWN)  # what is predicted
    own_start: bool = field(default=False, metadata=DRAWN)  # whether R's starting values left the family's range
    r_call: RCall | None = field(default=None, metadata=DRAWN)  # None where the family and the link say it

    def for_outcome(self, outcome: str) -> ModelResult:
        """As a model of that outcome alone. Tests of whole terms are about all the outcomes, so they are dropped."""
        own = tuple(row for row in self.coefficients if getattr(row, "outcome", outcome) == outcome)
        return replace(self, event=outcome, coefficients=own, anova=self.anova if own == self.coefficients else None)

    def term_p_value(self, term: str) -> float:
        """Of its Type II test."""
        return next((row.p_value for row in (self.anova.type2 if self.anova else ()) if row.term == term), nan)

    @property
    def quoted(self) -> ModelResult:
        """The model whose intervals and tests the sentences and figures give."""
        return self.corrected or self

    @property
    def ratio(self) -> str | None:
        """What the exponential of a coefficient is a ratio of, where that has a name."""
        return ratio_of(self.family, self.link)

    @property
    def has_intercept(self) -> bool:
        """Whether its table of coefficients lists one."""
        return any(row.term == "(Intercept)" for row in self.coefficients)

    @property
    def binary(self) -> bool:
        return self.family in BINOMIAL_FAMILIES

    @property
    def least_squares(self) -> bool:
        return (self.family, self.link) == ("gaussian", "identity")


def without_noise(estimates: Floats, errors: Floats) -> Floats:
    return np.where(np.abs(estimates) < _NOISE * errors, 0.0, estimates)
