"""Three or more measurements of each subject: repeated-measures analysis of variance, and Friedman's test."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy import linalg, stats

from reportgen.analyses.tests.means import MOST_PAIRED_GROUPS, constant
from reportgen.analyses.tests.ranks import holm_pairs, signed_rank_p
from reportgen.analyses.tests.result import Inference, PairwiseComparison
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.errors import InputError

_OfChanges = Callable[[Floats], float]


def anova(sample: Sample) -> Inference:
    """F of the measurements against their interaction with subjects, on Greenhouse and Geisser's df."""
    if constant(sample.within_residuals, np.abs(sample.values).max()):
        raise InputError("every subject changes by the same amounts, so there is no spread to judge by.")
    contrasts = linalg.helmert(len(sample.values)) @ np.array(sample.values)  # (measurements - 1, subjects)
    (df, n), variances = contrasts.shape, np.linalg.eigvalsh(np.cov(contrasts)).astype(float)
    f, df2 = float(n * (contrasts.mean(axis=1) ** 2).sum() / variances.sum()), df * (n - 1)
    epsilon = float(variances.sum() ** 2 / (df * (variances**2).sum()))
    uncorrected = {"uncorrected_df": df, "uncorrected_df2": df2, "uncorrected_p_value": float(stats.f.sf(f, df, df2))}
    return Inference(
        method="repeated_anova", variant="repeated", symbol="F", statistic=f, df=epsilon * df, df2=epsilon * df2,
        p_value=float(stats.f.sf(f, epsilon * df, epsilon * df2)),
        sphericity={"epsilon": epsilon, **uncorrected, **_mauchly(variances, n - 1)},
        effect_sizes={"partial_eta_squared": f * df / (f * df + df2)}, posthoc=_pairs(sample, np.mean, _paired_t_p),
    )  # fmt: skip


def _mauchly(variances: Floats, df: int) -> dict[str, float]:
    """W and its p-value from the covariance's eigenvalues, by Box's series to its second term."""
    if variances.min() < 1e-12 * variances.max():
        return {}
    p, log_w = len(variances), float(np.log(variances / variances.mean()).sum())
    scale = df - (2 * p**2 + p + 2) / (6 * p)
    weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p**2 + 3 * p + 2) / (288 * (p * scale) ** 2)
    first, second = stats.chi2.sf(-scale * log_w, p * (p + 1) / 2 + np.array([-1, 3]))
    return {"mauchly_w": math.exp(log_w), "mauchly_p_value": min(1.0, float(first + weight * (second - first)))}


def friedman(sample: Sample) -> Inference:
    if not np.ptp(sample.values, axis=0).any():
        raise InputError("no subject's measurements differ, so there is nothing to rank.")
    found, df = stats.friedmanchisquare(*sample.values), len(sample.values) - 1
    return Inference(
        method="friedman", variant="friedman", symbol="χ²", statistic=float(found.statistic), df=df,
        p_value=float(found.pvalue), effect_sizes={"kendalls_w": float(found.statistic) / (df * len(sample.values[0]))},
        posthoc=_pairs(sample, np.median, signed_rank_p),
    )  # fmt: skip


def _paired_t_p(changes: Floats) -> float:
    return 0.0 if constant(changes) else float(stats.ttest_1samp(changes, 0).pvalue)


def _pairs(sample: Sample, centre: _OfChanges, p_value: _OfChanges) -> tuple[PairwiseComparison, ...]:
    if len(sample.values) > MOST_PAIRED_GROUPS:
        return ()
    changes = [second - first for first, second in combinations(sample.values, 2)]
    return holm_pairs(sample, map(centre, changes), [p_value(one) if one.any() else 1.0 for one in changes])
