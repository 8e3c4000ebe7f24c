"""A least-squares fit to a table of frequencies. R's errors count its cells, where the evidence is its cases."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import sqrt

from reportgen.data.frequencies import frequencies
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.corrections import usual_errors_wanted
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.sampling import sample_cases

_CHECKED_CASES = 50_000


@dataclass(frozen=True, eq=False)
class _CountedFit(Fit):
    """It has the errors of a fit to one row for each case."""

    @property
    def df_residual(self) -> float:
        assert self.weights is not None
        return round(float(self.weights.sum())) - self.df_model


def by_case(evidence: Evidence) -> Evidence | None:
    """The same fit with a row for each case, whose residuals are the ones to check. None for other weights."""
    fit = evidence.fit
    counts = frequencies(fit.candidate, fit.table)
    if counts is None or not fit.least_squares or fit.design.penalties or evidence.errors != "classical":
        return None
    cases = fit.table.take(sample_cases(len(counts), counts, _CHECKED_CASES))
    return evidence.refitted(replace(fit.candidate, weights=None), cases)


def check(evidence: Evidence) -> CheckResult:
    fit = evidence.fit
    counted, wanted = _CountedFit(fit.problem, fit.estimate), not usual_errors_wanted(evidence)
    facts = {
        "column": fit.candidate.weights,
        "cases": round(counted.df_residual + fit.df_model),
        "rows": fit.n,
        "widening": sqrt(counted.df_residual / max(fit.df_residual, 1)),
        "corrected": wanted,
    }
    return CheckResult("failed", facts, corrected=counted if wanted else None)
