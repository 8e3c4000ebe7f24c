"""Everything that one run found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from reportgen.results.changes import Changes
from reportgen.results.common import Finding
from reportgen.results.data import DataSummary
from reportgen.results.expectations import Expectation


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What every kind of analysis has. Each adds its own fields."""

    data: DataSummary
    confidence: float
    findings: tuple[Finding, ...] = ()  # the most severe first
    expectations: tuple[Expectation, ...] = ()
    advice: tuple[str, ...] = ()  # on the spec, in words

    def finding(self, code: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.code == code), None)


@dataclass(frozen=True)
class Run:
    as_of: date | None  # an undated run stores no date, so that its results are the same bytes on any day
    params: Mapping[str, str]
    group: str | None


@dataclass(frozen=True)
class Results:
    run: Run
    analyses: Mapping[str, Analysis]  # a spec in the short form has one, whose name is ""
    changes: Mapping[str, Changes | None] | None = None  # with a history; None for an analysis's first run
    spec: Mapping[str, object] | None = None  # as the report carries it
