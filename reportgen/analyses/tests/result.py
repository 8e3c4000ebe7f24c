"""What a hypothesis test finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan

from reportgen.analyses.tests.sample import Sample
from reportgen.results.analysis import Analysis
from reportgen.results.common import DRAWN, Estimate, Finding


@dataclass(frozen=True)
class PairwiseComparison:
    first: str
    second: str
    estimate: float  # second minus first
    conf_low: float
    conf_high: float
    p_value: float


@dataclass(frozen=True, kw_only=True)
class RepeatedEffect:
    """A term of a repeated-measures ANOVA. Where sphericity must hold, ε and Mauchly's test are NaN."""

    term: str
    factors: tuple[int, ...] = field(metadata=DRAWN)  # their places in the formula
    sum_sq: float
    error_sum_sq: float
    statistic: float
    df: float
    df2: float
    p_value: float
    partial_eta_squared: float
    epsilon: float
    uncorrected_df: float
    uncorrected_df2: float
    uncorrected_p_value: float
    mauchly_w: float = nan
    mauchly_p_value: float = nan


@dataclass(frozen=True, kw_only=True)
class Inference:
    """A field that the method does not have is NaN."""

    method: str
    variant: str  # the method's form, such as "welch" or "paired". It names the passages of the prose
    symbol: str = field(default="", metadata=DRAWN)
    statistic: float = nan
    df: float = nan
    df2: float = nan
    p_value: float
    estimate: float = nan  # with R's sign: a difference is the first minus the second
    conf_low: float = nan
    conf_high: float = nan
    effect_sizes: Mapping[str, float] = field(default_factory=dict)
    effect_intervals: Mapping[str, Estimate] = field(default_factory=dict)
    posthoc: tuple[PairwiseComparison, ...] = ()
    effects: tuple[RepeatedEffect, ...] = ()  # of repeated measures. The fields above are those of the last


@dataclass(frozen=True)
class GroupStatistics:
    group: str
    n: int
    mean: float
    sd: float
    median: float
    q1: float
    q3: float


@dataclass(frozen=True)
class CellCount:
    level: str
    group: str | None
    n: float
    expected: float


@dataclass(frozen=True, kw_only=True)
class Tested(Analysis):
    test: Inference
    groups: tuple[GroupStatistics, ...]
    counts: tuple[CellCount, ...]
    sample: Sample = field(metadata=DRAWN)
    checks: tuple[Finding, ...] = field(metadata=DRAWN)  # those that passed too
