"""Several measurements of each subject: repeated-measures analysis of variance, and Friedman's test."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import combinations

import numpy as np
import scipy
from scipy import linalg

from reportgen.analyses.tests.means import MOST_PAIRED_GROUPS, constant
from reportgen.analyses.tests.ranks import holm_pairs, signed_rank_p
from reportgen.analyses.tests.result import Inference, PairwiseComparison, RepeatedEffect
from reportgen.analyses.tests.sample import Sample
from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.formula import deparse
from reportgen.tails import f_tail

_OfChanges = Callable[[Floats], float]


def anova(sample: Sample) -> Inference:
    """F of each term against its interaction with subjects, on Greenhouse and Geisser's df."""
    effects = sorted(_effects(sample), key=lambda effect: (len(effect.factors), effect.factors))
    last, one_way = effects[-1], sample.shape == "repeated"
    return Inference(
        method="repeated_anova", variant=sample.shape, symbol="F", statistic=last.statistic, df=last.df, df2=last.df2,
        p_value=last.p_value, effect_sizes={"partial_eta_squared": last.partial_eta_squared},
        posthoc=_pairs(sample, np.mean, _paired_t_p) if one_way else (), effects=tuple(effects),
    )  # fmt: skip


def _effects(sample: Sample) -> Iterator[RepeatedEffect]:
    """Each set of within factors has orthonormal contrasts, (df, subjects), which are its own stratum of errors.

    Their mean tests that set, and the differences between their groups' means test its interaction with the groups.
    """
    subjects = sample.subjects
    assert subjects
    sizes = {factor: len(subjects.levels[factor]) for factor in subjects.within}
    n, groups = len(subjects.groups), int(subjects.groups.max()) + 1
    fewest = 0 if subjects.between else 1  # the empty set is the stratum between subjects
    for within in (some for count in range(fewest, len(sizes) + 1) for some in combinations(sizes, count)):
        parts = [linalg.helmert(k) if factor in within else np.full((1, k), k**-0.5) for factor, k in sizes.items()]
        contrasts = reduce(np.kron, parts) @ subjects.wide
        fitted, mean = subjects.group_means(contrasts), contrasts.mean(axis=1, keepdims=True)
        errors, width = contrasts - fitted, len(contrasts)
        if constant(errors, np.abs(subjects.wide).max()):
            alike = "changes by the same amounts" if within else "in a group has the same mean"
            raise InputError(f"every subject {alike}, so there is no spread to judge by.")
        variances = np.linalg.eigvalsh(errors @ errors.T).astype(float)
        error, df2 = float(variances.sum()), width * (n - groups)
        epsilon = error**2 / float(width * (variances**2).sum())
        mauchly = _mauchly(variances, n - groups) if width > 1 else {}
        tested = {within: (n * float((mean**2).sum()), width)} if within else {}
        if subjects.between:
            tested[tuple(sorted(within + subjects.between))] = float(((fitted - mean) ** 2).sum()), width * (groups - 1)
        for factors, (sum_sq, df) in tested.items():
            f = sum_sq / df / (error / df2)
            yield RepeatedEffect(
                term=":".join(deparse(sample.nodes[1 + factor]) for factor in factors), factors=factors, sum_sq=sum_sq,
                error_sum_sq=error, statistic=f, df=epsilon * df, df2=epsilon * df2,
                p_value=f_tail(f, epsilon * df, epsilon * df2), epsilon=epsilon if width > 1 else math.nan,
                partial_eta_squared=sum_sq / (sum_sq + error), uncorrected_df=df, uncorrected_df2=df2,
                uncorrected_p_value=f_tail(f, df, df2), **mauchly,
            )  # fmt: skip


def _mauchly(variances: Floats, df: int) -> dict[str, float]:
    """W and its p-value from the covariance's eigenvalues, by Box's series to its second term."""
    if variances.min() < 1e-12 * variances.max():
        return {}
    p, log_w = len(variances), float(np.log(variances / variances.mean()).sum())
    scale = df - (2 * p**2 + p + 2) / (6 * p)
    weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p**2 + 3 * p + 2) / (288 * (p * scale) ** 2)
    first, second = scipy.stats.chi2.sf(-scale * log_w, p * (p + 1) / 2 + np.array([-1, 3]))
    return {"mauchly_w": math.exp(log_w), "mauchly_p_value": min(1.0, float(first + weight * (second - first)))}


def friedman(sample: Sample) -> Inference:
    if not np.ptp(sample.values, axis=0).any():
        raise InputError("no subject's measurements differ, so there is nothing to rank.")
    found, df = scipy.stats.friedmanchisquare(*sample.values), len(sample.values) - 1
    return Inference(
        method="friedman", variant="friedman", symbol="χ²", statistic=float(found.statistic), df=df,
        p_value=float(found.pvalue), effect_sizes={"kendalls_w": float(found.statistic) / (df * len(sample.values[0]))},
        posthoc=_pairs(sample, np.median, signed_rank_p),
    )  # fmt: skip


def _paired_t_p(changes: Floats) -> float:
    return 0.0 if constant(changes) else float(scipy.stats.ttest_1samp(changes, 0).pvalue)


def _pairs(sample: Sample, centre: _OfChanges, p_value: _OfChanges) -> tuple[PairwiseComparison, ...]:
    if len(sample.values) > MOST_PAIRED_GROUPS:
        return ()
    changes = [second - first for first, second in combinations(sample.values, 2)]
    return holm_pairs(sample, map(centre, changes), [p_value(one) if one.any() else 1.0 for one in changes])
