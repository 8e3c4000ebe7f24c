"""What a run leaves behind."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.results.analysis import Analysis


@dataclass(frozen=True)
class Outcome:
    written: list[Path]  # for a batch, its index alone
    failures: list[str] = field(default_factory=list)  # expectations and groups
    errors: list[ReportgenError] = field(default_factory=list)  # files that could not be made or written
    analysis: Analysis | None = None  # None for a batch
