"""The checks on a Cox model: proportional hazards, finite estimates and enough events."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from reportgen.data import Dataset
from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.cox.curves import product_limit
from reportgen.models.cox.fit import CoxFit
from reportgen.models.cox.results import CoxDiagnostics, Schoenfeld
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.trends import trend
from reportgen.models.glm.checks.verdicts import FEW_ROWS, judge
from reportgen.results.common import Curve, Finding
from reportgen.results.diagnostics import LEVEL, Statistic
from reportgen.sampling import sample_rows
from reportgen.spec.keys import Spec
from reportgen.tails import chi_squared_tail

_MATERIAL = 0.05  # the correlation of a term's residuals with time; many events detect far less
_EVENTS_EACH = 5  # for each coefficient
_PANELS = 6


def diagnose(fit: CoxFit, dataset: Dataset, spec: Spec) -> tuple[CoxDiagnostics, tuple[Finding, ...]]:
    overall, by_term = proportional_hazards(fit)
    results = {
        "separation": _infinite(fit),
        "too_few_rows": _too_few(fit),
        "aliased": aliased(fit.design, fit.kept, fit.n),
        "non_proportional_hazards": _proportional(fit, overall, by_term),
        "rows_lost": rows_lost(dataset),
    }
    checks, findings = conclude(results, fit.n)
    residuals = tuple(_residuals(fit, by_term))
    return CoxDiagnostics(
        checks, proportional_hazards=overall, proportional_hazards_by_term=by_term, schoenfeld=residuals
    ), findings


def proportional_hazards(fit: CoxFit) -> tuple[Statistic | None, dict[str, Statistic]]:
    """Score tests that slopes change with Kaplan-Meier time, as `cox.zph` (Grambsch and Therneau, 1994)."""
    best = fit.likelihood
    if not fit.df_model or not np.ptp(best.sets.event_times):
        return None, {}
    curve = product_limit(fit.target.values, fit.target.events)
    clock = 1 - np.r_[1, curve.y][np.searchsorted(curve.x, best.sets.event_times)]
    clock -= clock.mean()
    score, cross = clock @ best.schoenfeld, best.weighted_information(clock)
    variance = best.weighted_information(clock**2) - cross @ np.linalg.solve(best.information, cross)
    if np.linalg.eigvalsh(variance).min() <= 0:
        return None, {}
    assign = fit.design.assign[fit.columns]

    def test(*numbers: int) -> Statistic:
        own = np.flatnonzero(np.isin(assign, numbers))
        statistic = float(score[own] @ np.linalg.solve(variance[np.ix_(own, own)], score[own]))
        return Statistic(statistic, chi_squared_tail(statistic, len(own)), len(own))

    return test(*assign), {fit.design.formula.terms[number - 1].label: test(number) for number in np.unique(assign)}


def _residuals(fit: CoxFit, by_term: dict[str, Statistic]) -> Iterator[Schoenfeld]:
    """For the coefficients whose terms are most in doubt."""
    if not by_term:
        return
    best, design, finite = fit.likelihood, fit.design, np.flatnonzero(~fit.infinite)
    shown = sample_rows(fit.events, size=1000)
    scaled = (best.slopes + fit.events * best.schoenfeld[shown] @ np.linalg.inv(best.information)) / fit.ranges
    p_values = [by_term[design.formula.terms[number - 1].label].p_value for number in design.assign[fit.columns]]
    times = best.sets.event_times[shown]
    logged = bool(times.min() > 0 and times.max() > 5 * np.median(times))
    for slope in sorted(sorted(finite, key=p_values.__getitem__)[:_PANELS]):
        column, points = fit.columns[slope], Curve(times, scaled[:, slope])
        line = trend(np.log(times) if logged else times, points.y)
        if line and logged:
            line = Curve(np.exp(line.x), line.y)
        yield Schoenfeld(design.names[column], float(fit.coefficients[column]), points, line, logged)


def _proportional(fit: CoxFit, overall: Statistic | None, by_term: dict[str, Statistic]) -> Judgement | None:
    """Sound terms can dilute the global test, so a single term counts too, after Bonferroni's correction."""
    if overall is None:
        return Judgement("untested", {"test": None}) if fit.df_model else None
    p_value = min(overall.p_value, *(len(by_term) * test.p_value for test in by_term.values()))
    material = max(test.statistic for test in by_term.values()) >= _MATERIAL**2 * fit.events
    worst = min(test.p_value for test in by_term.values())
    doubted = {label for label, test in by_term.items() if test.p_value < LEVEL or test.p_value == worst}
    columns = dict.fromkeys(name for term in fit.design.formula.terms if term.label in doubted for name in term.columns)
    facts = {"test": asdict(overall), "p_value": p_value, "least_p_value": worst, "columns": list(columns)}
    return Judgement(judge(p_value, material=material, few=fit.events < FEW_ROWS), facts)


def _infinite(fit: CoxFit) -> Judgement | None:
    if not fit.infinite.any():
        return None
    columns = fit.columns[fit.infinite]
    facts = {"terms": [fit.design.names[place] for place in columns], "columns": fit.design.predictors_in(columns)}
    return Judgement("failed", facts, "serious")


def _too_few(fit: CoxFit) -> Judgement | None:
    facts = {"short": "events", "events": fit.events, "coefficients": fit.df_model}
    if fit.events < _EVENTS_EACH * fit.df_model:
        return Judgement("failed", facts)
    if fit.clusters is not None and (clusters := int(fit.clusters.max()) + 1) < min(CLUSTERS, fit.n):
        return Judgement("failed", facts | {"short": "clusters", "clusters": clusters})
    return None
