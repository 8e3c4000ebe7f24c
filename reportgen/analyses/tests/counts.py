"""Tests on a table of counts."""

from __future__ import annotations

import math

import numpy as np
import scipy

from reportgen.analyses.tests import effect_sizes
from reportgen.analyses.tests.exact_table import exact_p_value, odds_ratio
from reportgen.analyses.tests.result import Inference
from reportgen.analyses.tests.sample import Sample
from reportgen.errors import InputError
from reportgen.results.common import Estimate
from reportgen.tails import chi_squared_tail, t_tail, wilson


def _size(sample: Sample) -> tuple[str, Estimate, int]:
    """The effect size, which has no continuity correction, with its name and the degrees of freedom."""
    counts, expected = sample.counts, sample.expected
    plain, (rows, columns) = float(((counts - expected) ** 2 / expected).sum()), counts.shape
    if sample.shape == "shares":
        return "cohens_w", effect_sizes.cramers_v(plain, rows - 1, counts.sum(), sample.confidence), rows - 1
    df = (rows - 1) * (columns - 1)
    v = effect_sizes.cramers_v(plain, df, counts.sum() * (min(rows, columns) - 1), sample.confidence)
    return "cramers_v", Estimate(v.value, v.low, min(v.high, 1)), df


def chi_squared(sample: Sample) -> Inference:
    name, size, df = _size(sample)
    variant, gaps = "goodness" if sample.shape == "shares" else "independence", np.abs(sample.counts - sample.expected)
    if variant == "independence" and df == 1 and sample.keys.correct:
        variant, gaps = "yates", np.maximum(gaps - 0.5, 0)
    statistic = float((gaps**2 / sample.expected).sum())
    return Inference(
        method="chi_squared", variant=variant, symbol="χ²", statistic=statistic, df=df,
        p_value=chi_squared_tail(statistic, df), effect_sizes={name: size.value}, effect_intervals={name: size},
    )  # fmt: skip


def fisher(sample: Sample) -> Inference:
    name, size, df = _size(sample)
    counts = sample.counts.astype(np.int64)
    estimate = low = high = math.nan
    if df == 1:
        p_value = float(scipy.stats.fisher_exact(counts, alternative=sample.alternative).pvalue)
        estimate, low, high = odds_ratio(counts, sample.tail)
        low, high = sample.sided(low, high, 0)
    elif sample.alternative != "two-sided":
        raise InputError("needs a table of two rows and two columns. Remove it.", ("test", "alternative"))
    else:
        p_value = exact_p_value(counts)
    return Inference(
        method="fisher", variant="odds_ratio" if df == 1 else "fisher", p_value=p_value, estimate=estimate,
        conf_low=low, conf_high=high, effect_sizes={name: size.value}, effect_intervals={name: size},
    )  # fmt: skip


def mcnemar(sample: Sample) -> Inference:
    """Bowker's test on a larger table. Two levels between which no row moves add no degree of freedom."""
    cells = np.triu_indices(len(sample.levels), 1)
    moved, net = (sample.counts + sample.counts.T)[cells], np.abs(sample.counts - sample.counts.T)[cells]
    if not (df := int(np.count_nonzero(moved))):
        raise InputError("the two columns agree in every row, so there is no change to test.")
    estimate = low = high = math.nan
    if len(sample.levels) == 2:
        net = np.maximum(net - 1, 0) if sample.keys.correct else net
        # The share of a level on the left less that on the right, with Agresti and Min's (2005) interval.
        i, n = sample.success, sample.counts.sum()
        change = sample.counts[i, 1 - i] - sample.counts[1 - i, i]
        margin = sample.critical(math.inf) * math.sqrt(moved[0] + 1 - change**2 / (n + 2))
        estimate, low, high = change / n, max(-1, (change - margin) / (n + 2)), min(1, (change + margin) / (n + 2))
    statistic = float((net[moved > 0] ** 2 / moved[moved > 0]).sum())
    return Inference(
        method="mcnemar", variant="mcnemar" if len(sample.levels) == 2 else "bowker", symbol="χ²", statistic=statistic,
        df=df, p_value=chi_squared_tail(statistic, df), estimate=estimate, conf_low=low, conf_high=high,
    )  # fmt: skip


def proportion(sample: Sample) -> Inference:
    """Wilson's interval for one share and Wald's for a difference, corrected for continuity as in R's prop.test."""
    _require_two_levels(sample)
    x, n, expected = sample.counts[sample.success], sample.counts.sum(axis=0), sample.expected
    excess = x[0] - expected[sample.success, 0]
    correction = min(0.5, abs(excess)) if sample.keys.correct else 0
    statistic = float((abs(excess) - correction) ** 2 * (1 / expected).sum())
    z, shares = sample.critical(math.inf), x / n
    if sample.shape == "shares":
        estimate = shares[0]
        fewer, more = x[0] - correction, x[0] + correction
        lows, highs = wilson(np.array([fewer, more]), n, 1 - 2 * sample.tail)
        low, high = sample.sided(lows[0] if fewer > 0 else 0, highs[1] if more < n[0] else 1, 0, 1)
    else:
        estimate = shares[0] - shares[1]
        margin = z * math.sqrt((shares * (1 - shares) / n).sum()) + correction * (1 / n).sum()
        low, high = sample.sided(max(estimate - margin, -1), min(estimate + margin, 1), -1, 1)
    signed = math.copysign(math.sqrt(statistic), excess)
    return Inference(
        method="proportion", variant="proportion" if sample.shape == "shares" else "proportions", symbol="χ²",
        statistic=statistic, df=1, p_value=t_tail(signed, math.inf, sample.alternative), estimate=estimate,
        conf_low=low, conf_high=high,
    )  # fmt: skip


def binomial(sample: Sample) -> Inference:
    _require_two_levels(sample)
    x, n = int(sample.counts[sample.success, 0]), int(sample.counts.sum())
    found = scipy.stats.binomtest(x, n, sample.expected[sample.success, 0] / n, sample.alternative)
    interval = found.proportion_ci(sample.confidence)
    return Inference(
        method="binomial", variant="binomial", statistic=x, p_value=float(found.pvalue), estimate=x / n,
        conf_low=interval.low, conf_high=interval.high,
    )  # fmt: skip


def _require_two_levels(sample: Sample) -> None:
    if (most := max(sample.counts.shape)) > 2:
        problem = f"this test needs columns of two levels, and one has {most}."
        raise InputError(f'{problem} Use chi_squared, or single a level out, as in I(x == "a").')
