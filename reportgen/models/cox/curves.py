"""Kaplan-Meier curves and medians as R's `survfit` gives them, and the log-rank test."""

from __future__ import annotations

from dataclasses import replace
from math import floor, log10, nan

import numpy as np
from scipy.special import gammaincinv, ndtr

from reportgen.arrays import Bools, Floats
from reportgen.formula import as_factor, column_or_name, names_in
from reportgen.metrics.survival import SurvivalTarget
from reportgen.models.cox.fit import CoxFit
from reportgen.models.cox.outcome import strata_of
from reportgen.models.cox.results import KaplanMeier, Steps, SurvivalGroup
from reportgen.results.common import Estimate
from reportgen.results.diagnostics import LEVEL, MODEST, Statistic
from reportgen.sampling import even_rows
from reportgen.table import Column
from reportgen.tails import chi_squared_tail

_MOST_CURVES, _MOST_STEPS, _MOST_LANDMARKS = 6, 1000, 6
_ROUNDING = 1e-8
_EVENTS_FOR_THIRDS = 30
_DWARFS = 4  # a ratio of chi-squared statistics


def kaplan_meier(fit: CoxFit, focus: str | None, confidence: float) -> KaplanMeier:
    target, by, z = fit.target, _grouping(fit, focus), fit.critical(confidence)
    landmarks = _landmarks(float(target.values.max()))
    groups, log_rank = [], None
    if by is not None:
        factor, spans = _as_groups(fit.table[by])
        for code, level in enumerate(factor.levels):
            groups.append(
                replace(_group(target.take(factor.values == code), level, landmarks, z), span=spans.get(code))
            )
        log_rank = _log_rank(target, factor.values)
    reverse = product_limit(target.values, ~target.events, z)
    overall = _group(target, None, landmarks, z)
    return KaplanMeier(by, landmarks, _median(reverse.x, reverse.y), overall, tuple(groups), log_rank)


@np.errstate(divide="ignore", invalid="ignore")
def product_limit(times: Floats, events: Bools, z: float = 0) -> Steps:
    """At each distinct time, with Greenwood's limits on the log scale."""
    distinct, places, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk, deaths = np.cumsum(leaving[::-1])[::-1].astype(float), np.bincount(places, events)
    survival = np.cumprod(1 - deaths / at_risk)
    margin = z * np.sqrt(np.cumsum(deaths / (at_risk * (at_risk - deaths))))
    margin[survival == 0] = nan
    return Steps(distinct, survival, survival * np.exp(-margin), np.minimum(survival * np.exp(margin), 1))


def _median(times: Floats, survival: Floats) -> float:
    """Where a curve first reaches a half, or the middle of a stretch that stays at just a half."""
    reached, passed = times[survival < 0.5 + _ROUNDING], times[survival < 0.5 - _ROUNDING]
    if len(passed):
        return float(reached[0] + passed[0]) / 2
    return float(reached[0]) if len(reached) else nan


def _group(target: SurvivalTarget, level: str | None, landmarks: tuple[float, ...], z: float) -> SurvivalGroup:
    curve = product_limit(target.values, target.events, z)
    heights = (curve.y, curve.low, curve.high)
    median = Estimate(*(_median(curve.x, height) for height in heights))
    drawn = even_rows(len(curve.x), _MOST_STEPS)
    steps = Steps(np.r_[0, curve.x[drawn]], *(np.r_[1, height[drawn]] for height in heights))
    at_risk = tuple(int((target.values >= time).sum()) for time in landmarks)
    fallen = 1 - np.c_[np.ones(3), [curve.y, curve.high, curve.low]][:, np.searchsorted(curve.x, landmarks, "right")]
    risks = tuple(Estimate(*risk) for risk in np.where(at_risk, fallen, nan).T.tolist())
    events, person_time = int(target.events.sum()), float(target.values.sum())
    counts = events, gammaincinv(events, ndtr(-z)) if events else 0, gammaincinv(events + 1, ndtr(z))
    rate = Estimate(*(float(count) / (person_time or nan) for count in counts))
    return SurvivalGroup(level, len(target), events, median, at_risk, risks, person_time, rate, steps)


