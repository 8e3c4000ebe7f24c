"""What is known about a column before its cells are seen."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.candidates import Candidate
from reportgen.formula import Node, names_in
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


def choose_column_types(
    names: Sequence[str],
    candidates: Sequence[Candidate],
    condition: Node | None,
    *,
    derived: Mapping[str, Node],
    declared: Mapping[str, Variable],
    times: Collection[str],
) -> dict[str, ColumnType]:
    """How to type each of these columns, given the filter and the other uses that a spec makes of them."""
    computed = {name for candidate in candidates for name in (*candidate.formula.columns, candidate.weights)}
    computed |= {name for node in (condition, *derived.values()) if node for name in names_in(node)}
    column_types = {}
    for name in names:
        expected = ColumnType.declared(declared[name]) if name in declared else ColumnType()
        if name in derived and not expected.date_format:
            expected = ColumnType()  # the declaration is about the column that `derive` puts in its place
        elif expected.kind == "any" and name not in computed and name not in times:
            expected = ColumnType("label")
        column_types[name] = expected
    return column_types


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
