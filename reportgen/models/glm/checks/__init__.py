"""The checks on a fitted model. A new one is a file here, a line in `CHECKS` and its words in the templates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.glm.checks import (
    bounded_response,
    collinearity,
    corrections,
    count_frequencies,
    frequency_weights,
    influential_rows,
    missing_intercept,
    non_constant_variance,
    non_convergence,
    non_linearity,
    non_normality,
    overdispersion,
    perfect_fit,
    separation,
    serial_correlation,
    too_few_rows,
    unequal_slopes,
)
from reportgen.models.glm.checks.causes import trace_causes
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.models.glm.checks.views import residual_views
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics

if TYPE_CHECKING:
    from reportgen.data import Dataset
    from reportgen.models.glm import Fit
    from reportgen.spec.keys import Spec

# Each returns None where it does not apply.
CHECKS: dict[str, Callable[[Evidence], CheckResult | None]] = {
    "separation": separation.check,
    "non_convergence": non_convergence.check,
    "perfect_fit": perfect_fit.check,
    "too_few_rows": too_few_rows.check,
    "aliased": lambda evidence: _as_result(aliased(evidence.fit.design, evidence.fit.kept, evidence.n)),
    "missing_intercept": missing_intercept.check,
    "bounded_response": bounded_response.check,
    "non_linearity": non_linearity.check,
    "unequal_slopes": unequal_slopes.check,
    "non_constant_variance": non_constant_variance.check,
    "overdispersion": overdispersion.check,
    "count_frequencies": count_frequencies.check,
    "non_normality": non_normality.check,
    "serial_correlation": serial_correlation.check,
    "influential_rows": influential_rows.check,
    "collinearity": collinearity.check,
    "rows_lost": lambda evidence: _as_result(rows_lost(evidence.dataset)),
}


@np.errstate(all="ignore")
def diagnose(fit: Fit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, tuple[Finding, ...]]:
    """Every check's verdict, and a finding for each that failed or came close."""
    whole = Evidence(fit, dataset, spec)
    evidence = frequency_weights.by_case(whole) or whole
    stored: dict[str, Any] = {}
    for code, check in CHECKS.items():
        if (evidence is whole or frequency_weights.applies(code, evidence)) and (result := check(evidence)):
            evidence.results[code] = result
            stored |= result.stored
    if evidence.well_filled:  # the test of fit speaks for the checks that have too few rows
        unable = {code: one for code, one in evidence.results.items() if one.verdict == "too_few"}
        evidence.results.update({code: replace(one, verdict=None) for code, one in unable.items()})
    trace_causes(evidence)
    if evidence is not whole:
        stored["corrected_fit"] = frequency_weights.correct(whole, evidence)
        checks, findings = conclude(evidence.results, evidence.n)
        views = residual_views(evidence) if evidence.fit.weights is None else None
        return Diagnostics(checks, trials=frequency_weights.count(fit), views=views, **stored), findings
    stored["corrected_fit"] = corrected = corrections.chosen(evidence)
    if corrected and (rows := evidence.results.get("influential_rows")) and rows.raised:
        again = influential_rows.check(evidence, corrected)
        assert again is not None
        blamed = any(one.facts.get("cause") == "influential_rows" for one in evidence.results.values())
        if again.verdict == rows.verdict or not blamed:
            evidence.results["influential_rows"] = replace(again, facts={"fix": rows.facts.get("fix"), **again.facts})
            stored |= again.stored
    checks, findings = conclude(evidence.results, evidence.n)
    return Diagnostics(checks, trials=evidence.trials, views=residual_views(evidence), **stored), findings


def _as_result(judgement: Judgement | None) -> CheckResult | None:
    return CheckResult(judgement.verdict, judgement.facts, judgement.severity) if judgement else None