def _landmarks(longest: float) -> tuple[float, ...]:
    if longest == 0:
        return (0.0,)
    power = 10.0 ** floor(log10(longest / _MOST_LANDMARKS))
    step = next(size * power for size in (1, 2, 5, 10, 20) if longest < _MOST_LANDMARKS * size * power)
    return tuple(float(f"{step * number:.3g}") for number in range(int(longest / step) + 1))


def _grouping(fit: CoxFit, focus: str | None) -> str | None:
    """The focus, else the predictor of few groups with the most evidence, else the strata or a number."""
    formula, table = fit.design.formula, fit.table

    def test(name: str) -> tuple[float, float]:
        numbers = [number for number, term in enumerate(formula.terms, 1) if name in term.columns]
        statistic, df, p_value = fit.joint_test(np.isin(fit.design.assign, numbers))
        return float(np.nan_to_num(p_value, nan=1)), float(np.nan_to_num(statistic * df))

    def p_value(name: str) -> tuple[float, float]:
        found, statistic = test(name)
        return (LEVEL, 0) if MODEST <= found < LEVEL else (found, -statistic)  # the order of the formula then decides

    sizes = {name: len(np.unique(table[name].values)) for name in formula.columns}
    in_factors = {name for factor in fit.design.factors for name in names_in(factor.node)}
    choices = sorted((name for name in formula.predictors if name in in_factors or sizes[name] == 2), key=p_value)
    choices += [name for node in strata_of(formula) for name in names_in(node)]
    if focus and (name := column_or_name(focus, table.columns)) in formula.predictors:
        choices.insert(0, name)
    few = [name for name in choices if 1 < sizes[name] <= _MOST_CURVES]
    numbers = [name for name in formula.predictors if not table[name].categorical and sizes[name] > 1]
    numbers = sorted(numbers, key=p_value) if fit.events >= _EVENTS_FOR_THIRDS else []
    asked = [name for name in numbers if focus and name == column_or_name(focus, table.columns)]
    numbers = [name for name in numbers if name not in in_factors]
    # A grouping that is neither asked about nor named first gives way to a number that dwarfs it.
    minor = few and not focus and few[0] in formula.predictors[1:] and numbers and test(numbers[0])[0] < MODEST
    leading = numbers[:1] if minor and test(numbers[0])[1] > _DWARFS * test(few[0])[1] else []
    return next(iter([*asked, *leading, *few, *numbers]), None)


def _as_groups(column: Column) -> tuple[Column, dict[int, tuple[float, float]]]:
    """A number of many values is cut at its tertiles, and each part then has its lowest and highest value."""
    distinct = np.unique(column.values)
    if column.categorical or len(distinct) <= _MOST_CURVES:
        return as_factor(column), {}
    # Where many rows share the highest value, they are a group of their own.
    cuts = np.minimum(np.quantile(column.values, [1 / 3, 2 / 3], method="inverted_cdf"), distinct[-2])
    codes = np.unique(np.searchsorted(cuts, column.values), return_inverse=True)[1]
    parts = (column.values[codes == code] for code in range(codes.max() + 1))
    spans = {code: (float(part.min()), float(part.max())) for code, part in enumerate(parts)}
    return Column("factor", codes, tuple(f"[{low:.7g}, {high:.7g}]" for low, high in spans.values())), spans


def _log_rank(target: SurvivalTarget, groups: Floats) -> Statistic | None:
    """Observed less expected events in the groups that were ever at risk, against their hypergeometric variance."""
    others = np.unique(groups[target.values >= target.values[target.events].min()])[1:]
    places = np.unique(-target.values, return_inverse=True)[1]  # the latest time first
    at_risk, deaths = np.bincount(places).cumsum(), np.bincount(places, target.events)
    if not (df := len(others)) or not (spread := deaths * (at_risk - deaths) / np.maximum(at_risk - 1, 1)).any():
        return None
    shares = np.array([np.bincount(places, groups == code).cumsum() for code in others]) / at_risk  # (df, times)
    excess = (groups[target.events] == others[:, None]).sum(axis=1) - shares @ deaths
    statistic = float(excess @ np.linalg.solve(np.diag(shares @ spread) - (shares * spread) @ shares.T, excess))
    return Statistic(statistic, chi_squared_tail(statistic, df), df)
