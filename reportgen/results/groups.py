"""What the index of a batch says of each group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Headline:
    rows: int
    winner: str | None  # None with one candidate
    metric: str
    set: str
    score: float
    findings: tuple[str, ...]  # the codes of warnings and worse, the most severe first


@dataclass(frozen=True)
class GroupSummary:
    group: str
    status: Literal["built", "unmet", "incomplete", "failed"]
    problems: tuple[str, ...] = ()
    headline: Headline | None = None
    files: tuple[str, ...] = ()
