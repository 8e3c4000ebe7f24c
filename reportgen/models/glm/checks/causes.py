"""One fault often fails several checks. The cause is reported, and its symptoms are put down to it."""

from __future__ import annotations

from dataclasses import replace
from math import comb, inf, log

from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.remedies import MENDABLE, Trial, find_remedies
from reportgen.models.glm.checks.verdicts import CheckResult


def trace_causes(evidence: Evidence) -> None:
    """Revise `evidence.results`: a symptom gets the fact `cause`, and a fault the fact `fix`, if a change mends it."""
    results = evidence.results
    if _failed(evidence, "missing_intercept"):
        # The residuals then have a slope, which every test of them mistakes for its own kind of fault.
        for code in (*MENDABLE, "serial_correlation"):
            if code in results and results[code].raised:
                _put_down(evidence, code, "missing_intercept")
        return
    if _failed(evidence, "separation") or _failed(evidence, "non_convergence"):
        return
    remedies = find_remedies(evidence, [code for code in _raised(evidence) if not results[code].facts.get("qualified")])
    if _failed(evidence, "influential_rows"):
        _weigh_rows(evidence, remedies)
    for code in _raised(evidence):
        if code in remedies:
            results[code] = _with_remedy(code, results[code], remedies[code])


def _weigh_rows(evidence: Evidence, remedies: dict[str, Trial]) -> None:
    """Stray rows bend a fit, and the ends of a missed curve look like stray rows. The better account is taken."""
    influence = evidence.results["influential_rows"]
    without = influence.alternative
    if without and _gain_without(evidence, without) > max((trial.gain for trial in remedies.values()), default=-inf):
        remedies.pop("influential_rows", None)
        for code in _raised(evidence):
            if code != "influential_rows" and not ((again := MENDABLE[code](without)) and again.raised):
                _put_down(evidence, code, "influential_rows")
    elif influence.facts["together"] and _failed(evidence, "non_linearity"):
        curve = remedies.get("non_linearity")
        if curve and "influential_rows" not in curve.results:
            _put_down(evidence, "influential_rows", "non_linearity")


def _raised(evidence: Evidence) -> list[str]:
    return [code for code, result in evidence.results.items() if code in MENDABLE and result.raised]


def _failed(evidence: Evidence, code: str) -> bool:
    return code in evidence.results and evidence.results[code].verdict == "failed"


def _put_down(evidence: Evidence, code: str, cause: str) -> None:
    result = evidence.results[code]
    evidence.results[code] = replace(result, verdict="explained", facts={**result.facts, "cause": cause})


def _gain_without(evidence: Evidence, without: Evidence) -> float:
    """The fall in AIC from giving each row left out a coefficient of its own, less the cost of picking them."""
    before, after, count = evidence.fit, without.fit, evidence.n - without.n
    if before.family.name == "gaussian":
        fall = evidence.n * log(before.deviance / after.deviance) if after.deviance > 0 else inf
    else:
        fall = (before.deviance - after.deviance) / after.dispersion
    return fall - 2 * count - 2 * log(comb(evidence.n, count))


def _with_remedy(code: str, result: CheckResult, trial: Trial) -> CheckResult:
    facts = {**result.facts, "fix": trial.facts(code)}
    change = trial.change
    if change.kind == "interaction":
        facts |= {"interaction": list(change.columns), "column": None}
    elif code == "non_linearity" and change.kind in ("log", "square", "smooth"):
        facts["column"] = change.columns[0]
    return replace(result, facts=facts)
