"""Where the rows came from, and what became of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reportgen.table import Kind


@dataclass(frozen=True)
class Reading:
    """How a file was read. A field is None where it does not apply."""

    format: str
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header_row: int | None = None
    date_formats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Loss:
    reason: Literal["filter", "window", "missing"]
    rows: int
    columns: Mapping[str, int] = field(default_factory=dict)  # for missing values, each column's count


@dataclass(frozen=True)
class Variable:
    """A column that a model uses."""

    name: str
    kind: Kind
    label: str  # from the spec, else from the file, else the name
    unit: str | None = None
    levels: tuple[str, ...] = ()  # those in use, the reference first
    level_labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class DataSummary:
    source: str | None  # a file's name without its folder; None for inline data, a query or a DataFrame
    sha256: str
    reading: Reading
    rows_read: int
    rows_used: int
    losses: tuple[Loss, ...]
    response: str
    variables: tuple[Variable, ...]  # the response first
