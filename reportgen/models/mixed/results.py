"""What a mixed model adds to a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isnan

from reportgen.arrays import Floats
from reportgen.results.common import DRAWN
from reportgen.results.model import FitStatistics, ModelResult


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """The conditional modes in rising order; of many groups, an even sample that keeps both ends."""

    labels: tuple[str, ...]
    estimates: Floats
    margins: Floats


@dataclass(frozen=True)
class RandomEffect:
    group: str
    term: str
    sd: float
    variance: float
    correlations: Mapping[str, float]  # with the earlier terms of its bracket
    columns: tuple[str, ...] = field(metadata=DRAWN)  # of the grouping
    effects: GroupEffects = field(metadata=DRAWN)


@dataclass(frozen=True, kw_only=True)
class MixedStatistics(FitStatistics):
    """The log-likelihood of a linear model is REML's. The deviance, AIC and BIC are always by maximum likelihood."""

    groups: Mapping[str, int]
    icc: float
    marginal_r_squared: float
    conditional_r_squared: float

    def table_rows(self) -> dict[str, float]:
        rows: dict[str, float] = {f"Groups: {name}": count for name, count in self.groups.items()}
        rows |= {"ICC": self.icc, "Marginal R²": self.marginal_r_squared, "Conditional R²": self.conditional_r_squared}
        return rows | {"Residual SE": self.sigma, "AIC" if isnan(self.sigma) else "AIC (not REML)": self.aic}


@dataclass(frozen=True, kw_only=True)
class MixedResult(ModelResult):
    fit: MixedStatistics
    random: tuple[RandomEffect, ...]

    @property
    def least_squares(self) -> bool:
        return False

    @property
    def reml(self) -> bool:
        return not isnan(self.fit.sigma)

    def nesting(self, group: str) -> tuple[list[str], str | None]:
        """A grouping's columns, less the one that it lies within: the only one that is also a grouping by itself."""
        columns = next(list(row.columns) for row in self.random if row.group == group)
        outer = [
            name for name in columns if len(columns) > 1 and any(tuple(row.columns) == (name,) for row in self.random)
        ]
        return ([name for name in columns if name not in outer], outer[0]) if len(outer) == 1 else (columns, None)
