"""How far the groups differ in one column: the p-value and the standardized difference of a Table 1."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from math import nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.results.description import GroupComparison, LevelCount, NumberSummary

_LEAST_EXPECTED = 5


@np.errstate(invalid="ignore", divide="ignore")
def compare_numbers(
    groups: Sequence[NumberSummary], samples: Sequence[Floats], wanted: Collection[str], *, by_ranks: bool
) -> GroupComparison:
    """The standardized difference is |m1 - m2| / sqrt((s1² + s2²) / 2), averaged over all pairs of groups."""
    comparison = GroupComparison(groups[0].column)
    if "standardized" in wanted:
        gaps = [abs(a.mean - b.mean) / np.sqrt((a.sd**2 + b.sd**2) / 2) for a, b in combinations(groups, 2)]
        comparison = replace(comparison, standardized_difference=float(np.mean(gaps)) if gaps else nan)
    samples = [known for sample in samples if len(known := sample[~np.isnan(sample)])]
    if "p_values" not in wanted or len(samples) < 2 or np.ptp(np.concatenate(samples)) == 0:
        return comparison
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):  # a group of one row, or with no spread, gets no p-value
        if by_ranks:
            return replace(comparison, test="kruskal", p_value=float(stats.kruskal(*samples).pvalue))
        if len(samples) == 2:
            return replace(comparison, test="t", p_value=float(stats.ttest_ind(*samples, equal_var=False).pvalue))
        return replace(comparison, test="anova", p_value=float(stats.f_oneway(*samples).pvalue))


def compare_counts(column: str, counts: Sequence[LevelCount], wanted: Collection[str]) -> GroupComparison:
    cells = [count for count in counts if count.group is not None and count.level is not None]
    comparison = GroupComparison(column)
    if not cells:
        return comparison
    table = np.array([cell.n for cell in cells]).reshape(len({cell.group for cell in cells}), -1)
    table = table[table.sum(axis=1) > 0][:, table.sum(axis=0) > 0]
    if min(table.shape) < 2:
        return comparison
    if "standardized" in wanted:
        shares = table / table.sum(axis=1, keepdims=True)
        gaps = [_distance(a, b) for a, b in combinations(shares, 2)]
        comparison = replace(comparison, standardized_difference=float(np.mean(gaps)))
    if "p_values" not in wanted:
        return comparison
    from scipy import stats

    result = stats.chi2_contingency(table)
    few = bool((result.expected_freq < _LEAST_EXPECTED).any())
    if few and table.shape == (2, 2):
        return replace(comparison, test="fisher", p_value=float(stats.fisher_exact(table.astype(int)).pvalue))
    return replace(comparison, test="chi_squared", p_value=float(result.pvalue), approximate=few)


def _distance(a: Floats, b: Floats) -> float:
    """Mahalanobis's, between two groups' shares (levels,), under their mean covariance (Yang and Dalton, 2012)."""
    if not (a * b).any():
        return np.inf  # the groups share no level
    covariance = (np.diag(a) - np.outer(a, a) + np.diag(b) - np.outer(b, b)) / 2
    return float(np.sqrt((a - b) @ np.linalg.pinv(covariance, rtol=1e-10, hermitian=True) @ (a - b)))
