"""One fault often fails several checks. The cause is reported, and its symptoms are put down to it."""

from __future__ import annotations

from dataclasses import replace
from math import comb, inf, isclose, log

from reportgen.models.glm.checks import non_linearity, serial_correlation
from reportgen.models.glm.checks.broken_stick import course, misfit_at_ends
from reportgen.models.glm.checks.corrections import consequences, for_dispersion
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.remedies import MENDABLE, PATTERNS, Trial, find_remedies
from reportgen.models.glm.checks.unequal_slopes import with_estimates
from reportgen.models.glm.checks.verdicts import CLEAR, CheckResult

_ABSORBED = 0.9  # a leverage at which a new term does little but pass through one row
_REMOTE = 2.0  # a ratio of leverages
_OVERBEARING = 1.0  # a Cook's distance
_SWAMPED = 3.0  # how many times more the standard errors widen with the stray rows than without
_UNEVEN = 3.0  # a ratio of residual SDs
_BEYOND_CLUSTERS = 1e-3  # a p-value
_DESCRIBED = 4  # curves
_DECISIVE = 7.0  # in AIC; for one coefficient, p is about 0.003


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
    if (counts := results.get("overdispersion")) and counts.raised and not evidence.tabulated:
        corrected = for_dispersion(evidence.fit, counts.facts["sparse"])
        facts = {**counts.facts, **consequences(evidence, corrected)}
        severity = "note" if facts["harmless"] else counts.severity
        # Extra variation is the rule in counts, so where it would matter it needs no stronger proof.
        verdict = counts.verdict if facts["harmless"] else "failed"
        results["overdispersion"] = replace(
            counts, verdict=verdict, facts=facts, severity=severity, corrected=corrected
        )
    if _failed(evidence, "serial_correlation") and results["serial_correlation"].facts.get("widening", 1) > 1:
        # These tests took the rows to be independent, which overstates their evidence.
        for code in (code for code in PATTERNS if code in _raised(evidence)):
            if (results[code].facts.get("hidden") or results[code].facts)["p_value"] > _BEYOND_CLUSTERS:
                _put_down(evidence, code, "serial_correlation")
    if _failed(evidence, "non_constant_variance") and non_linearity.is_due_to_spread(evidence):
        _put_down(evidence, "non_linearity", "non_constant_variance")
    remedies = _remedies(evidence)
    _explain_dependence(evidence, remedies.get("non_linearity"))
    if _failed(evidence, "influential_rows"):
        remedies = _weigh_rows(evidence, remedies)
    if "influential_rows" in results and (results["influential_rows"].facts.get("wild") or {}).get("slip"):
        remedies.pop("influential_rows", None)  # a curve that takes in a slip only hides it
    for code in _raised(evidence):
        if code in remedies:
            results[code] = _with_remedy(code, results[code], remedies[code])
    _state_interaction_once(evidence, remedies.get("unequal_slopes"))
    if _failed(evidence, "non_linearity") and not results["non_linearity"].facts.get("without_rows"):
        results["non_linearity"] = _with_course(evidence, results["non_linearity"])


def _with_course(evidence: Evidence, result: CheckResult) -> CheckResult:
    """On enough rows, a turn that a trial's parabola found must show in the slopes of the two outer thirds."""
    name = result.facts.get("column") or next(iter(result.facts.get("curved", ())), None)
    found = course(evidence, name) if name else {"ends": misfit_at_ends(evidence)}
    turn = found.get("bend") if "turns_at" in found else None
    checked = name and found and (not evidence.few or turn)
    facts = {**result.facts, **found, **({"turn": turn} if checked else {})}
    courses = {one: found if one == name else course(evidence, one) for one in facts.get("curved", ())[:_DESCRIBED]}
    turns = {one: own | {"turn": own["bend"]} for one, own in courses.items() if "turns_at" in own}
    return replace(result, facts=facts | {"turns": turns})


def _explain_dependence(evidence: Evidence, curve: Trial | None) -> None:
    """Rows that lie on one stretch of a missed curve have like residuals, however independent they are."""
    dependence = evidence.results.get("serial_correlation")
    if curve and not curve.sampled and _failed(evidence, "non_linearity") and dependence and dependence.raised:
        again = serial_correlation.check(curve.evidence)
        if again and again.verdict == "passed":
            _put_down(evidence, "serial_correlation", "non_linearity")


def _state_interaction_once(evidence: Evidence, remedy: Trial | None) -> None:
    """A missed curve can look like unequal slopes. Otherwise they account for the checks that their product mends."""
    raised = _raised(evidence)
    if "unequal_slopes" not in raised:
        if any(evidence.results[code].facts.get("interaction") for code in raised):
            evidence.results.pop("unequal_slopes", None)  # it tried other pairs than the one that was found
        return
    left = [remedy.results[code].verdict for code in PATTERNS if code in remedy.results] if remedy else []
    curve = remedy and remedy.change.kind != "interaction" and "failed" not in left
    if curve and "non_linearity" in raised:
        _put_down(evidence, "unequal_slopes", "non_linearity")
        return
    slopes = evidence.results["unequal_slopes"] = with_estimates(evidence, evidence.results["unequal_slopes"])
    for code in raised:
        result = evidence.results[code]
        same_test = code == "overdispersion" and isclose(result.facts["p_value"], slopes.facts["p_value"], rel_tol=1e-3)
        same_pair = set(result.facts.get("interaction") or ()) == set(slopes.facts["interaction"])
        unnamed = code == "non_linearity" and result.facts["factors_only"] and not result.facts["interaction"]
        if code != "unequal_slopes" and (same_pair or same_test or unnamed):
            _put_down(evidence, code, "unequal_slopes")
            if result.verdict == "failed":
                evidence.results["unequal_slopes"] = replace(slopes, verdict="failed")


