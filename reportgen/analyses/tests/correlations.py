"""Pearson's, Spearman's and Kendall's correlations, tested as R's cor.test does."""

from __future__ import annotations

import math
from itertools import permutations

import numpy as np
import scipy

from reportgen.analyses.tests.means import constant
from reportgen.analyses.tests.ranks import EXACT_BELOW, tie_sizes
from reportgen.analyses.tests.result import Inference
from reportgen.analyses.tests.sample import Sample
from reportgen.errors import InputError
from reportgen.formula import deparse
from reportgen.tails import t_tail

_ENUMERATED_BELOW, _SERIES_BELOW = 10, 1290


def pearson(sample: Sample) -> Inference:
    n = _rows(sample)
    r = float(np.corrcoef([(values - values.mean()) / np.ptp(values) for values in sample.values])[0, 1])
    t = r * math.sqrt((n - 2) / (1 - r * r)) if abs(r) < 1 - 1e-15 else math.copysign(math.inf, r)
    low, high = _interval(sample, r, 1, n - 3)
    return Inference(
        method="pearson", variant="pearson", symbol="t", statistic=t, df=n - 2, estimate=r,
        p_value=t_tail(t, n - 2, sample.alternative), conf_low=low, conf_high=high,
    )  # fmt: skip


def spearman(sample: Sample) -> Inference:
    n = _rows(sample)
    found = scipy.stats.spearmanr(sample.values[0], sample.values[1], alternative=sample.alternative)
    rho, p_value = float(found.statistic), float(found.pvalue)
    greatest = (n**3 - n) / 3
    s = greatest * (1 - rho) / 2
    if n < _SERIES_BELOW and not _tied(sample):
        s = round(s)
        p_value = _sided(sample, *_tails(s, greatest, n))
    low, high = _interval(sample, rho, 1 + rho**2 / 2, n - 3)
    return Inference(
        method="spearman", variant="spearman", symbol="S", statistic=s, p_value=p_value, estimate=rho, conf_low=low,
        conf_high=high,
    )  # fmt: skip


def _tails(s: float, greatest: float, n: int) -> tuple[float, float]:
    """The chances that the sum of squared differences in rank is at least `s`, and at most `s`."""
    if n >= _ENUMERATED_BELOW:
        return _at_least(s, n), _at_least(greatest - s, n)
    sums = ((np.array(list(permutations(range(n)))) - np.arange(n)) ** 2).sum(axis=1)
    return float((sums >= s).mean()), float((sums <= s).mean())


def _at_least(s: float, n: int) -> float:
    """By the series of Best and Roberts (1975), Applied Statistics 24."""
    x = (6 * (s - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    series = [
        0.2274 + 0.2531 / n + 0.1745 / n**2,
        -0.0758 + 0.1033 / n + 0.3932 / n**2,
        -0.0879 / n - 0.0151 / n**2,
        0.0072 / n - 0.0831 / n**2,
        0.0131 / n**2,
        -0.00046 / n**2,
    ]
    correction = x / n * np.polynomial.polynomial.polyval(x * x, series) * math.exp(-x * x / 2)
    return float(np.clip(scipy.stats.norm.sf(x) + correction, 0, 1))


def kendall(sample: Sample) -> Inference:
    n = _rows(sample)
    exact, pairs = n < EXACT_BELOW and not _tied(sample), n * (n - 1) / 2
    x, y = sample.values
    found = scipy.stats.kendalltau(x, y, method="exact" if exact else "asymptotic", alternative=sample.alternative)
    tau = float(found.statistic)
    t, u = tie_sizes(x), tie_sizes(y)
    tied_x, tied_y = (t * (t - 1)).sum() / 2, (u * (u - 1)).sum() / 2
    variance = (2 * pairs * (2 * n + 5) - (t * (t - 1) * (2 * t + 5)).sum() - (u * (u - 1) * (2 * u + 5)).sum()) / 18
    variance += tied_x * tied_y / pairs
    variance += (t * (t - 1) * (t - 2)).sum() * (u * (u - 1) * (u - 2)).sum() / (18 * pairs * (n - 2))
    z = tau * math.sqrt((pairs - tied_x) * (pairs - tied_y) / variance)
    low, high = _interval(sample, tau, 0.437, n - 4)
    return Inference(
        method="kendall", variant="kendall", symbol="T" if exact else "z", p_value=float(found.pvalue),
        statistic=round((tau + 1) * pairs / 2) if exact else z, estimate=tau, conf_low=low, conf_high=high,
    )  # fmt: skip


def _interval(sample: Sample, r: float, variance: float, df: int) -> tuple[float, float]:
    """Fisher's z has `variance / df`. The rank correlations' variances are from Bonett and Wright (2000)."""
    if df < 1 or abs(r) > 1 - 1e-15:
        return math.nan, math.nan
    margin = sample.critical(math.inf) * math.sqrt(variance / df)
    return sample.sided(math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin), -1, 1)


def _sided(sample: Sample, less: float, greater: float) -> float:
    return {"less": less, "greater": greater, "two-sided": min(1, 2 * less, 2 * greater)}[sample.alternative]


def _tied(sample: Sample) -> bool:
    return any(tie_sizes(values).max() > 1 for values in sample.values)


def _rows(sample: Sample) -> int:
    if len(sample.values[0]) < 3:
        raise InputError("a correlation cannot be tested on fewer than three complete rows.")
    for node, values in zip(sample.nodes, sample.values, strict=True):
        if constant(values):
            raise InputError(f"{deparse(node)} is the same in every row, so it has no correlation.")
    return len(sample.values[0])
