"""What differs between two runs of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, Literal, TypeVar

from reportgen.results.common import Estimate

T = TypeVar("T")

Obstacle = Literal["model", "reference", "basis", "test"]


@dataclass(frozen=True)
class Pair(Generic[T]):
    before: T
    after: T

    @property
    def changed(self) -> bool:
        return self.before != self.after


@dataclass(frozen=True)
class ScoreChange:
    metric: str
    set: str
    values: Pair[float]


@dataclass(frozen=True)
class Shift:
    """A coefficient that moved beyond its uncertainty."""

    term: str
    label: str | None  # the reader's name for a plain term that has one
    estimates: Pair[float]
    margin: float  # the largest move that the two runs' intervals allow for
    model: str | None = None  # whose it is, where models stand side by side


@dataclass(frozen=True)
class SharedTerm:
    """A coefficient that is in the same units in both runs, though the models' other terms may differ."""

    term: str
    label: str
    model: str
    ratio: str | None  # "odds", "rate", "risk" or "hazard" where the estimates are such ratios
    estimates: Pair[Estimate]
    move: float  # the coefficient's change, over the half-width of its narrower interval


@dataclass(frozen=True)
class HypothesisChange:
    """A hypothesis test that asks the same in both runs."""

    estimates: Pair[float] | None
    p_values: Pair[float] | None
    moved: bool  # the estimate, beyond its uncertainty
    significant: Pair[bool] | None  # at `alpha`
    alpha: float


@dataclass(frozen=True)
class LevelChange:
    label: str
    new: tuple[str, ...]
    vanished: tuple[str, ...]


@dataclass(frozen=True)
class TrendPoint:
    as_of: date
    rows: int
    score: float  # NaN where that run has no comparable score


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Of one analysis. The first three fields are the whole run's, and the same for every analysis."""

    dates: Pair[date | None]
    params: Mapping[str, Pair[str | None]]  # those that differ
    removed: tuple[str, ...]  # the earlier run's analyses that this one lacks
    earlier_name: str | None = None  # None for a new analysis, which has nothing of what follows
    same_data: bool = False
    rows: Pair[int] | None = None
    new_rows: int | None = None  # None where the rows have no dates to tell by
    newest: date | None = None
    slid: bool = False  # no row is new, and the run date alone moved rows into or out of the fit
    response: Pair[str] | None = None
    redefined: tuple[str, ...] = ()  # derived columns that kept their name and changed their meaning
    other_outcome: bool = False  # so neither scores nor coefficients are compared
    candidates: int = 0
    winner: Pair[str] | None = None  # where both runs selected a model
    formula: Pair[str] | None = None
    score: ScoreChange | None = None
    compared: int = 0  # coefficients that mean the same in both runs
    obstacle: Obstacle | None = None  # why the others do not, or why a test does not
    model_obstacles: Mapping[str, Obstacle] = field(default_factory=dict)  # the same, for models side by side
    shifts: tuple[Shift, ...] = ()  # the largest for its margin first
    shared: tuple[SharedTerm, ...] = ()
    test: HypothesisChange | None = None
    levels: tuple[LevelChange, ...] = ()
    new_findings: tuple[str, ...] = ()
    cleared_findings: tuple[str, ...] = ()
    trend: tuple[TrendPoint, ...] = ()
