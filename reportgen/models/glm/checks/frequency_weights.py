"""A fit to a table of frequencies. R's errors count its cells, where the evidence is its cases."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import sqrt

from reportgen.data.frequencies import frequencies
from reportgen.models.glm import Fit
from reportgen.models.glm.checks.corrections import usual_errors_wanted, with_options
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.sampling import sample_cases

_CHECKED_CASES = 1_000_000
# A table's cases have no order, and a cell of many ought to move the fit.
_MEANINGLESS = ("serial_correlation", "influential_rows")
_FROM_CELLS = ("separation", "non_convergence", "aliased", "overdispersion", "collinearity", "rows_lost")


@dataclass(frozen=True, eq=False)
class _CountedFit(Fit):
    """It has the errors of a fit to one row for each case."""

    @property
    def df_residual(self) -> float:
        return count(self) - self.df_model


def _counted(fit: Fit, **options: str) -> Fit:
    plain = with_options(fit, options)
    return _CountedFit(plain.problem, plain.estimate)


def applies(code: str, cases: Evidence) -> bool:
    """Where the cases are too many to write out, only the checks that their cells can answer are made."""
    return code not in _MEANINGLESS if cases.fit.weights is None else code in _FROM_CELLS


def by_case(evidence: Evidence) -> Evidence | None:
    """The same fit with a row for each case, whose residuals are the ones to check. None for other weights."""
    fit = evidence.fit
    counts = frequencies(fit.candidate, fit.table)
    if counts is None or not (fit.least_squares or fit.family.counts or fit.family.quasi) or fit.design.penalties:
        return None
    if counts.sum() > _CHECKED_CASES:
        return Evidence(_counted(fit), evidence.dataset, evidence.spec)
    cases = fit.table.take(sample_cases(len(counts), counts, _CHECKED_CASES))
    return evidence.refitted(replace(fit.candidate, weights=None), cases)


def correct(whole: Evidence, cases: Evidence) -> Fit | None:
    """The fit whose errors the report should quote, with the finding that says why among the results of `cases`."""
    fit, wanted = whole.fit, not usual_errors_wanted(whole)
    counted = _counted(fit)
    if fit.family.free_dispersion:
        widening = sqrt(counted.df_residual / max(fit.df_residual, 1))
        facts = {"column": fit.candidate.weights, "rows": fit.n, "widening": widening, "corrected": wanted}
        cases.results["frequency_weights"] = CheckResult("failed", {**facts, "cases": count(fit)})
        return counted if wanted else None
    # A family that fixes the variance has counted every case already.
    spread = cases.results.get("overdispersion")
    if not (wanted and fit.family.name == "poisson" and spread and spread.verdict == "failed" and spread.corrected):
        return None
    widening = spread.facts["widening"]
    cases.results["overdispersion"] = replace(
        spread, facts={**spread.facts, "corrected": True, "ratios": [widening] * 2}
    )
    return _counted(fit, family="quasipoisson")


def count(fit: Fit) -> int:
    assert fit.weights is not None
    return round(float(fit.weights.sum()))
