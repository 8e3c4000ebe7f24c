"""The checks on a Cox model: proportional hazards, straight lines, finite estimates, influence and enough events."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from math import inf

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import Call, Name, Node, as_factor, deparse, evaluate, names_in
from reportgen.models.checks import Judgement, aliased, conclude, rows_lost
from reportgen.models.cox.curves import product_limit
from reportgen.models.cox.fit import CoxFit, cluster_scores, fit_cox
from reportgen.models.cox.likelihood import PartialLikelihood, maximize
from reportgen.models.cox.results import CoxDiagnostics, Schoenfeld
from reportgen.models.glm.checks.broken_stick import shape, thirds
from reportgen.models.glm.checks.conclusions import clear_only_in
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.trends import trend
from reportgen.models.glm.checks.verdicts import FEW_ROWS, judge
from reportgen.models.influence import LEAST_SPARE, Found, Influence
from reportgen.models.lines import straight_lines
from reportgen.models.shifts import claims
from reportgen.results.common import Curve, Finding
from reportgen.results.diagnostics import LEVEL, Statistic
from reportgen.sampling import sample_rows
from reportgen.spec.keys import Spec
from reportgen.table import Table
from reportgen.tails import chi_squared_tail, two_sided

_MATERIAL = 0.05  # the correlation of a term's residuals with time; many events detect far less
_EVENTS_EACH = 5  # for each coefficient
_EVENTS_IN_A_LEVEL, _FEW_LEVELS = 3, 6
_BENT = 0.01  # the chi-squared of a square, for each event
_ROUNDING = 1e-9
_FAR_OUT = 0.4  # a leverage
_PANELS = 6


def diagnose(fit: CoxFit, dataset: Dataset, spec: Spec) -> tuple[CoxDiagnostics, tuple[Finding, ...]]:
    overall, by_term = proportional_hazards(fit)
    finite, derive = not fit.infinite.any(), dataset.definitions(spec)
    rows = _influence(fit).check(dataset, spec.report.confidence) if finite else Found[CoxFit](None)
    results = {
        "separation": _infinite(fit),
        "too_few_rows": _too_few(fit),
        "aliased": aliased(fit.design, fit.kept, fit.n),
        "non_proportional_hazards": _proportional(fit, overall, by_term),
        "non_linearity": rows.explain(lambda one: _curvature(one, derive, 1 - spec.report.confidence), fit),
        "influential_rows": rows.judgement,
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
    clock = _clock(fit)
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


def _clock(fit: CoxFit) -> Floats:
    """Each event's time on the scale of the Kaplan-Meier curve, centred."""
    curve = product_limit(fit.target.values, fit.target.events)
    clock: Floats = 1 - np.r_[1, curve.y][np.searchsorted(curve.x, fit.likelihood.sets.event_times)]
    return clock - float(clock.mean())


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
    facts["drift"], facts["fades"] = _drift(fit, doubted)
    return Judgement(judge(p_value, material=material, few=fit.events < FEW_ROWS), facts)


def _drift(fit: CoxFit, doubted: set[str]) -> tuple[str | None, bool]:
    """Which way a hazard ratio moves over time, where just one is in doubt, and whether a clear one moves towards 1."""
    labels = [fit.design.formula.terms[number - 1].label for number in fit.design.assign[fit.columns]]
    slopes = [place for place, label in enumerate(labels) if label in doubted]
    if len(slopes) != 1:
        return None, False
    column = fit.columns[slopes[0]]
    term = fit.design.formula.terms[fit.design.assign[column] - 1]
    if len(term.variables) > 1 or not _is_a_column(term.variables[0]):
        return None, False  # the term may fall as its column rises
    trend = _clock(fit) @ fit.likelihood.schoenfeld[:, slopes[0]]
    fades = trend * fit.coefficients[column] < 0 and fit.coefficient_p_values[column] < LEVEL
    return "rises" if trend > 0 else "falls", bool(fades)


def _is_a_column(node: Node) -> bool:
    """As it stands, logged or made a factor."""
    match node:
        case Name() | Call("log" | "log2" | "log10" | "factor" | "as.factor", (Name(),)):
            return True
    return False


