"""What differs between two runs of a spec."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Generic, Literal, TypeVar

T = TypeVar("T")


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


@dataclass(frozen=True)
class Changes:
    dates: Pair[date | None]
    same_data: bool
    params: Mapping[str, Pair[str | None]]  # those that differ
    rows: Pair[int]
    response: Pair[str]
    candidates: int
    winner: Pair[str]
    formula: Pair[str]
    score: ScoreChange | None
    compared: int  # coefficients that mean the same in both runs
    obstacle: Literal["model", "reference", "basis"] | None  # why the others do not
    shifts: tuple[Shift, ...]  # the largest for its margin first
    levels: tuple[LevelChange, ...]
    new_findings: tuple[str, ...]
    cleared_findings: tuple[str, ...]
    trend: tuple[TrendPoint, ...] = ()
