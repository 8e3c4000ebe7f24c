"""What absorbed factors and instruments add to a model's results."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import nan

from reportgen.results.common import DRAWN, Curve
from reportgen.results.diagnostics import Diagnostics, Statistic
from reportgen.results.model import AnovaRow, Coefficient, FitStatistics, ModelResult


@dataclass(frozen=True)
class Test(Statistic):
    df2: float = nan


@dataclass(frozen=True)
class FirstStage:
    term: str
    coefficients: tuple[Coefficient, ...]  # of the excluded instruments
    test: Test  # that they are all zero
    conditional_f: float  # Sanderson and Windmeijer's, which allows for the other endogenous terms
    partial_r_squared: float


@dataclass(frozen=True, kw_only=True)
class PanelStatistics(FitStatistics):
    within_r_squared: float
    first_stage_f: float  # the smallest

    def table_rows(self) -> dict[str, float]:
        return super().table_rows() | {"Within R²": self.within_r_squared, "First-stage F": self.first_stage_f}


@dataclass(frozen=True, kw_only=True)
class PanelResult(ModelResult):
    fit: PanelStatistics
    instruments: tuple[str, ...]  # columns
    first_stages: tuple[FirstStage, ...]
    absorbed_tests: tuple[AnovaRow, ...] = ()


@dataclass(frozen=True)
class PanelDiagnostics(Diagnostics):
    weak_instruments: Test | None = None  # of the weakest first stage
    wu_hausman: Test | None = None
    sargan: Statistic | None = None
    hansen: Statistic | None = None  # in its place, with robust or clustered errors
    residuals: Curve | None = field(default=None, metadata=DRAWN)  # against fitted values
    trend: Curve | None = field(default=None, metadata=DRAWN)
