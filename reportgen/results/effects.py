"""What a fitted model's terms mean. Every claim compares two predicted rows, so it is true of the predictions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Literal

from reportgen.arrays import Bools, Floats, Ints
from reportgen.results.common import DRAWN, Estimate

# How two predictions compare. The first three hold wherever the other predictors are; the last only at typical values.
Scale = Literal["difference", "ratio", "odds", "prediction"]
Direction = Literal["higher", "lower", "unclear", "inestimable"]
Form = Literal["slope", "log_slope", "groups", "many_groups", "curve", "unworded"]


@dataclass(frozen=True)
class Setting:
    """A predictor at one value. It may stand for others that the model treats alike, as a bin of `cut()` does."""

    column: str
    value: float | str  # a number, a date in days since 1970, or a level
    names: tuple[str, ...] = ()  # the levels that it stands for
    span: tuple[float, float] | None = None  # the numbers that it stands for


@dataclass(frozen=True)
class Change:
    """The prediction at `end` against that at `start`, with the predictors that interact as in `where`."""

    start: Setting
    end: Setting
    where: tuple[Setting, ...]
    size: Estimate  # a ratio on the scales "ratio" and "odds", else a difference
    direction: Direction
    before: float  # the two predictions, with all else at typical values
    after: float
    linear: Estimate  # the difference on the scale of the coefficients
    coefficient: str | None = None  # set where the change is a multiple of just this one


@dataclass(frozen=True)
class Stretch:
    trend: Literal["rises", "falls", "flat", "unclear"]
    change: Change
    share: float = nan  # of the rows, that lie in it


@dataclass(frozen=True)
class Course:
    """The rises and falls of a curve that the data bear out, in order. They need not reach the ends of its range."""

    where: tuple[Setting, ...]
    stretches: tuple[Stretch, ...]
    bend: Literal["eases", "steepens"] | None = None  # of the main stretch
    points: tuple[tuple[Setting, float], ...] = ()  # predictions at a few round values and at the turns
    span: tuple[float, float] = (nan, nan)  # the part of the predictor's range that is described
    main: int = 0  # which stretch is the largest move


@dataclass(frozen=True)
class TermTest:
    df: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Trace:
    """Predictions along one predictor with their confidence limits, and the rows to draw behind them."""

    where: tuple[Setting, ...]
    x: Floats
    fit: Floats
    low: Floats
    high: Floats
    rows_x: Floats
    rows_y: Floats
    held_out: Bools | None = None  # for each of those rows
    row_numbers: Ints | None = None
    prediction_limits: tuple[Floats, Floats] | None = None
    pooled: bool = False  # each point is the mean outcome of several cases
    classes: tuple[Trace, ...] = ()  # the probability of each, to be drawn in its place


@dataclass(frozen=True)
class View:
    traces: tuple[Trace, ...]
    groups: tuple[Setting, ...] = ()  # what the positions 0, 1, 2... stand for; none on a numeric axis
    groups_left_out: int = 0
    traces_left_out: int = 0
    rows: int = 0  # how many rows the drawn ones were taken from
    logged: bool = False  # the model sees only the predictor's log
    trimmed: bool = False  # a few far values of the predictor are left out
    where: tuple[Setting, ...] = ()  # what all the traces share


@dataclass(frozen=True)
class Effect:
    """All that the model says about one predictor, across the terms that it enters."""

    column: str
    form: Form
    terms: tuple[str, ...]
    test: TermTest  # of all those terms together
    step: float = nan  # added for a slope, a multiplier for a log slope
    changes: tuple[Change, ...] = ()  # none for many groups
    courses: tuple[Course, ...] = ()
    groups: int = 0
    treatment: bool = False  # of an experiment; its groups are compared with the control, if one is named so
    partners: tuple[str, ...] = ()  # the predictors that it interacts with
    interaction: TermTest | None = None
    disjoint: bool = False  # its two groups share no range of the number that it interacts with
    carries: tuple[str, ...] = ()  # derived predictors that move with it
    made_from: tuple[str, ...] = ()  # for derived groups, the predictors that define them
    edf: float = nan  # a smooth's effective degrees of freedom
    unadjusted: float = nan  # the same change with no other predictor allowed for
    reversed: bool = False  # that change is clear, and has the other sign: Simpson's paradox
    flips: bool = False  # it has the other sign, and lies far from the adjusted one, but is not clear
    trend: Change | None = None  # the last of several graded groups against the first, where they rise or fall
    means: tuple[tuple[Setting, float], ...] = ()  # each sizeable group's prediction at typical values
    above: tuple[Setting, ...] = ()  # the groups that each lie clearly above all the others, if any do
    among_others: TermTest | None = None  # that the groups other than the reference are all alike
    extremes_differ: bool = False  # whether the highest group clearly lies above the lowest
    widest: Change | None = None  # the highest of those groups against the lowest, or a wide stretch of a slope
    exclusive: tuple[str, ...] = ()  # for a 0/1 column, the others that are never 1 along with it
    average: Effect | None = None  # over the values that its partners take in the data
    view: View | None = field(default=None, metadata=DRAWN)


@dataclass(frozen=True)
class Factor:
    """One of the things multiplied in a coefficient's column, such as level "b" of `factor(x)`."""

    expression: str
    level: str | None = None
    index: int | None = None  # which column of a basis, from 1
    suffix: str = ""  # any other ending of R's name for the column, such as ".L" for an ordered factor's trend


