"""The checks that suit any kind of model, and how the results of checks become verdicts and findings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.arrays import Bools
from reportgen.candidates import predictors_of
from reportgen.data import Dataset
from reportgen.formula import Design
from reportgen.results.common import Finding, Severity
from reportgen.results.diagnostics import Check, Verdict

_MANY_LOST, _MOST_LOST = 0.1, 0.5


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None  # None where there are numbers to store, but nothing to judge
    facts: Mapping[str, Any] = field(default_factory=dict)
    severity: Severity = "warning"  # of a failure

    @property
    def raised(self) -> bool:
        return self.verdict in ("failed", "borderline")


def conclude(results: Mapping[str, Judgement | None], rows: int) -> tuple[tuple[Check, ...], tuple[Finding, ...]]:
    """By their codes: every check's verdict, and a finding for each that failed or came close."""
    made = {code: result for code, result in results.items() if result}
    checks = tuple(Check(code, result.verdict, result.facts) for code, result in made.items() if result.verdict)
    findings = tuple(
        Finding(code, result.severity if result.verdict == "failed" else "note", result.facts)
        for code, result in made.items()
        if result.raised
    )
    if "too_few_rows" not in made and any(check.verdict == "too_few" for check in checks):
        # Silence would pass for a clean bill of health.
        findings += (Finding("too_few_rows", "note", {"short": "checks", "rows": rows}),)
    return checks, findings


def rows_lost(dataset: Dataset) -> Judgement | None:
    """Many rows dropped for missing values. Rows that a filter or a window leaves out were the author's choice."""
    summary = dataset.summary
    loss = next((loss for loss in summary.losses if loss.reason == "missing" and loss.rows), None)
    if loss is None or (share := loss.rows / (loss.rows + summary.rows_used)) < _MANY_LOST:
        return None
    column = max(loss.columns, key=loss.columns.__getitem__, default=None)
    predictors = predictors_of(dataset.candidates)
    facts = {
        "rows": loss.rows,
        "share": share,
        "column": column,
        "column_rows": loss.columns[column] if column else 0,
        "droppable": column in predictors and len(predictors) > 1,
    }
    return Judgement("failed", facts, "serious" if share >= _MOST_LOST else "warning")


def aliased(design: Design, kept: Bools, rows: int) -> Judgement | None:
    """Columns that the others determine exactly, whose coefficients cannot be estimated."""
    if kept.all():
        return None
    terms, estimated = design.formula.terms, set(design.assign[kept])
    numbers = sorted(set(design.assign[~kept]) - {0})
    partial = [terms[number - 1] for number in numbers if number in estimated]
    facts = {
        "terms": [design.names[column] for column in np.flatnonzero(~kept)],
        "redundant": [terms[number - 1].label for number in numbers if number not in estimated],
        "partial": [term.label for term in partial],
        "empty_cells": bool(partial) and all(len(term.variables) > 1 for term in partial),
        "too_wide": len(kept) > rows,
    }
    return Judgement("failed", facts)
