"""Tests that rest on the normal distribution: t, analysis of variance, F, Levene's and Shapiro and Wilk's."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from scipy import special

from reportgen import normality
from reportgen.analyses.tests import effect_sizes
from reportgen.analyses.tests.result import Inference, PairwiseComparison
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.tails import f_tail, ratio, studentized_range_critical, studentized_range_tail, t_tail

MOST_PAIRED_GROUPS = 20
MOST_FOR_SHAPIRO = 5000


def constant(values: Floats, size: float = 0) -> bool:
    """But for rounding, in numbers of this size or of their own."""
    return bool(np.ptp(values) <= 1e-14 * max(size, np.abs(values).max()))


def t_test(sample: Sample) -> Inference:
    mu = sample.keys.mu
    if sample.shape == "two_groups":
        _refuse_constant(sample.values)
        first, second = sample.values
        variant, estimate = "pooled" if sample.keys.equal_variances else "welch", first.mean() - second.mean()
        pooled_df, scale = len(first) + len(second) - 2, math.sqrt(1 / len(first) + 1 / len(second))
        sd = math.sqrt(_within(sample.values) / pooled_df)
    else:
        values = sample.single
        if constant(values, np.abs(sample.values[0]).max()):
            raise InputError("every row has the same value or difference, so a t test has no spread to judge by.")
        variant, estimate = sample.shape, values.mean()
        pooled_df, scale, sd = len(values) - 1, 1 / math.sqrt(len(values)), values.std(ddof=1)
    error, df = _welch(*sample.values) if variant == "welch" else (sd * scale, float(pooled_df))
    t, margin = float((estimate - mu) / error), sample.critical(df) * error
    low, high = sample.sided(estimate - margin, estimate + margin)
    d = effect_sizes.cohens_d((estimate - mu) / sd, scale, pooled_df, sample.confidence)
    return Inference(
        method="t", variant=variant, symbol="t", statistic=t, df=df, p_value=t_tail(t, df, sample.alternative),
        estimate=estimate, conf_low=low, conf_high=high, effect_sizes={"cohens_d": d.value},
        effect_intervals={"cohens_d": d},
    )  # fmt: skip


def _welch(*groups: Floats) -> tuple[float, float]:
    """The standard error of the difference of two means, and Satterthwaite's degrees of freedom."""
    sizes = np.array([len(group) for group in groups])
    parts = np.array([group.var(ddof=1) for group in groups]) / sizes
    return math.sqrt(parts.sum()), float(1 / ((parts / parts.sum()) ** 2 / (sizes - 1)).sum())


def anova(sample: Sample) -> Inference:
    groups, welch = sample.values, sample.keys.equal_variances is False
    _refuse_constant(groups)
    f, df, df2 = one_way(groups)
    eta = effect_sizes.eta_squared(f, df, df2, sample.confidence)
    sizes = {"eta_squared": eta.value, "omega_squared": df * (f - 1) / (df * f + df2 + 1)}
    if welch:
        from statsmodels.stats.oneway import anova_oneway

        if any(map(constant, groups)):
            raise InputError("Welch's test needs some spread in every group, and one is constant. Try kruskal.")
        found = anova_oneway(groups, use_var="unequal")
        f, df2 = float(found.statistic), float(found.df[1])
    return Inference(
        method="anova", variant="welch_anova" if welch else "anova", symbol="F", statistic=f, df=df, df2=df2,
        p_value=f_tail(f, df, df2), effect_sizes=sizes, effect_intervals={"eta_squared": eta},
        posthoc=tuple(_pairs(sample, welch)) if len(groups) <= MOST_PAIRED_GROUPS else (),
    )  # fmt: skip


def _pairs(sample: Sample, welch: bool) -> Iterator[PairwiseComparison]:
    """Tukey and Kramer's, or with each pair's own variances Games and Howell's."""
    groups, k = sample.values, len(sample.values)
    pooled_df = sum(map(len, groups)) - k
    means, variance = [group.mean() for group in groups], _within(groups) / pooled_df
    critical = cache(lambda df: studentized_range_critical(sample.confidence, k, df))
    for i, j in combinations(range(k), 2):
        pooled = math.sqrt(variance / len(groups[i]) + variance / len(groups[j])), pooled_df
        error, df = _welch(groups[i], groups[j]) if welch else pooled
        difference, unit = means[j] - means[i], error / math.sqrt(2)
        margin, p_value = critical(df) * unit, studentized_range_tail(abs(difference) / unit, k, df)
        yield PairwiseComparison(
            sample.groups[i], sample.groups[j], difference, difference - margin, difference + margin, p_value
        )


def levene_f(groups: Sequence[Floats]) -> tuple[float, float, float] | None:
    """F and its degrees of freedom. None where the distances from the medians cannot vary."""
    distances = [np.abs(group - np.median(group)) for group in groups]
    return None if max(map(len, groups)) < 3 or all(map(constant, distances)) else one_way(distances)


def levene(sample: Sample) -> Inference:
    if (found := levene_f(sample.values)) is None:
        raise InputError("within each group, every row is equally far from the median. Levene's test needs more rows.")
    f, df, df2 = found
    p_value = f_tail(f, df, df2)
    return Inference(method="levene", variant="levene", symbol="F", statistic=f, df=df, df2=df2, p_value=p_value)


def variance_ratio(sample: Sample) -> Inference:
    if any(map(constant, sample.values)):
        raise InputError("one group is constant, so the variances have no ratio to test.")
    first, second = sample.values
    f, df, df2 = float(first.var(ddof=1) / second.var(ddof=1)), len(first) - 1, len(second) - 1
    below, above = float(special.fdtr(df, df2, f)), f_tail(f, df, df2)
    limits = f * float(special.fdtri(df2, df, sample.tail)), f / float(special.fdtri(df, df2, sample.tail))
    low, high = sample.sided(*limits, least=0)
    return Inference(
        method="variance", variant="variance", symbol="F", statistic=f, df=df, df2=df2, estimate=f, conf_low=low,
        conf_high=high, p_value={"less": below, "greater": above}.get(sample.alternative, 2 * min(below, above)),
    )  # fmt: skip


def shapiro(sample: Sample) -> Inference:
    values = sample.single
    if not 3 <= len(values) <= MOST_FOR_SHAPIRO:
        problem = f"the Shapiro–Wilk test takes 3 to {MOST_FOR_SHAPIRO:,} rows, and there are {len(values):,}."
        raise InputError(f"{problem} Use a Q-Q plot.")
    _refuse_constant([values])
    w, p_value = normality.shapiro_wilk(values)
    return Inference(
        method="shapiro", variant="shapiro", symbol="W", statistic=w, p_value=p_value,
        effect_sizes={"skewness": normality.skewness(values)},
    )  # fmt: skip


def one_way(groups: Sequence[Floats]) -> tuple[float, float, float]:
    """F and its degrees of freedom."""
    df, df2, centre = len(groups) - 1, sum(map(len, groups)) - len(groups), np.concatenate(groups).mean()
    between = sum(len(group) * (group - centre).mean() ** 2 for group in groups)
    return ratio(between * df2, _within(groups) * df), df, df2


def _within(groups: Sequence[Floats]) -> float:
    return float(sum(len(group) * group.var() for group in groups))


def _refuse_constant(groups: Sequence[Floats]) -> None:
    if all(map(constant, groups)):
        raise InputError("the values are constant within each group, so there is no spread to judge by.")
