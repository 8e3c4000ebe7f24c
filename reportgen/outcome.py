"""What a build made, and what it could not."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError

if TYPE_CHECKING:
    from reportgen.results.analysis import Results


@dataclass(frozen=True)
class Outcome:
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # by name
    written: list[Path] = field(default_factory=list)  # for a batch, its index and then each group's
    failures: list[str] = field(default_factory=list)  # expectations and groups
    alerts: list[str] = field(default_factory=list)  # drift and moved estimates, which break no expectation
    errors: list[ReportgenError] = field(default_factory=list)  # a format that cannot be made does not cost the others
    advice: list[str] = field(default_factory=list)  # what to change in the spec, which the report does not say
    remarks: set[str] = field(default_factory=set)  # on how the files were made
    summary: list[str] = field(default_factory=list)  # of a batch: its title, its verdict and its first problems
    results: Results | None = field(default=None, repr=False)  # None for a batch
