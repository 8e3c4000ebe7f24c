"""The pieces that every part of the results shares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from numpy.typing import NDArray

from reportgen.arrays import Floats

# Field metadata for per-row samples and curves. They are only drawn: a stored file never copies the data.
DRAWN = {"stored": False}

_SHOWN_ROWS = 20

Severity = Literal["note", "warning", "serious"]


@dataclass(frozen=True)
class Finding:
    """Something that limits trust. `templates/prose/findings/` words it by its stable code."""

    code: str
    severity: Severity
    facts: Mapping[str, Any] = field(default_factory=dict)
    model: str | None = None  # which one it is about, where models stand side by side


def most_severe_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: -get_args(Severity).index(finding.severity)))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Records:
    """A table that may be long. It is held as columns, and stored as a list of rows."""

    columns: Mapping[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def shown(self) -> Records:
        """The first rows, which are all that a report prints or carries."""
        return Records({name: values[:_SHOWN_ROWS] for name, values in self.columns.items()})


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats


def stored_fields(result: Any) -> dict[str, Any]:
    """A result's fields by name, without those that are only drawn."""
    return {f.name: getattr(result, f.name) for f in fields(result) if f.metadata != DRAWN}
