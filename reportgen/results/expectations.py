"""The spec's conditions, each beside what the run found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Expectation:
    kind: Literal["min_rows", "max_missing", "max_age", "max", "min", "model", "no_findings"]
    met: bool
    expected: float | str
    found: float | str | tuple[str, ...] | None
    subject: str | None = None  # the date column, or the metric
    set: str | None = None  # the rows that were scored
