"""The checks on a fitted model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, Literal

from reportgen.arrays import Bools, Floats, Ints
from reportgen.results.common import DRAWN, Curve
from reportgen.results.exploration import Histogram

LEVEL = 0.05  # at which a check detects a departure
MODEST = 0.02  # p-values from here to that level cannot rank predictors

Verdict = Literal[
    "passed",  # nothing was detected
    "slight",  # a departure was detected, but it is too small to matter
    "handled",  # the model already allows for it
    "too_few",  # nothing was detected, but on so few rows little could be
    "untested",  # the test cannot be made on this fit
    "explained",  # it fails only because of another fault, its `cause`
    "borderline",  # a departure that would matter, at a p-value between 0.01 and 0.05
    "failed",
]


@dataclass(frozen=True)
class Check:
    code: str
    verdict: Verdict
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Statistic:
    statistic: float
    p_value: float = nan
    df: float = nan


@dataclass(frozen=True)
class Inflation:
    term: str
    gvif: float
    df: int

    @property
    def widening(self) -> float:
        """How many times wider the term's intervals are than with unrelated predictors."""
        return float(self.gvif ** (0.5 / self.df))


@dataclass(frozen=True)
class InfluentialRow:
    row: int
    name: str  # its value of `data.id`, else its label in a DataFrame's index, else its number
    cooks_distance: float
    leverage: float
    residual: float  # standardized


@dataclass(frozen=True, eq=False, kw_only=True)
class Envelope(Curve):
    """Points, with the range in which the model expects each."""

    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Succession(Curve):
    """Residuals against the time column, or against row numbers where there is none."""

    time: str | None = None
    dates: bool = False


@dataclass(frozen=True, eq=False)
class ResidualSample:
    """A bounded sample of the fitted rows that keeps the extremes."""

    rows: Ints
    fitted: Floats
    residual: Floats  # weighted for least squares; a GLM's are quantile or deviance residuals
    score: Floats  # the same on the scale of a standard normal
    standardized: Floats  # Pearson's, from which Cook's distance follows
    leverage: Floats
    cooks_distance: Floats
    influential: Bools
    names: Mapping[int, str]  # of the influential and the most extreme rows, by their place in the sample


@dataclass(frozen=True, eq=False)
class ResidualViews:
    kind: Literal["plain", "weighted", "quantile", "deviance"]
    rows: int  # how many the sample stands for
    yes_or_no: bool  # single residuals of such outcomes show little
    sample: ResidualSample
    histogram: Histogram  # heights are densities
    density: Curve
    normal: Curve
    trend: Curve | None
    spread: Curve | None  # the trend of the root of the absolute standardized residuals
    quantiles: Envelope
    quantile_names: Mapping[int, str]
    binned: Envelope | None  # mean residuals in groups of similar fitted value, for discrete outcomes
    sequence: Succession
    cooks_limit: float
    cooks_contour: Curve  # the standardized residual at which each leverage reaches that limit


@dataclass(frozen=True)
class Diagnostics:
    checks: tuple[Check, ...] = ()
    reset: Statistic | None = None
    breusch_pagan: Statistic | None = None
    shapiro_wilk: Statistic | None = None
    durbin_watson: Statistic | None = None
    overdispersion: Statistic | None = None
    vif: tuple[Inflation, ...] = ()  # as car::vif
    collinearity: tuple[Inflation, ...] = ()  # main effects only, with the powers of one variable as one term
    max_cooks_distance: float = nan
    influential_rows: tuple[InfluentialRow, ...] = ()
    largest_residuals: tuple[InfluentialRow, ...] = ()
    largest_leverage: tuple[InfluentialRow, ...] = ()
    largest_cooks_distance: tuple[InfluentialRow, ...] = ()
    trials: int | None = None  # the cases that the rows of a binomial model stand for, if more than one each
    views: ResidualViews | None = field(default=None, metadata=DRAWN)
    # The fitted model behind `ModelResult.corrected`.
    corrected_fit: Any = field(default=None, metadata=DRAWN, repr=False, compare=False)

    def check(self, code: str) -> Check | None:
        return next((check for check in self.checks if check.code == code), None)
