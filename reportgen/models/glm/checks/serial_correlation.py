"""Independence: are residuals alike within a unit, or each like the one before it (Durbin-Watson)?"""

from __future__ import annotations

import re
from dataclasses import replace
from math import inf, sqrt
from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.sources import TIME_NAME
from reportgen.formula import find_column
from reportgen.models.glm.checks import corrections, units
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.too_few_rows import CLUSTERS
from reportgen.models.glm.checks.units import Grouping
from reportgen.models.glm.checks.verdicts import DETECTED, CheckResult, judge
from reportgen.results.diagnostics import Statistic, Verdict
from reportgen.table import Column
from reportgen.tails import t_tail

_MATERIAL = 0.2  # a correlation between neighbours that makes standard errors about a fifth too small
_STRONG, _BEYOND_DOUBT = 1.2, 0.001  # the statistic and p-value that it takes where the order may mean nothing
_ONE_WAY = 0.75  # the share of steps that go one way in a column that is sorted within groups
_ROUGHLY_SORTED = 0.7  # the response's rank correlation with the row number
_EVEN = 0.75  # the share of a calendar's steps that are of one size
_WANDERING = -0.2  # the correlation of successive steps: about 0 in a random walk, and -0.5 in noise about a trend
_SERIES_ROWS, _SERIES_VALUES = 30, 15
_STRETCHES, _STRETCH_ROWS, _PANEL_TIMES = (5, 12), 8, 10
_ISO_DATE = re.compile(r"\d{4}-\d\d[-\d :T]*")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_EXACT_ROWS = 100  # as in lmtest
_MOMENT_CELLS = 500_000


def check(evidence: Evidence) -> CheckResult | None:
    if not evidence.testable:
        return None
    groupings = units.groupings(evidence)
    by_unit, in_order = units.check(evidence, groupings), _in_order(evidence, groupings)
    if by_unit is None or (by_unit.verdict == "passed" and by_unit.facts["unused"]):
        return in_order
    # The file's order adds nothing to what its units show. Their order in time may.
    timed = in_order.facts["basis"] == "time" and in_order.verdict != "untested"
    one_series = timed and in_order.verdict == "failed" and in_order.facts["unit"] is None
    if (
        one_series
        and by_unit.raised
        and by_unit.facts["basis"] == "units"
        and in_order.facts["correlation"] > by_unit.facts["correlation"]
    ):
        return in_order  # errors clustered on the weaker link would pass for a correction
    if by_unit.raised or not (timed or (in_order.raised and by_unit.verdict == "passed")):
        return replace(by_unit, stored=in_order.stored)
    return in_order


def _in_order(evidence: Evidence, groupings: list[Grouping]) -> CheckResult:
    time = time_column(evidence) or _time_of_a_panel(evidence, groupings)
    series = _series(evidence, time, groupings) if time else None
    order = _order(evidence, time, series)
    residual = evidence.residual[order]
    steps = np.diff(residual)
    statistic = float(steps @ steps / evidence.squares)
    p_value, correlation = _p_value(evidence, order, statistic), float(residual[1:] @ residual[:-1] / evidence.squares)
    cluster = evidence.fit.candidate.cluster
    facts: dict[str, Any] = {
        "statistic": statistic,
        "p_value": p_value,
        "correlation": correlation,
        "tested": bool(np.isfinite(p_value)),
        "narrow": correlation > 0,
        "time": time,
        "unit": series.name if series else None,
        "few_units": series is not None and bool(series.codes.max() + 1 < CLUSTERS),
        "unused": series is not None and series.name not in evidence.fit.table.columns,
        "cluster": cluster,
    }
    handled = cluster is not None and _shared(_values(evidence, cluster)[order]) >= 0.45
    verdict: Verdict = judge(p_value, material=abs(correlation) >= _MATERIAL, few=evidence.few, handled=handled)
    if time and series is None and _shared(_values(evidence, time)[order]) > 0.5:
        basis, verdict = "shared_times", "untested"
    elif time or (not evidence.tabulated and any(map(_is_a_calendar, evidence.dataset.spare.columns.items()))):
        basis = "time"
    elif evidence.tabulated:
        basis, verdict = "table", "untested"
    elif _is_sorted(evidence) and not _are_series(evidence):
        basis, verdict = "sorted", "untested"
    else:
        basis = "file"
        if p_value < DETECTED and verdict != "slight" and not (statistic <= _STRONG and p_value < _BEYOND_DOUBT):
            verdict = "untested"
    facts |= {"basis": basis, "qualified": basis == "file"}
    length = evidence.n / (series.codes.max() + 1 if series else 1)
    if verdict == "failed" and correlation > 0 and length >= _SERIES_ROWS:
        facts |= _by_stretch(evidence, _order(evidence, time, None), length) | {"harmless": False}
    stored = {"durbin_watson": Statistic(statistic, p_value)}
    return CheckResult(verdict, facts, "warning" if correlation > 0 else "note", stored)


