"""What is known about a column before its cells are seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from reportgen.spec.model import Source, Variable


@dataclass(frozen=True)
class Wish:
    """How a column is to be typed.

    "any" lets the cells decide. "label" is for categories and identifiers: it never fails, and gives numbers or
    dates only where nothing is lost by that.
    """

    kind: Literal["any", "number", "logical", "date", "text", "label"] = "any"
    date_format: str | None = None
    day_first: bool | None = None  # for dates that do not show it themselves

    @classmethod
    def declared(cls, variable: Variable) -> Wish:
        if variable.type == "date" or variable.format:
            return cls("date", variable.format)
        if variable.type == "number":
            return cls("number")
        return cls("label" if is_factor(variable) else "any")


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
        decimal = source.decimal or {",": ".", ".": ","}.get(source.thousands or "")
        missing = frozenset(code.strip() for code in source.missing)
        return cls(key, missing, decimal, source.thousands, decimal_shown, separator)