def _curvature(fit: CoxFit, derive: Mapping[str, str], level: float) -> Judgement | None:
    """The score test of each line's square, with Bonferroni's correction.

    It rejects too often for a skewed predictor, so the likelihood ratio of a refit has the last word.
    """
    best = fit.likelihood
    lines = straight_lines(fit.design, fit.design.assign[fit.columns], best.x, derive)
    if not lines or fit.infinite.any():
        return None
    rank = len(best.slopes)
    x = np.asfortranarray(np.column_stack([best.x, best.x[:, list(lines.values())] ** 2]))
    wider = PartialLikelihood(best.sets, x, best.offset, np.append(best.slopes, np.zeros(len(lines))))
    # Each square, less what the model's own columns account for.
    beyond = np.vstack([-np.linalg.solve(best.information, wider.information[:rank, rank:]), np.eye(len(lines))])
    if fit.clusters is None:
        variances = np.sum(beyond * (wider.information @ beyond), axis=0)
    else:
        variances = np.square(cluster_scores(wider, fit.clusters) @ beyond).sum(axis=0)
    new = variances > _ROUNDING * wider.information.diagonal()[rank:]
    statistics = np.where(new, np.square(wider.score @ beyond) / np.where(new, variances, 1), 0)
    statistic, worst = float(statistics.max()), int(statistics.argmax())
    curved = None
    if fit.clusters is None and len(lines) * chi_squared_tail(statistic, 1) < LEVEL:
        columns = np.asfortranarray(x[:, [*range(rank), rank + worst]])
        with suppress(InputError):  # the square all but orders the events
            curved = maximize(PartialLikelihood(best.sets, columns, best.offset, np.append(best.slopes, 0)))
            statistic = 2 * (curved.value - best.value)
    p_value = min(len(lines) * chi_squared_tail(statistic, 1), 1.0)
    name = list(lines)[worst]
    facts = {"statistic": statistic, "p_value": p_value, "adjusted": len(lines) > 1, "column": name}
    facts |= {"square": True, "df": 1, "refitted": curved is not None}
    verdict = judge(p_value, material=statistic >= _BENT * fit.events, few=fit.events < FEW_ROWS)
    facts |= {"tried": _conclusions_changed(fit, curved, name, level)} if curved else {}
    return Judgement(verdict, facts | (_course(fit, name, lines[name]) if verdict == "failed" else {}))


def _conclusions_changed(fit: CoxFit, curved: PartialLikelihood, name: str, level: float) -> dict[str, object]:
    """The other predictors whose direction becomes clear, or unclear, once this one has a square."""
    new = two_sided(curved.slopes / np.sqrt(np.linalg.inv(curved.information).diagonal()), inf)[:-1]
    terms, uses = fit.design.formula.terms, [one for term in fit.design.formula.terms for one in term.columns]
    alone = np.array([False, *(all(one != name and uses.count(one) == 1 for one in term.columns) for term in terms)])
    others = np.flatnonzero((claims(fit) & alone[fit.design.assign])[fit.columns])
    before, after = (
        {fit.design.names[fit.columns[place]]: float(p_values[place]) for place in others}
        for p_values in (fit.coefficient_p_values[fit.columns], new)
    )
    gained, lost = clear_only_in(after, before, level), clear_only_in(before, after, level)
    return {"kind": "square", "columns": [name], "gained": list(gained), "lost": list(lost)}


def _course(fit: CoxFit, name: str, place: int) -> dict[str, object]:
    """Which way the curve goes, from a refit with a slope for each third of the rows."""
    best, x = fit.likelihood, fit.likelihood.x[:, place]
    edges = thirds(x)
    if edges is None or Name(name) not in fit.design.variables or fit.clusters is not None:
        return {}
    columns = np.asfortranarray(np.column_stack([best.x, np.maximum(x[:, None] - edges[1:3], 0)]))
    try:
        bent = maximize(PartialLikelihood(best.sets, columns, best.offset, np.append(best.slopes, [0, 0])))
    except InputError:
        return {}
    own = [place, -2, -1]
    root = np.linalg.cholesky(np.linalg.inv(bent.information))[own]
    return shape(np.cumsum(bent.slopes[own]), np.cumsum(root, axis=0), np.diff(edges))


def _influence(fit: CoxFit) -> Influence[CoxFit]:
    """R's `residuals(fit, "dfbetas")` misses a far row that draws the fit to itself, so leverage is allowed for."""
    best, dfbetas = fit.likelihood, np.zeros((fit.n, len(fit.kept)))
    covariance = np.linalg.inv(best.information)
    # As in a Poisson model, each row weighs by the events expected of it.
    expected = np.maximum(fit.target.events[best.sets.order] - best.martingale_residuals(), 0)
    centred = (best.x - np.average(best.x, axis=0, weights=expected)) * np.sqrt(expected)[:, None]
    leverage = np.sum(centred @ np.linalg.pinv(centred.T @ centred) * centred, axis=1)
    pulls = (
        best.score_residuals()
        @ covariance
        / np.where(leverage > _FAR_OUT, np.fmax(1 - leverage, LEAST_SPARE), 1)[:, None]
    )
    dfbetas[np.ix_(best.sets.order, fit.columns)] = pulls / np.sqrt(covariance.diagonal())
    return Influence(fit, dfbetas, _finite_fit)


def _finite_fit(candidate: Candidate, rows: Table, whole: CoxFit) -> CoxFit:
    fit = fit_cox(candidate, rows, whole)
    if fit.infinite.any():
        raise InputError("has no finite estimates on these rows.")
    return fit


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
    for node in dict.fromkeys(node for term in fit.design.formula.terms for node in term.variables):
        dummy = isinstance(node, Name) and np.isin(fit.table[node.name].values, (0, 1)).all()
        if dummy or deparse(node) in fit.design.levels:
            factor = as_factor(evaluate(node, fit.table))
            name = names_in(node)[0] if _is_a_column(node) else deparse(node)
            events = np.bincount(factor.values, fit.target.events)
            if len(events) <= _FEW_LEVELS and 0 < events.min() < _EVENTS_IN_A_LEVEL:
                own = {"column": name, "level": factor.levels[events.argmin()], "events": int(events.min())}
                return Judgement("failed", facts | {"short": "level", **own})
    return None
