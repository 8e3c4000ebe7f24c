"""What is known about a column before its cells are seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from reportgen.spec.keys import Source, Variable


@dataclass(frozen=True)
class ColumnType:
    """How a column is to be typed.

    "any" lets the cells decide. "category" is for declared factors and "label" for columns that only name rows or
    groups: these two never fail, and give text unless the cells are plain numbers or logicals.
    """

    kind: Literal["any", "number", "logical", "date", "text", "category", "label"] = "any"
    date_format: str | None = None
    day_first: bool | None = None  # for dates that do not show it themselves

    @classmethod
    def declared(cls, variable: Variable) -> ColumnType:
        if variable.type == "date" or variable.format:
            return cls("date", variable.format)
        if variable.type == "number":
            return cls("number")
        return cls("category" if is_factor(variable) else "any")


def stated_decimal(source: Source) -> str | None:
    return source.decimal or {",": ".", ".": ","}.get(source.thousands or "")


def is_factor(variable: Variable) -> bool:
    return variable.type == "factor" or variable.levels is not None or variable.reference is not None


@dataclass(frozen=True)
class Style:
    """The conventions of one source."""

    key: str = "data"  # its key in the spec
    missing: frozenset[str] = frozenset()
    decimal: str | None = None  # from the spec
    thousands: str | None = None  # from the spec
    decimal_shown: str | None = None  # from the other cells
    separator: str | None = None

    @classmethod
    def of(cls, source: Source, key: str, decimal_shown: str | None, separator: str | None) -> Style:
        missing = frozenset(code.strip() for code in source.missing)
        return cls(key, missing, stated_decimal(source), source.thousands, decimal_shown, separator)