@dataclass(frozen=True)
class Layout:
    """What a coefficient multiplies; the intercept has no factors."""

    term: str
    factors: tuple[Factor, ...]


@dataclass(frozen=True)
class Powers:
    """An orthogonal polynomial written out in plain powers, the constant first."""

    column: str
    coefficients: tuple[float, ...]
    digits: int


@dataclass(frozen=True)
class Intercept:
    at: tuple[Setting, ...]
    prediction: Estimate


@dataclass(frozen=True, eq=False)
class AddedVariable:
    coefficient: str
    slope: float
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Entangled:
    """Two correlated predictors, of which neither is clear beside the other, though the pair is."""

    columns: tuple[str, ...]
    test: TermTest


@dataclass(frozen=True)
class Interpretation:
    scale: Scale
    outcome: str  # the left side of the formula
    centre: Literal["mean", "median"]  # what a prediction estimates
    predictors: tuple[str, ...]  # those that can vary on their own, the strongest first
    effects: tuple[Effect, ...]  # for the leading predictors and the focus, in that order of strength
    typical: Mapping[str, float | str]
    over_data: bool  # nothing else varies, so the one effect is drawn over the rows themselves
    training_only: bool  # some rows were held out of this fit
    averaged: tuple[str, ...] = ()  # balanced factors, which predictions average over in place of a typical level
    typical_is_row: bool = False  # the medians were not estimable, so the nearest row stands in
    fractional: bool = False  # a binomial model of a score between 0 and 1, which counts no events
    exposure: str | None = None  # predictions are rates per unit of this column
    offsets: tuple[str, ...] = ()
    focus: str | None = None
    entangled: Entangled | None = None
    total_weight: float = nan  # of the fitted rows, which is their number of cases where weights or trials count cases
    intercept: Intercept | None = None  # only where that point lies among the data
    powers: Powers | None = None
    digits: int = 4  # what the equation needs to reproduce the fit
    layout: tuple[Layout, ...] = field(default=(), metadata=DRAWN)  # for each coefficient
    smooths: tuple[Layout, ...] = field(default=(), metadata=DRAWN)  # for each smooth, which has no coefficients
    references: Mapping[str, str] = field(default_factory=dict)  # each factor's reference level, by its expression
    added_variables: tuple[AddedVariable, ...] = field(default=(), metadata=DRAWN)
    other_outcomes: Mapping[str, Interpretation] = field(default_factory=dict)  # where each has its own coefficients

    def effect(self, column: str | None) -> Effect | None:
        return next((effect for effect in self.effects if column in (effect.column, *effect.carries)), None)
