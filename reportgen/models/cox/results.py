"""What a Cox model adds to a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.arrays import Floats
from reportgen.results.common import DRAWN, Curve, Estimate
from reportgen.results.diagnostics import Diagnostics, Statistic
from reportgen.results.model import FitStatistics, ModelResult


@dataclass(frozen=True, eq=False)
class Steps(Curve):
    low: Floats
    high: Floats


@dataclass(frozen=True)
class SurvivalGroup:
    level: str | None
    n: int
    events: int
    median: Estimate  # NaN where the curve, or its limit, does not fall to a half
    at_risk: tuple[int, ...]  # at each of the landmarks
    risks: tuple[Estimate, ...]  # of the event by each of the landmarks; NaN beyond the group's follow-up
    person_time: float
    rate: Estimate  # events per unit of that time, with the exact limits of R's poisson.test
    curve: Steps = field(metadata=DRAWN)
    span: tuple[float, float] | None = None  # where the group is a range of a number


@dataclass(frozen=True)
class KaplanMeier:
    by: str | None
    landmarks: tuple[float, ...]  # round times
    follow_up: float  # its median, by the reverse Kaplan-Meier method
    overall: SurvivalGroup
    groups: tuple[SurvivalGroup, ...]
    log_rank: Statistic | None


@dataclass(frozen=True, kw_only=True)
class CoxStatistics(FitStatistics):
    events: int
    concordance: float
    concordance_std_error: float

    def table_rows(self) -> dict[str, float]:
        return {"Events": self.events, "Concordance": self.concordance, "AIC": self.aic}


@dataclass(frozen=True, kw_only=True)
class CoxResult(ModelResult):
    fit: CoxStatistics
    event_name: str | None
    strata: tuple[str, ...]
    kaplan_meier: KaplanMeier | None  # of the reported model only

    @property
    def ratio(self) -> str:
        return "hazard"


@dataclass(frozen=True)
class Schoenfeld:
    """One coefficient's scaled residuals against time."""

    coefficient: str
    estimate: float
    points: Curve
    trend: Curve | None
    logged: bool  # whether the trend follows log time, which spreads out events that crowd at the start


@dataclass(frozen=True)
class CoxDiagnostics(Diagnostics):
    proportional_hazards: Statistic | None = None
    proportional_hazards_by_term: Mapping[str, Statistic] = field(default_factory=dict)
    schoenfeld: tuple[Schoenfeld, ...] = field(default=(), metadata=DRAWN)
