"""What is known about a column before its cells are seen."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.candidates import Candidate
from reportgen.formula import Call, Name, Node, String, column_or_name, names_in, walk
from reportgen.spec.keys import Source, VariableSpec

# What a spec does with a column's values. "number" is a test of equality, which makes no quantity of a code.
Use = Literal["quantity", "number", "groups", "spelling", "label"]

_GROUPING = frozenset(
    ("factor", "as.factor", "ordered", "as.ordered", "relevel", "interaction", "as.character", "paste", "paste0")
)
_COMPARISONS = frozenset(("==", "!=", "%in%", "<", "<=", ">", ">="))
_SPELLING = frozenset(("substr", "substring", "nchar", "startsWith", "endsWith", "tolower", "toupper", "trimws"))


@dataclass(frozen=True)
class ColumnType:
    """How a column is to be typed.

    "any" lets the cells decide. "category" is for declared factors and "label" for columns that only name rows or
    groups: these two give text unless the cells are plain numbers or logicals.
    """

    kind: Literal["any", "number", "duration", "logical", "date", "text", "category", "label"] = "any"
    date_format: str | None = None
    day_first: bool | None = None  # for dates that do not show it themselves
    first_year: int | None = None
    swapped: bool | None = None
    time_format: str | None = None
    unit: str | None = None
    strip: tuple[str, ...] = ()
    quantity: bool = True  # whether something computes with the values, or takes them as they come
    codes: bool = False  # whether they name groups, so that 7 and 007 must stay two
    verbatim: bool = False  # whether 007 must stay 007 even where there is no 7

    @property
    def spelled(self) -> bool:
        """Whether a reader must hand over the cells as they are written, and not as numbers."""
        return self.codes or self.kind not in ("any", "number")

    @classmethod
    def declared(cls, variable: VariableSpec) -> ColumnType:
        form = variable.format or ""
        if ":" in form and not re.search("[dyYbBjD]|%m", form):
            return cls("duration", time_format=form, unit=variable.unit)
        if variable.type == "date" or form or variable.first_year or variable.swapped is not None:
            return cls("date", variable.format, first_year=variable.first_year, swapped=variable.swapped)
        if variable.type == "number" or variable.strip:
            return cls("number", unit=variable.unit, strip=tuple(filter(None, map(str.strip, variable.strip))))
        return CATEGORY if is_factor(variable) else cls(unit=variable.unit)


CATEGORY = ColumnType("category", quantity=False, codes=True)
LABEL = ColumnType("label", quantity=False, codes=True, verbatim=True)


def declared_type(name: str, variables: Mapping[str, VariableSpec], otherwise: ColumnType) -> ColumnType:
    """For a column that a step reads, whether or not the analysis does."""
    own = (ColumnType.declared(one) for typed, one in variables.items() if column_or_name(typed, [name]) == name)
    return next((one for one in own if one.kind != "any"), otherwise)


def choose_column_types(
    names: Sequence[str],
    candidates: Sequence[Candidate],
    condition: Node | None,
    *,
    derived: Mapping[str, Node],
    declared: Mapping[str, VariableSpec],
    quantities: Collection[str],
    labels: Collection[str] = (),
) -> dict[str, ColumnType]:
    """How to type each of these columns, given the filter and the other uses that a spec makes of them.

    `labels` name rows or groups, as an id does. So do clusters, and the columns of which nothing else is known.
    """
    pairs: list[tuple[str, Use]] = [(name, "quantity") for name in quantities]
    pairs += [(name, "label") for name in (*labels, *(c.cluster for c in candidates)) if name]
    pairs += [(candidate.weights, "quantity") for candidate in candidates if candidate.weights]
    pairs += [(name, "label") for candidate in candidates for name in candidate.absorbed]
    formulas = (formula for one in candidates for formula in (one.formula, one.instruments) if formula)
    nodes = [node for formula in formulas for node in (formula.response, *formula.variables, *formula.offsets)]
    pairs += [pair for node in (*nodes, condition) if node for pair in _uses(node, "quantity")]
    uses: defaultdict[str, set[Use]] = defaultdict(set)
    for name, use in pairs:
        uses[name].add(use)
    for target, node in reversed(list(derived.items())):
        inherited: set[Use] = uses.pop(target, {"label"})
        if target in declared and is_factor(declared[target]):
            inherited = {"groups"}
        for name, use in (pair for one in inherited for pair in _uses(node, one)):
            uses[name].add(use)
    column_types = {}
    for name in names:
        expected = ColumnType.declared(declared[name]) if name in declared else ColumnType()
        about_cells = expected.date_format or expected.first_year or expected.time_format or expected.strip
        if name in derived and not about_cells and expected.swapped is None:
            expected = ColumnType()  # the declaration is about the column that `derive` puts in its place
        column_types[name] = _for_uses(expected, uses[name]) if expected.kind == "any" else expected
    return column_types


def _for_uses(expected: ColumnType, uses: set[Use]) -> ColumnType:
    if uses <= {"label"}:
        return LABEL
    codes = bool(uses & {"groups", "spelling", "label"})
    verbatim = bool(uses & {"spelling", "label"}) and "number" not in uses
    return replace(expected, quantity="quantity" in uses or not codes, codes=codes, verbatim=verbatim)


def _uses(node: Node, use: Use) -> Iterator[tuple[str, Use]]:
    """The columns in an expression that is put to this use, each with its own."""
    if isinstance(node, Name):
        yield node.name, use
    if not isinstance(node, Call):
        return
    sides = node.children if node.function in _COMPARISONS else ()
    constants = (part for side in sides if not names_in(side) for part in walk(side))
    strings = [part.value for part in constants if isinstance(part, String)]
    if node.function in _SPELLING or any(re.fullmatch("0[0-9]+", string) for string in strings):
        use = "spelling"
    elif node.function in _GROUPING or node.function == "as.Date" or strings:
        use = "groups"
    elif node.function in ("==", "!=", "%in%", "is.na", "complete.cases"):
        use = "number"
    elif node.function != "(":
        use = "quantity"
    for child in node.children:
        yield from _uses(child, use)


def stated_decimal(source: Source) -> str | None:
    return source.decimal or {",": ".", ".": ","}.get(source.thousands or "")


def is_factor(variable: VariableSpec) -> bool:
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
    utc: bool | None = None  # whether times with an offset are taken in UTC, if other rows have settled that

    @classmethod
    def of(cls, source: Source, key: str, decimal_shown: str | None, separator: str | None) -> Style:
        missing = frozenset(code.strip() for code in source.missing)
        return cls(key, missing, stated_decimal(source), source.thousands, decimal_shown, separator)
