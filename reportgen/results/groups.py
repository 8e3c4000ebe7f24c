"""What the index of a batch says of each group."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from reportgen.results.common import Estimate

# The most urgent first.
Status = Literal["failed", "absent", "incomplete", "stalled", "unmet", "changed", "built", "waiting", "retired"]


@dataclass(frozen=True)
class HeadlineTerm:
    """A coefficient that means the same wherever all of this is the same."""

    analysis: str
    label: str
    reference: str | None  # the level that it is set against
    scale: str  # such as "log(sales)" or "the log odds"


@dataclass(frozen=True)
class Headline:
    """Of one analysis. Its earlier values are the oldest first, and NaN where a run has none to compare."""

    analysis: str
    rows: int
    findings: tuple[str, ...]  # the codes of warnings and worse, the most severe first
    response: str = ""  # its label
    winner: str | None = None  # where one of several candidates was selected
    scored: tuple[str, str] | None = None  # the set and the metric of `score`
    score: float | None = None
    p_value: float | None = None  # a hypothesis test's
    estimates: Mapping[HeadlineTerm, Estimate] = field(default_factory=dict)  # the focus first, then the strongest
    earlier_scores: tuple[float, ...] = ()
    earlier_estimates: Mapping[HeadlineTerm, tuple[float, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class GroupSummary:
    group: str
    status: Status
    problems: tuple[str, ...] = ()  # which fail the run
    headlines: tuple[Headline, ...] = ()
    files: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()  # which need attention, but break no expectation
    last_run: date | None = None
