"""What a model of classes adds to a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.results.diagnostics import Diagnostics, Statistic
from reportgen.results.model import Coefficient, FitStatistics, ModelResult


@dataclass(frozen=True, kw_only=True)
class ClassStatistics(FitStatistics):
    cases: float  # the sum of the weights

    def table_rows(self) -> dict[str, float]:
        return ({} if self.cases == self.n else {"Observations": round(self.cases)}) | super().table_rows()


@dataclass(frozen=True, kw_only=True)
class ClassResult(ModelResult):
    classes: tuple[str, ...]  # in their order, or with the reference first
    thresholds: tuple[Coefficient, ...]
    # For each factor of a few levels, the cases of each class at each of its levels.
    observed: Mapping[str, Mapping[str, tuple[float, ...]]] = field(default_factory=dict)

    @property
    def binary(self) -> bool:
        """Its effects are worded as those of one logit, whose outcome is `event`."""
        return True


@dataclass(frozen=True)
class ClassDiagnostics(Diagnostics):
    proportional_odds: Statistic | None = None  # Brant's test
    proportional_odds_by_coefficient: Mapping[str, Statistic] = field(default_factory=dict)
    # Each coefficient in a logistic regression of its own for each split, which is named by the class above it.
    slopes_by_split: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    reversing: tuple[str, ...] = ()  # the coefficients that are clearly positive in one split, and negative in another
