"""The results of an analysis with `models`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from reportgen.formula import Formula
from reportgen.results.analysis import Analysis
from reportgen.results.common import DRAWN, Records
from reportgen.results.effects import Interpretation
from reportgen.results.evaluation import Comparison, Optimism, Performance, Plan, PredictionSummary
from reportgen.results.exploration import Exploration
from reportgen.results.model import Count, ModelResult, NestedTest
from reportgen.results.monitoring import Monitoring


@dataclass(frozen=True)
class Expansion:
    """What one of the spec's models came to, for one candidate."""

    key: str  # under `models`
    formula: Formula  # with the sweep's value filled in, and the dot as its terms
    smooth_sizes: tuple[int, ...]  # the k of each s()


@dataclass(frozen=True, kw_only=True)
class Models(Analysis):
    models: tuple[ModelResult, ...]  # every candidate, fitted on the training rows
    selected: str | None
    # One of them, checked, interpreted and used to predict as if it were the only one. It is made when first asked for.
    alone: Callable[[str], Regression] = field(metadata=DRAWN, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class SideBySide(Models):
    """Models that do not compete. Each has its own complete rows."""

    nested: tuple[NestedTest, ...]  # between those on the same rows
    predictions: Mapping[str, Records] | None  # by model
    same_rows: bool = True


@dataclass(frozen=True, kw_only=True)
class Regression(Models):
    selected: str
    plan: Plan
    exploration: Exploration
    refit: ModelResult | None  # the winner fitted again on every row
    comparison: Comparison | None  # None with one candidate
    performance: Performance
    interpretation: Interpretation
    predictions: Records | None
    prediction_summary: PredictionSummary | None
    new_performance: Performance | None = None  # of the reported fit, where enough new rows have outcomes
    monitor: Monitoring | None = None
    optimism: Optimism | None = None
    counts: Mapping[str, Count] = field(default_factory=dict)  # of the rows "used" and "fitted", and of each set
    expansions: Mapping[str, Expansion] = field(default_factory=dict, metadata=DRAWN, repr=False)  # by candidate
    crowded: Mapping[str, str] = field(default_factory=dict, metadata=DRAWN)  # coefficient to many-level term

    @property
    def winner(self) -> ModelResult:
        return next(model for model in self.models if model.name == self.selected)

    @property
    def reported(self) -> ModelResult:
        """The fit that is interpreted, checked and used to predict."""
        return self.refit or self.winner
