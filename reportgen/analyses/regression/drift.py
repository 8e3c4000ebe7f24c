"""Whether a column's newest values depart from its earlier ones.

Weather and trade move in spells and seasons, so a test that took the rows as independent would fire most weeks.
The earlier rows are cut into periods as long as the newest, and its change is held against theirs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import Any

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.data.monitored import Monitored
from reportgen.formula import as_factor
from reportgen.results.common import Finding
from reportgen.table import Column, Table, to_days
from reportgen.tails import ratio, two_sided

_PERIODS = 12
_FALSE_ALARMS = 0.03  # in a run, shared among its tests
_LEVEL_BEYOND = 0.1
_PRIOR_DF = 6  # what sampling error alone, as a floor, adds to the knowledge of the periods' spread
_FEWEST_FOR_SPREAD = 4
_COMMON_SHARE = 0.3
# However clear, a smaller change is not worth an alarm.
_LEVEL_SDS, _SPREAD_RATIO, _MISSING_SHARE, _ROWS_SHARE = 1.0, 2.0, 0.1, 0.5

Departure = dict[str, Any]


def periods_of(monitored: Monitored) -> list[Ints]:
    """The rows of the newest period, then those of the latest earlier periods that have any."""
    rows = np.flatnonzero(monitored.earlier)
    ages = (to_days(monitored.last) - monitored.days[rows]) // monitored.length
    return [np.flatnonzero(monitored.recent), *(rows[ages == age] for age in np.unique(ages)[:_PERIODS])]


def drift(monitored: Monitored, periods: list[Ints], fitted: Table, predictors: Sequence[str]) -> Finding | None:
    names = [name for name in predictors if name not in monitored.calendar and fitted[name].kind != "date"]
    level = _FALSE_ALARMS / max(2 * sum(not fitted[name].categorical for name in names), 1)
    changes = []
    for name in names if len(periods[0]) else ():
        column = monitored.table[name]
        if fitted[name].categorical:
            found = list(_new_categories(as_factor(column), monitored))
        else:
            found = list(_moves([values[np.isfinite(values)] for values in map(column.values.take, periods)], level))
        changes += [{"column": name} | change for change in (*found[:1], *_gaps(column, periods, level))]
    columns = list(dict.fromkeys(change["column"] for change in changes))
    return Finding("drift", "warning", {"columns": columns, "changes": changes}) if changes else None


def few_new_rows(monitored: Monitored, periods: list[Ints], used_days: Floats, scored: int) -> Finding | None:
    """A feed that stopped, or whose newest rows cannot be scored."""
    ages = (to_days(monitored.last) - used_days) // monitored.length
    counts = np.unique(ages, return_counts=True)[1][:-1][:_PERIODS].astype(float)  # the oldest may be a part of one
    usual = float(np.median(counts)) if len(counts) else 0.0
    if scored and not (scored < _ROWS_SHARE * usual and _p_value(scored, counts, 0) < _FALSE_ALARMS / 4):
        return None
    facts = {"days": monitored.length, "rows": len(periods[0]), "scored": scored, "usual": usual}
    return Finding("few_new_rows", "warning" if scored else "serious", facts)


def _p_value(new: float, earlier: Floats, floor: float) -> float:
    """A t test of one more value like the earlier ones, whose SD is taken to be at least `floor`."""
    k = len(earlier)
    centre, sd = (earlier.mean(), earlier.std(ddof=1)) if k > 1 else (earlier.sum(), 0.0)
    t = ratio(new - centre, max(sd, floor) * sqrt(1 + 1 / max(k, 1)))
    return float(two_sided(np.asarray(t), max(k - 1, 0) + _PRIOR_DF))


def _moves(periods: list[Floats], level: float) -> Iterator[Departure]:
    """The median's step from the period before, which a season hardly affects, and then the log of the SD."""
    new, earlier = periods[0], [values for values in periods[1:] if len(values)]
    if not len(new) or not earlier:
        return
    pooled = np.concatenate(earlier)
    low, high, sd = pooled.min(), pooled.max(), float(pooled.std())
    if all(np.isin(values, (low, high)).all() for values in (new, pooled)):
        return  # a flag may be on or off for a whole period
    medians = np.array([np.median(values) for values in (new, *earlier)])
    steps = medians[:-1] - medians[1:]
    floor = sd * sqrt(1 / len(new) + 1 / len(earlier[0]))
    # A return to the usual level, after one odd period, is no drift.
    far = min(abs(steps[0]), abs(medians[0] - np.median(pooled))) > _LEVEL_SDS * sd
    # Far outside all that was seen, as after a change of unit, less evidence will do.
    beyond = max(low - medians[0], medians[0] - high) > _LEVEL_SDS * sd
    if far and _p_value(steps[0], steps[1:], floor) < (_LEVEL_BEYOND if beyond else level):
        yield {"aspect": "level", "before": float(medians[1]), "after": float(medians[0])}
    sds = np.array([values.std(ddof=1) for values in (new, *earlier) if len(values) >= _FEWEST_FOR_SPREAD])
    if len(new) >= _FEWEST_FOR_SPREAD and len(sds) > 2 and sd > 0:
        logs = np.log(sds + sd / 20)  # a stuck sensor has an SD of zero
        rise = logs[0] - np.median(logs[1:])
        # Where one value is common, as no rain is, a period may well have no other.
        tied = np.unique(pooled, return_counts=True)[1].max() > _COMMON_SHARE * len(pooled)
        far = (rise if tied else abs(rise)) > np.log(_SPREAD_RATIO)
        kurtosis = max(float(np.mean(((pooled - pooled.mean()) / sd) ** 4)), 3)  # the SD of showers is unsteady
        if far and _p_value(logs[0], logs[1:], sqrt((kurtosis - 1) / (4 * (len(new) - 1)))) < level:
            yield {"aspect": "spread", "before": float(np.median(sds[1:])), "after": float(sds[0])}


def _gaps(column: Column, periods: list[Ints], level: float) -> Iterator[Departure]:
    gaps = np.array([column.take(rows).missing.sum() for rows in periods])
    sizes = np.array([len(rows) for rows in periods])
    shares, before, overall = gaps / sizes, gaps[1:].sum() / sizes[1:].sum(), gaps.sum() / sizes.sum()
    floor = sqrt(overall * (1 - overall) / sizes[0])
    clear = gaps[0] > 1 and _p_value(shares[0], shares[1:], floor) < level
    if clear and shares[0] - before > _MISSING_SHARE:
        yield {"aspect": "missing", "before": float(before), "after": float(shares[0])}


def _new_categories(factor: Column, monitored: Monitored) -> Iterator[Departure]:
    codes = np.setdiff1d(factor.values[monitored.recent], factor.values[monitored.earlier])
    if levels := [factor.levels[code] for code in codes if code >= 0]:
        yield {"aspect": "categories", "count": len(levels), "levels": levels[:5]}