def _by_stretch(evidence: Evidence, order: Ints | slice, length: float) -> dict[str, Any]:
    """How much the errors widen when only a few long stretches of the series are taken to be independent."""
    stretch, count = np.zeros(len(evidence.fit.table)), int(np.clip(length // _STRETCH_ROWS, *_STRETCHES))
    stretch[evidence.positions(np.arange(evidence.n)[order])] = np.arange(evidence.n) * count // evidence.n
    clustered = corrections.clustered(evidence.fit, " stretch", Column("number", stretch))
    return corrections.consequences(evidence, clustered) | {"stretches": count}


def time_column(evidence: Evidence) -> str | None:
    """The one that the spec names, or else a predictor that is a date or is called a time, and rises with each row."""
    table = evidence.fit.table
    if time := evidence.spec.evaluation.time:
        return find_column(time, table.columns)
    return next((name for name in _timely(evidence) if np.all(np.diff(_values(evidence, name)) > 0)), None)


def _timely(evidence: Evidence) -> list[str]:
    table, names = evidence.fit.table, filter(None, (*evidence.fit.design.formula.predictors, evidence.dataset.id))
    return [name for name in dict.fromkeys(names) if is_time(name, table[name])]


def is_time(name: str, column: Column) -> bool:
    return column.kind == "date" or (column.kind == "number" and bool(TIME_NAME.search(name)))


def _time_of_a_panel(evidence: Evidence, groupings: list[Grouping]) -> str | None:
    """Such a predictor, if a unit or a factor splits the rows into long series with one row at each time."""
    for name in _timely(evidence):
        series = _series(evidence, name, groupings)
        if series and np.median(np.bincount(series.codes)) >= _PANEL_TIMES:
            return name
    return None


def _is_a_calendar(unused: tuple[str, Column]) -> bool:
    """Whether a column that the spec leaves out, and that was read as text, shows the rows to be one series in time."""
    name, column = unused
    if not TIME_NAME.search(name) or len(column.levels) < len(column.values) or column.missing.any():
        return False
    if all(map(_ISO_DATE.fullmatch, column.levels)):
        times = np.array(column.levels)[column.values]
    elif all(map(_NUMBER.fullmatch, column.levels)):
        times = np.array(column.levels, dtype=float)[column.values]
        steps = np.diff(times)
        if np.mean(np.isclose(steps, np.median(steps), rtol=0.1)) < _EVEN:
            return False  # more likely durations, by which the file is sorted
    else:
        return False
    return bool(np.all(times[1:] > times[:-1]))


def _series(evidence: Evidence, time: str, groupings: list[Grouping]) -> Grouping | None:
    """In a panel, the unit or factor that tells the series apart: it has one row at each time."""
    fit, times = evidence.fit, _values(evidence, time)[evidence.sample]
    if len(np.unique(times)) == len(times):
        return None
    factors = fit.design.factor_columns
    for grouping in (*groupings, *filter(None, (units.grouping(evidence, name, fit.table[name]) for name in factors))):
        pairs = times + 1j * grouping.codes[evidence.sample]
        if grouping.name != time and len(np.unique(pairs)) == len(pairs):
            return grouping
    return None


def _values(evidence: Evidence, column: str) -> Floats:
    values: Floats = evidence.fit.table[column].values[evidence.used]
    return values


def _order(evidence: Evidence, time: str | None, series: Grouping | None) -> Ints | slice:
    if time is None:
        return slice(None)
    times = _values(evidence, time)
    if series:
        return np.lexsort((times, series.codes))
    return slice(None) if np.all(times[1:] >= times[:-1]) else np.argsort(times, kind="stable")


def _shared(values: Floats) -> float:
    """How often a row has the same value as the one before it."""
    return float(np.mean(values[1:] == values[:-1]))


def _is_sorted(evidence: Evidence) -> bool:
    """Whether the order of the rows follows a column of the model."""
    columns, response = evidence.fit.candidate.formula.columns, evidence.fit.candidate.response
    rows = min(evidence.n, _MOMENT_CELLS // len(columns))
    # A switch that is thrown once, as a new law is, does not make the rows a sorted file.
    series = [(name, _values(evidence, name)[:rows]) for name in columns]
    switches = [name for name, values in series if np.count_nonzero(np.diff(values)) == 1 and name != response]
    if any(_is_ordered(values) for name, values in series if switches != [name]):
        return True
    # Or by a kind of row that the model leaves out. Numbers that come in runs may be the years of a series.
    kinds = (one for one in evidence.dataset.spare.columns.values() if all(level[:1].isalpha() for level in one.levels))
    if any(
        2 < len(one.levels) <= len(one.values) / 2 and np.count_nonzero(np.diff(one.values)) < len(one.levels)
        for one in kinds
    ):
        return True
    # As in a file sorted by a total of which the response is part.
    ranks = np.unique(evidence.fit.response[evidence.positions(evidence.sample)], return_inverse=True)[1]
    trend = np.corrcoef(ranks, evidence.sample)[0, 1]
    return bool(abs(trend) >= _ROUGHLY_SORTED and not evidence.few)


def _are_series(evidence: Evidence) -> bool:
    """Whether the response and most predictors wander from row to row, as series do. Sorting cannot cause that."""
    formula, table = evidence.fit.candidate.formula, evidence.fit.table
    if evidence.n < _SERIES_ROWS or any(table[name].kind != "number" for name in formula.columns):
        return False
    rows = min(evidence.n, _MOMENT_CELLS // len(formula.columns))
    wandering = [_wanders(_values(evidence, name)[:rows]) for name in formula.predictors]
    return _wanders(evidence.fit.response[evidence.used][:rows]) and 2 * sum(wandering) > len(wandering)


def _wanders(values: Floats) -> bool:
    steps = np.diff(values)
    if len(np.unique(values)) < _SERIES_VALUES or np.mean(steps == 0) > 0.5 or steps.min() >= 0 or steps.max() <= 0:
        return False
    return bool(
        np.corrcoef(steps[1:], steps[:-1])[0, 1] > _WANDERING and np.corrcoef(values[1:], values[:-1])[0, 1] > 0.8
    )


def _is_ordered(values: Floats) -> bool:
    """Whether values come in runs, or mostly rise or fall."""
    steps, shares = np.diff(values), np.unique(values, return_counts=True)[1] / len(values)
    fewer, more = sorted((int(np.sum(steps > 0)), int(np.sum(steps < 0))))
    changes = fewer + more
    expected = len(steps) * float(1 - shares @ shares)  # the changes in a random order
    in_runs = 0 < changes <= expected / 2
    one_way = more >= max(_ONE_WAY * changes, fewer + 2 * sqrt(changes), 5)
    return in_runs or one_way


def _p_value(evidence: Evidence, order: Ints | slice, statistic: float) -> float:
    """Two-sided. Exact on few rows; else normal, with the statistic's own mean and variance where they are cheap."""
    n, rank = evidence.n, evidence.fit.rank
    if n - rank < 2:
        return np.nan
    if n * max(rank, 1) > _MOMENT_CELLS:
        return t_tail((statistic - 2) * sqrt(n) / 2, inf)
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
    return t_tail((statistic - mean) / np.sqrt(variance), inf)


def _below_zero(weights: Floats) -> float:
    """The chance that a weighted sum of squared normals is negative: Imhof's integral, on a logarithmic grid."""
    step = 0.05
    scaled = np.exp(np.arange(-30, 30, step))[:, None] * weights
    heights = np.sin(np.arctan(scaled).sum(axis=1) / 2) * np.exp(-np.log1p(scaled**2).sum(axis=1) / 4)
    return float(np.clip(0.5 - step * heights.sum() / np.pi, 0, 1))
