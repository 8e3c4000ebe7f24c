"""The Durbin-Watson test: is each residual like the one before it, in time or else in the file?"""

from __future__ import annotations

from math import sqrt

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.formula import find_column, quote_name
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.verdicts import CheckResult, judge
from reportgen.results.diagnostics import Statistic
from reportgen.tails import normal_tails

_MATERIAL = 0.2  # a correlation between neighbours that makes standard errors about a fifth too small
_STRONG = 0.5  # and one that is a warning even where the order may mean nothing
_EXACT_ROWS = 100  # as in lmtest
_MOMENT_CELLS = 500_000


def check(evidence: Evidence) -> CheckResult | None:
    if not evidence.testable:
        return None
    time = time_column(evidence)
    unit = time and _unit(evidence, time)
    order = _order(evidence, time, unit)
    steps = np.diff(evidence.residual[order])
    statistic = float(steps @ steps / evidence.squares)
    p_value = _p_value(evidence, order, statistic)
    correlation = 1 - statistic / 2
    facts = {"statistic": statistic, "p_value": p_value, "correlation": correlation, "time": time, "unit": unit}
    stored = {"durbin_watson": Statistic(statistic, p_value)}
    if time is None and not evidence.few and _monotone(evidence.fit.response[evidence.used]):
        return CheckResult("untested", {**facts, "sorted": True}, stored=stored)
    cluster = evidence.fit.candidate.cluster
    handled = cluster is not None and _runs(evidence, cluster, order)
    verdict = judge(p_value, material=abs(correlation) >= _MATERIAL, few=evidence.few, handled=handled)
    if verdict in ("failed", "borderline"):
        facts |= _advice(evidence, time, unit, order)
    warns = correlation >= (_MATERIAL if time else _STRONG)
    return CheckResult(verdict, {**facts, "cluster": cluster}, "warning" if warns else "note", stored)


def time_column(evidence: Evidence) -> str | None:
    time = evidence.spec.evaluation.time
    return time and find_column(time, evidence.fit.table.columns)


def _unit(evidence: Evidence, time: str) -> str | None:
    """In a panel, the cluster or factor that tells the series apart: it has one row at each time."""
    times = _values(evidence, time)[evidence.sample]
    if len(np.unique(times)) == len(times):
        return None
    for name in _groupings(evidence):
        pairs = times + 1j * _values(evidence, name)[evidence.sample]
        if name != time and len(np.unique(pairs)) == len(pairs):
            return name
    return None


def _groupings(evidence: Evidence) -> list[str]:
    fit = evidence.fit
    factors = [term.columns[0] for term in fit.design.formula.terms if term.label in fit.design.levels]
    group = evidence.spec.evaluation.group
    named = (fit.candidate.cluster, group and find_column(group, fit.table.columns), evidence.dataset.id)
    return [name for name in (*named, *factors) if name]


def _values(evidence: Evidence, column: str) -> Floats:
    values: Floats = evidence.fit.table[column].values[evidence.used]
    return values


def _order(evidence: Evidence, time: str | None, unit: str | None) -> Ints | slice:
    if time is None:
        return slice(None)
    times = _values(evidence, time)
    if unit:
        return np.lexsort((times, _values(evidence, unit)))
    return slice(None) if np.all(times[1:] >= times[:-1]) else np.argsort(times, kind="stable")


def _monotone(values: Floats) -> bool:
    return bool(np.all(values[1:] >= values[:-1]) or np.all(values[1:] <= values[:-1]))


def _runs(evidence: Evidence, column: str, order: Ints | slice) -> bool:
    """Whether neighbours share their value of a column at least about half of the time."""
    values = _values(evidence, column)[order]
    return bool(np.mean(values[1:] == values[:-1]) >= 0.45)


def _advice(
    evidence: Evidence, time: str | None, unit: str | None, order: Ints | slice
) -> dict[str, float | str | None]:
    """A column to cluster on, in whose groups the neighbours lie; and whether a trend in time is yet to be tried."""
    fit = evidence.fit
    options = [
        name
        for name in (unit, time, *_groupings(evidence))
        if name
        and name != fit.candidate.cluster
        and len(np.unique(_values(evidence, name)[evidence.sample])) >= CLUSTERS
    ]
    untried = time and not fit.table[time].coded and time not in fit.candidate.formula.predictors
    return {
        "qualified": time is None,
        "groups": next((name for name in options if _runs(evidence, name, order)), None),
        "trend": quote_name(time) if time and untried else None,
    }


def _p_value(evidence: Evidence, order: Ints | slice, statistic: float) -> float:
    """Two-sided. Exact on few rows; else normal, with the statistic's own mean and variance where they are cheap."""
    n, rank = evidence.n, evidence.fit.rank
    if n - rank < 2:
        return np.nan
    if n * max(rank, 1) > _MOMENT_CELLS:
        return normal_tails((statistic - 2) * sqrt(n) / 2)
    matrix = evidence.matrix(np.arange(n)[order])
    if n < _EXACT_ROWS:
        steps = np.diff(np.linalg.qr(matrix, mode="complete")[0][:, rank:], axis=0)
        below = _below_zero(np.linalg.eigvalsh(steps.T @ steps) - statistic)
        return 2 * min(below, 1 - below)
    steps = np.diff(np.linalg.qr(matrix)[0], axis=0)
    first = 2 * (n - 1) - np.sum(steps**2)
    bends = np.diff(steps, axis=0, prepend=0, append=0)
    second = 2 * (3 * n - 4) - 2 * np.sum(bends**2) + np.sum((steps.T @ steps) ** 2)
    mean = first / (n - rank)
    variance = 2 * (second - first * mean) / ((n - rank) * (n - rank + 2))
    return normal_tails((statistic - mean) / np.sqrt(variance))


def _below_zero(weights: Floats) -> float:
    """The chance that a weighted sum of squared normals is negative: Imhof's integral, on a logarithmic grid."""
    step = 0.05
    scaled = np.exp(np.arange(-30, 30, step))[:, None] * weights
    heights = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(np.clip(0.5 - step * heights.sum() / np.pi, 0, 1))
