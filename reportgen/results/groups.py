"""What the index of a batch says of each group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Headline:
    """Of one analysis."""

    analysis: str
    rows: int
    findings: tuple[str, ...]  # the codes of warnings and worse, the most severe first
    winner: str | None = None  # where one of several candidates was selected
    scored: tuple[str, str] | None = None  # the set and the metric of `score`
    score: float | None = None
    p_value: float | None = None  # a hypothesis test's


@dataclass(frozen=True)
class GroupSummary:
    group: str
    status: Literal["built", "unmet", "incomplete", "failed", "absent"]
    problems: tuple[str, ...] = ()
    headlines: tuple[Headline, ...] = ()
    files: tuple[str, ...] = ()
