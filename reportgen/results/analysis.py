"""Everything that one run found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.results.common import DRAWN, Finding, Records
from reportgen.results.data import DataSummary
from reportgen.results.effects import Interpretation
from reportgen.results.evaluation import Comparison, Performance, Plan, PredictionSummary
from reportgen.results.exploration import Exploration
from reportgen.results.model import ModelResult


@dataclass(frozen=True)
class Analysis:
    data: DataSummary
    confidence: float
    plan: Plan
    exploration: Exploration
    models: tuple[ModelResult, ...]  # every candidate, fitted on the training rows
    selected: str
    refit: ModelResult | None  # the winner fitted again on every row
    comparison: Comparison | None  # None with one candidate
    performance: Performance
    interpretation: Interpretation
    predictions: Records | None
    prediction_summary: PredictionSummary | None
    findings: tuple[Finding, ...]  # the most severe first
    crowded: Mapping[str, str] = field(default_factory=dict, metadata=DRAWN)  # coefficient to many-level term

    @property
    def winner(self) -> ModelResult:
        return next(model for model in self.models if model.name == self.selected)

    @property
    def reported(self) -> ModelResult:
        """The fit that is interpreted, checked and used to predict."""
        return self.refit or self.winner

    def finding(self, code: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == code), None)
