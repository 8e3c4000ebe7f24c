"""What a stepwise search adds to a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.results.model import ModelResult


@dataclass(frozen=True)
class Step:
    """A row of the `anova` of R's `step`. The first is the start, and has no term."""

    term: str | None
    added: bool
    rank: int
    deviance: float
    aic: float  # as extractAIC


@dataclass(frozen=True, kw_only=True)
class StepwiseResult(ModelResult):
    steps: tuple[Step, ...]
    kept: tuple[str, ...]  # as the whole formula labels them
    folds: int
    kept_in: Mapping[str, int]  # for each term of the whole formula, the folds whose own search kept it