def _remedies(evidence: Evidence) -> dict[str, Trial]:
    codes = [code for code in _raised(evidence) if not evidence.results[code].facts.get("qualified")]
    return find_remedies(evidence, codes)


def _weigh_rows(evidence: Evidence, remedies: dict[str, Trial]) -> dict[str, Trial]:
    """Stray rows bend a fit, and the ends of a missed curve look like stray rows. The better account is taken."""
    influence = evidence.results["influential_rows"]
    without = influence.alternative
    rival = max((trial.gain for trial in remedies.values() if trial.leverage < _ABSORBED), default=-inf)
    overbearing = influence.facts["largest"] > _OVERBEARING  # whatever its cause, the reader must hear of it
    change = influence.facts.get("change")
    decisive = change and (change["lost"] or change["reversed"])  # likewise, if a finding rests on the rows
    spread = without and influence.facts["count"] > 1 and not overbearing and not decisive
    if without and spread and _grossly_uneven(evidence) and _grossly_uneven(without):
        _put_down(evidence, "influential_rows", "non_constant_variance")  # they are the tail of the widest group
    elif without and (_gain_without(evidence, without) > rival or _are_remote(evidence, without)):
        for code in _raised(evidence):
            if code != "influential_rows":
                _check_again(evidence, without, code)
        return _remedies(without)
    elif without and overbearing and "non_linearity" in _raised(evidence) and _shape_verdict(without) == "passed":
        # Another scale may suit the data better, but a curve that rests on such a row is not in the others.
        _put_down(evidence, "non_linearity", "influential_rows")
    curve = remedies.get("non_linearity") if _failed(evidence, "non_linearity") else None
    if (
        _failed(evidence, "influential_rows")
        and influence.facts["together"]
        and not (overbearing or decisive)
        and curve
        and "influential_rows" not in curve.results
    ):
        _put_down(evidence, "influential_rows", "non_linearity")
    return remedies


def _shape_verdict(evidence: Evidence) -> str | None:
    shape = non_linearity.check(evidence)
    return shape.verdict if shape else None


def _grossly_uneven(evidence: Evidence) -> bool:
    result = MENDABLE["non_constant_variance"](evidence)
    spread = result.facts["spread"] if result and result.verdict == "failed" else None
    return bool(spread and spread["high"] >= _UNEVEN * spread["low"])


def _check_again(evidence: Evidence, without: Evidence, code: str) -> None:
    """A fault that outlasts the stray rows is measured without them."""
    again = MENDABLE[code](without)
    if again and again.raised:
        first = evidence.results[code]
        facts = {**again.facts, "without_rows": True, "weighted": evidence.fit.weights is not None, "unclear": {}}
        corrected = None if _swamped(first, again) else first.corrected
        if corrected:  # what the fault does to the standard errors is a matter of the reported fit
            facts |= {name: first.facts[name] for name in ("ratios", "unclear", "harmless")} | {"all_rows": True}
        evidence.results[code] = without.results[code] = replace(again, facts=facts, corrected=corrected)
    else:
        _put_down(evidence, code, "influential_rows")


def _swamped(first: CheckResult, again: CheckResult) -> bool:
    """Whether robust errors would measure the stray rows, and not the fault that outlasts them."""
    with_rows, without = (result.facts.get("ratios") for result in (first, again))
    return bool(again.facts.get("harmless") or (with_rows and without and with_rows[1] > _SWAMPED * without[1]))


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
    # A row that its predictors alone single out was not picked for its residual.
    wild = evidence.results["influential_rows"].facts.get("wild") and evidence.leverage.max() >= _ABSORBED
    return fall - 2 * count - (0 if wild else 2 * log(comb(evidence.n, count)))


def _are_remote(evidence: Evidence, without: Evidence) -> bool:
    """Whether the rows left out are a cluster of their own among the predictors, and the others show no curve."""
    out = without.fit.working_weights[evidence.used] == 0
    if out.sum() < 2 or evidence.leverage[out].min() < _REMOTE * evidence.leverage[~out].max():
        return False
    return _shape_verdict(without) != "failed"


def _with_remedy(code: str, result: CheckResult, trial: Trial) -> CheckResult:
    facts = {**result.facts, "fix": None if trial.harms else trial.facts(code)}
    change = trial.change
    if code == "non_linearity":  # a trial that is not advised still shows which conclusions rest on the line
        facts["tried"] = trial.facts(code)
    if facts.get("hidden") and change.columns != (facts["column"],):
        return replace(result, facts=facts)
    if change.kind == "interaction" and code == "overdispersion" and facts["p_value"] >= CLEAR:
        if trial.saturated:
            result = replace(result, verdict="borderline")
        elif trial.gain <= _DECISIVE and not facts.get("harmless", True):
            return result  # the best of several products will soak up a little extra variation by chance
    if change.kind == "interaction" and (
        code == "overdispersion" or (code == "non_linearity" and code not in trial.results)
    ):
        facts |= {"interaction": list(change.columns), "column": None, "harmless": False}
        result = replace(result, severity="warning") if result.severity == "note" else result
        if code == "overdispersion":
            # The misfit is not chance, so wider errors do not correct it.
            facts["unclear"], result = {}, replace(result, corrected=None)
            result = replace(result, verdict="failed") if trial.gain > _DECISIVE and not trial.saturated else result
    elif code == "non_linearity" and change.kind in ("log", "square", "smooth"):
        facts |= {"column": change.columns[0], "turn": trial.turn}
    return replace(result, facts=facts)
