"""The answers to questions that are put to a fitted model: hypotheses, means and marginal effects."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import nan
from typing import Literal

from reportgen.results.common import DRAWN, Estimate


@dataclass(frozen=True)
class Hypothesis:
    equations: tuple[str, ...]  # as typed, with "= 0" after a lone side
    statistic: float  # F, or a chi-squared where `df_residual` is infinite
    df: int
    df_residual: float
    p_value: float
    weights: tuple[tuple[float, ...], ...] = field(metadata=DRAWN)  # it says that weights @ coefficients = values
    values: tuple[float, ...] = field(metadata=DRAWN)
    estimate: float = nan  # of a lone equation: its left side minus its right
    std_error: float = nan
    conf_low: float = nan
    conf_high: float = nan


@dataclass(frozen=True)
class Mean:
    """On the scale of the coefficients, as emmeans gives it."""

    level: str  # a cell's levels are joined by colons
    by: str | None
    estimate: float
    std_error: float
    conf_low: float
    conf_high: float
    response: Estimate  # transformed back
    cell: tuple[str, ...] = field(metadata=DRAWN)  # a level of each of `factors`, then of `by`


@dataclass(frozen=True)
class MeansPair:
    """The second mean minus the first. The interval and the p-value are Tukey's."""

    first: str
    second: str
    by: str | None
    estimate: float
    std_error: float
    statistic: float
    p_value: float
    conf_low: float
    conf_high: float
    response: Estimate  # a ratio or an odds ratio where `Means.scale` says so, else a difference
    cells: tuple[tuple[str, ...], tuple[str, ...]] = field(metadata=DRAWN)
    df: float = nan


@dataclass(frozen=True)
class Means:
    factors: tuple[str, ...]
    by: tuple[str, ...]  # pairs are compared within each of their levels
    levels: tuple[Mean, ...]
    pairs: tuple[MeansPair, ...]  # none where there would be too many
    scale: Literal["difference", "ratio", "odds", "prediction"]  # with the last, pairs stay on the model's scale
    averaged: tuple[str, ...]  # over their levels, with equal weights
    held: dict[str, float]  # at their means
    offset: bool  # whether there is one, which is held at its mean too


@dataclass(frozen=True)
class MarginalEffect:
    term: str  # the column, followed by the level if there is one
    column: str
    level: str | None  # compared with `reference`; None for a slope
    reference: str | None
    estimate: float
    std_error: float
    statistic: float
    p_value: float
    conf_low: float
    conf_high: float
    rows: tuple[int, int] | None = field(metadata=DRAWN)  # fitted rows, from 1, that hold the reference and the level
    carries: tuple[str, ...] = ()  # derived predictors that move with it


@dataclass(frozen=True)
class EffectSize:
    term: str
    partial_eta_squared: float  # from Type II sums of squares
    partial_eta_squared_type3: float


@dataclass(frozen=True)
class Knots:
    term: str
    interior: tuple[float, ...]
    boundary: tuple[float, float]
