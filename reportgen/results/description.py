"""The results of `describe`. A group of None is all the rows, and a count is a sum of weights where there are any."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan

from reportgen.results.analysis import Analysis


@dataclass(frozen=True)
class NumberSummary:
    column: str
    group: str | None
    n: float
    missing: float
    mean: float = nan
    sd: float = nan
    minimum: float = nan
    q1: float = nan
    median: float = nan
    q3: float = nan
    maximum: float = nan


@dataclass(frozen=True)
class LevelCount:
    column: str
    level: str | None  # None for the rows that lack a value
    group: str | None
    n: float
    share: float  # of the group's rows that have a value


@dataclass(frozen=True)
class GroupComparison:
    column: str
    test: str | None = None  # "t", "anova", "kruskal", "chi_squared" or "fisher"
    p_value: float = nan
    approximate: bool = False  # some expected counts are under five
    standardized_difference: float = nan


@dataclass(frozen=True)
class Correlation:
    first: str
    second: str
    n: int  # the rows that have both
    estimate: float


@dataclass(frozen=True)
class ColumnEstimate:
    column: str
    group: str | None
    statistic: str  # as in the spec
    estimate: float
    std_error: float = nan  # by the bootstrap
    conf_low: float = nan
    conf_high: float = nan


@dataclass(frozen=True)
class ListedRow:
    row: int  # among the rows read
    cells: Mapping[str, str | None]  # as R spells them


@dataclass(frozen=True)
class Descriptions:
    columns: tuple[str, ...]
    by: str | None
    weights: str | None
    n: float
    groups: Mapping[str, float]
    numbers: tuple[NumberSummary, ...]
    counts: tuple[LevelCount, ...]
    comparisons: tuple[GroupComparison, ...]
    correlations: tuple[Correlation, ...]
    group_correlations: Mapping[str, tuple[Correlation, ...]] = field(default_factory=dict)
    estimates: tuple[ColumnEstimate, ...] = ()
    rows: tuple[ListedRow, ...] = ()
    last_rows: tuple[ListedRow, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Description(Analysis):
    describe: Descriptions
