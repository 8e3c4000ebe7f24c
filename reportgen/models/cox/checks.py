"""The checks on a Cox model: proportional hazards, finite estimates and enough events."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from reportgen.data import Dataset
from reportgen.models.cox.curves import product_limit
from reportgen.models.cox.fit import CoxFit, chi_squared_tail
from reportgen.models.cox.results import CoxDiagnostics, Schoenfeld
from reportgen.models.glm.checks.trends import trend
from reportgen.results.common import Curve, Finding
from reportgen.results.diagnostics import LEVEL, Statistic
from reportgen.sampling import sample_rows

_CLEAR = 0.01
_MATERIAL = 0.05  # the correlation of a term's residuals with time; many events detect far less
_EVENTS_NEEDED, _EVENTS_ADVISED = 5, 10  # for each coefficient
_CLUSTERS_NEEDED = 15
_MANY_LOST = 0.1
_PANELS = 6


def diagnose(fit: CoxFit, dataset: Dataset) -> tuple[CoxDiagnostics, list[Finding]]:
    overall, by_term = proportional_hazards(fit)
    found = (_infinite(fit), _drift(fit, overall, by_term), _too_few(fit), _aliased(fit), _rows_lost(dataset))
    diagnostics = CoxDiagnostics(
        proportional_hazards=overall, proportional_hazards_by_term=by_term, schoenfeld=tuple(_residuals(fit, by_term))
    )
    return diagnostics, [finding for finding in found if finding]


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
    for slope in sorted(sorted(finite, key=p_values.__getitem__)[:_PANELS]):
        column, points = fit.columns[slope], Curve(best.sets.event_times[shown], scaled[:, slope])
        yield Schoenfeld(design.names[column], float(fit.coefficients[column]), points, trend(points.x, points.y))


def _drift(fit: CoxFit, overall: Statistic | None, by_term: dict[str, Statistic]) -> Finding | None:
    """Sound terms can dilute the global test, so a single term counts too, after Bonferroni's correction."""
    if overall is None:
        return None
    p_value = min(overall.p_value, *(len(by_term) * test.p_value for test in by_term.values()))
    if p_value >= LEVEL or max(test.statistic for test in by_term.values()) < _MATERIAL**2 * fit.events:
        return None
    terms = [term for term in fit.design.formula.terms if term.label in by_term and by_term[term.label].p_value < LEVEL]
    columns = list(dict.fromkeys(name for term in terms for name in term.columns))
    return Finding("non_proportional_hazards", "warning" if p_value < _CLEAR else "note", {"columns": columns})


def _infinite(fit: CoxFit) -> Finding | None:
    if not fit.infinite.any():
        return None
    design, columns = fit.design, fit.columns[fit.infinite]
    names = dict.fromkeys(name for number in design.assign[columns] for name in design.formula.terms[number - 1].columns)
    return Finding("separation", "serious", {"terms": [design.names[i] for i in columns], "columns": list(names)})


def _too_few(fit: CoxFit) -> Finding | None:
    facts = {"short": "events", "events": fit.events, "coefficients": fit.df_model}
    if fit.events < _EVENTS_NEEDED * fit.df_model:
        return Finding("too_few_rows", "warning", facts)
    if fit.clusters is not None and (clusters := int(fit.clusters.max()) + 1) < min(_CLUSTERS_NEEDED, fit.n):
        return Finding("too_few_rows", "warning", facts | {"short": "clusters", "clusters": clusters})
    return Finding("too_few_rows", "note", facts) if fit.events < _EVENTS_ADVISED * fit.df_model else None


def _aliased(fit: CoxFit) -> Finding | None:
    terms = [fit.design.names[column] for column in np.flatnonzero(~fit.kept)]
    return Finding("aliased", "warning", {"terms": terms}) if terms else None


def _rows_lost(dataset: Dataset) -> Finding | None:
    lost = sum(loss.rows for loss in dataset.summary.losses if loss.reason == "missing")
    share = lost / (lost + dataset.summary.rows_used)
    return Finding("rows_lost", "warning", {"rows": lost, "share": share}) if share >= _MANY_LOST else None
