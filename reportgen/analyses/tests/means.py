"""Tests that rest on the normal distribution: t, analysis of variance, F, Levene's and Shapiro and Wilk's."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

import numpy as np
from scipy import stats

from reportgen.analyses.tests import effect_sizes
from reportgen.analyses.tests.result import Inference, PairwiseComparison
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.tails import studentized_range_critical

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
        pooled = bool(sample.keys.equal_variances)
        found = stats.ttest_ind(first - mu, second, equal_var=pooled, alternative=sample.alternative)
        variant, estimate, offset = "pooled" if pooled else "welch", first.mean() - second.mean(), mu
        df, scale = len(first) + len(second) - 2, math.sqrt(1 / len(first) + 1 / len(second))
        sd = math.sqrt(_within(sample.values) / df)
    else:
        values = sample.single
        if constant(values, np.abs(sample.values[0]).max()):
            raise InputError("every row has the same value or difference, so a t test has no spread to judge by.")
        found = stats.ttest_1samp(values, mu, alternative=sample.alternative)
        variant, estimate, offset = sample.shape, values.mean(), 0
        df, scale, sd = len(values) - 1, 1 / math.sqrt(len(values)), values.std(ddof=1)
    low, high = found.confidence_interval(sample.confidence)
    d = effect_sizes.cohens_d((estimate - mu) / sd, scale, df, sample.confidence)
    return Inference(
        method="t", variant=variant, symbol="t", statistic=float(found.statistic), df=float(found.df),
        p_value=float(found.pvalue), estimate=estimate, conf_low=low + offset, conf_high=high + offset,
        effect_sizes={"cohens_d": d.value}, effect_intervals={"cohens_d": d},
    )  # fmt: skip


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
        p_value=float(stats.f.sf(f, df, df2)), effect_sizes=sizes, effect_intervals={"eta_squared": eta},
        posthoc=tuple(_pairs(sample, welch)) if len(groups) <= MOST_PAIRED_GROUPS else (),
    )  # fmt: skip


def _pairs(sample: Sample, welch: bool) -> Iterator[PairwiseComparison]:
    """Tukey and Kramer's, or with each pair's own variances Games and Howell's."""
    k, n = len(sample.values), np.array([len(group) for group in sample.values])
    means = [group.mean() for group in sample.values]
    variances = np.array([group.var(ddof=1) for group in sample.values])
    errors = (variances if welch else _within(sample.values) / (n.sum() - k)) / n  # squared, of each mean
    critical = cache(lambda df: studentized_range_critical(sample.confidence, k, df))
    for i, j in combinations(range(k), 2):
        df = n.sum() - k
        if welch:
            df = (errors[i] + errors[j]) ** 2 / (errors[i] ** 2 / (n[i] - 1) + errors[j] ** 2 / (n[j] - 1))
        difference, unit = means[j] - means[i], math.sqrt((errors[i] + errors[j]) / 2)
        margin, p_value = critical(df) * unit, float(stats.studentized_range.sf(abs(difference) / unit, k, df))
        yield PairwiseComparison(
            sample.groups[i], sample.groups[j], difference, difference - margin, difference + margin, p_value
        )


def distances(groups: Sequence[Floats]) -> list[Floats]:
    return [np.abs(group - np.median(group)) for group in groups]


def levene(sample: Sample) -> Inference:
    if all(map(constant, distances(sample.values))) or max(map(len, sample.values)) < 3:
        raise InputError("within each group, every row is equally far from the median. Levene's test needs more rows.")
    f, df, df2 = one_way(distances(sample.values))
    p_value = float(stats.f.sf(f, df, df2))
    return Inference(method="levene", variant="levene", symbol="F", statistic=f, df=df, df2=df2, p_value=p_value)


def variance_ratio(sample: Sample) -> Inference:
    if any(map(constant, sample.values)):
        raise InputError("one group is constant, so the variances have no ratio to test.")
    first, second = sample.values
    f, df, df2 = float(first.var(ddof=1) / second.var(ddof=1)), len(first) - 1, len(second) - 1
    null = stats.f(df, df2)
    below, above = float(null.cdf(f)), float(null.sf(f))
    low, high = sample.sided(f / float(null.isf(sample.tail)), f / float(null.ppf(sample.tail)), least=0)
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
    found = stats.shapiro((values - values.mean()) / values.std())
    return Inference(
        method="shapiro", variant="shapiro", symbol="W", statistic=float(found.statistic), p_value=float(found.pvalue),
        effect_sizes={"skewness": float(stats.skew(values))},
    )  # fmt: skip


def one_way(groups: Sequence[Floats]) -> tuple[float, float, float]:
    """F and its degrees of freedom."""
    return float(stats.f_oneway(*groups).statistic), len(groups) - 1, sum(map(len, groups)) - len(groups)


def _within(groups: Sequence[Floats]) -> float:
    return float(sum(len(group) * group.var() for group in groups))


def _refuse_constant(groups: Sequence[Floats]) -> None:
    if all(map(constant, groups)):
        raise InputError("the values are constant within each group, so there is no spread to judge by.")
