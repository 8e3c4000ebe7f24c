"""Wilcoxon's tests with the Hodges-Lehmann estimate, and Kruskal and Wallis's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import combinations
from typing import Literal

import numpy as np
import scipy

from reportgen.analyses.tests.effect_sizes import rank_biserial
from reportgen.analyses.tests.means import MOST_PAIRED_GROUPS
from reportgen.analyses.tests.result import Inference, PairwiseComparison
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.errors import InputError

EXACT_BELOW = 50  # as in R, and only without ties


def tie_sizes(values: Floats) -> Floats:
    return np.unique(values, return_counts=True)[1].astype(float)


def wilcoxon(sample: Sample) -> Inference:
    return _rank_sum(sample) if sample.shape == "two_groups" else _signed_rank(sample)


def _approach(x: Floats, y: Floats) -> Literal["exact", "asymptotic"]:
    exact = max(len(x), len(y)) < EXACT_BELOW and tie_sizes(np.concatenate([x, y])).max() == 1
    return "exact" if exact else "asymptotic"


def _rank_sum(sample: Sample) -> Inference:
    _refuse_constant(sample)
    x, y = sample.values
    shifted, m, n = x - sample.keys.mu, len(x), len(y)
    approach = _approach(shifted, y)
    found = scipy.stats.mannwhitneyu(shifted, y, alternative=sample.alternative, method=approach)
    if approach == "exact":
        ways = np.zeros((m + 1, m * (m + n) + 1))  # to choose so many ranks with such a sum
        ways[0, 0] = 1
        for rank in range(1, m + n + 1):
            ways[1:, rank:] += ways[:-1, :-rank].copy()
        depth = _quantile(ways[m, m * (m + 1) // 2 :], sample.tail)
    else:
        ties = np.concatenate([tie_sizes(x), tie_sizes(y)])
        variance = m * n / 12 * (m + n + 1 - (ties**3 - ties).sum() / ((m + n) * (m + n - 1)))
        depth = _normal_quantile(m * n, variance, sample.tail)
    r = rank_biserial(2 * float(found.statistic) / (m * n) - 1, math.sqrt((m + n + 1) / (3 * m * n)), sample.confidence)
    sums = _Sums(x, -y)
    low, high = sample.sided(*sums.ends(depth))
    return Inference(
        method="wilcoxon", variant="rank_sum", symbol="W", statistic=float(found.statistic),
        p_value=float(found.pvalue), estimate=sums.median(), conf_low=low, conf_high=high,
        effect_sizes={"rank_biserial": r.value}, effect_intervals={"rank_biserial": r},
    )  # fmt: skip


def _signed_rank(sample: Sample) -> Inference:
    values = sample.single[sample.single != sample.keys.mu]
    if not (n := len(values)):
        raise InputError("no row differs from the null hypothesis's value, so there is nothing to rank.")
    changes, centred, total = sample.single - sample.keys.mu, values - sample.keys.mu, n * (n + 1) // 2
    v = float(scipy.stats.rankdata(np.abs(centred))[centred > 0].sum())
    if _has_exact_signed_ranks(changes):
        ways = np.zeros(total + 1)  # to choose ranks with such a sum
        ways[0] = 1
        for rank in range(1, n + 1):
            ways[rank:] += ways[:-rank].copy()
        depth = _quantile(ways, sample.tail)
    else:
        ties = tie_sizes(values)
        depth = _normal_quantile(total, total * (2 * n + 1) / 12 - (ties**3 - ties).sum() / 48, sample.tail)
    r = rank_biserial(2 * v / total - 1, math.sqrt((2 * n + 1) / (3 * total)), sample.confidence)
    averages = _Sums(values / 2, values / 2, symmetric=True)
    low, high = sample.sided(*averages.ends(depth))
    return Inference(
        method="wilcoxon", variant="signed_rank", symbol="V", statistic=v, estimate=averages.median(),
        p_value=signed_rank_p(changes, sample.alternative), conf_low=low, conf_high=high,
        effect_sizes={"rank_biserial": r.value}, effect_intervals={"rank_biserial": r},
    )  # fmt: skip


def _has_exact_signed_ranks(changes: Floats) -> bool:
    return bool(len(changes) < EXACT_BELOW and changes.all() and tie_sizes(np.abs(changes)).max() == 1)


def signed_rank_p(changes: Floats, alternative: Literal["two-sided", "less", "greater"] = "two-sided") -> float:
    method: Literal["exact", "approx"] = "exact" if _has_exact_signed_ranks(changes) else "approx"
    return float(
        scipy.stats.wilcoxon(changes[changes != 0], correction=True, alternative=alternative, method=method).pvalue
    )


def _quantile(ways: Floats, tail: float) -> int:
    return int(np.searchsorted(ways.cumsum() / ways.sum(), tail - 1e-12))


def _normal_quantile(total: int, variance: float, tail: float) -> int:
    return math.ceil(total / 2 - 0.5 + float(scipy.stats.norm.ppf(tail)) * math.sqrt(variance))


class _Sums:
    """Order statistics of every a[i] + b[j], found without listing them. If `symmetric`, only i <= j counts."""

    def __init__(self, a: Floats, b: Floats, symmetric: bool = False) -> None:
        self.a, self.b, self.symmetric = np.sort(a)[::-1], np.sort(b), symmetric
        self.size = len(a) * (len(a) + 1) // 2 if symmetric else len(a) * len(b)

    def smallest(self, k: int) -> float:
        a, b = self.a, self.b
        slack = 1e-13 * (max(abs(a).max(), abs(b).max()) or 1)

        def excess(limit: float) -> float:
            count = np.searchsorted(b, limit - a, "right").sum()
            return float((count + np.searchsorted(b, limit / 2, "right")) // 2 if self.symmetric else count) - k

        high = scipy.optimize.brentq(excess, a[-1] + b[0] - slack, a[0] + b[-1] + slack, xtol=slack / 4, maxiter=1000)
        reached = np.searchsorted(b, high + slack - a, "right")
        found = float((a + b[reached - 1])[reached > 0].max())
        return found if abs(found) > slack else 0.0

    def median(self) -> float:
        return float(np.mean([self.smallest(k) for k in {(self.size + 1) // 2, self.size // 2 + 1}]))

    def ends(self, depth: int) -> tuple[float, float]:
        """With too few rows, no interval reaches the confidence level."""
        return (self.smallest(depth), self.smallest(self.size + 1 - depth)) if depth > 0 else (math.nan, math.nan)


def kruskal(sample: Sample) -> Inference:
    _refuse_constant(sample)
    groups = sample.values
    found = scipy.stats.kruskal(*groups)
    return Inference(
        method="kruskal", variant="kruskal", symbol="H", statistic=float(found.statistic), df=len(groups) - 1,
        p_value=float(found.pvalue), posthoc=_pairs(sample) if len(groups) <= MOST_PAIRED_GROUPS else (),
        effect_sizes={"epsilon_squared": float(found.statistic) / (sum(map(len, groups)) - 1)},
    )  # fmt: skip


def _pairs(sample: Sample) -> tuple[PairwiseComparison, ...]:
    """Rank sum tests with Holm's adjustment, as R's pairwise.wilcox.test."""
    pairs = list(combinations(map(np.sort, sample.values), 2))
    p_values = [float(scipy.stats.mannwhitneyu(x, y, method=_approach(x, y)).pvalue) for x, y in pairs]
    return holm_pairs(sample, (_Sums(y, -x).median() for x, y in pairs), p_values)


def holm_pairs(sample: Sample, estimates: Iterable[float], p_values: list[float]) -> tuple[PairwiseComparison, ...]:
    from statsmodels.stats.multitest import multipletests

    rows = zip(combinations(sample.groups, 2), estimates, multipletests(p_values, method="holm")[1], strict=True)
    return tuple(PairwiseComparison(*names, estimate, math.nan, math.nan, p) for names, estimate, p in rows)


def _refuse_constant(sample: Sample) -> None:
    if not np.ptp(np.concatenate(sample.values)):
        raise InputError("every row has the same value, so there is nothing to rank.")
