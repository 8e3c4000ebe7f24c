"""Finding the column that a name means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from reportgen.errors import Fault, InputError, did_you_mean
from reportgen.formula.nodes import DOT, Call, Constant, Name, Node, names_in, substitute, walk

BUILT_IN = ("T", "F", "pi")
_MOST_FAULTS = 5


def resolve(node: Node, columns: Iterable[str]) -> Node:
    """The tree with each name spelt as its column is. The dot stays."""
    known = dict.fromkeys(columns)
    found: dict[str, Node] = {}
    faults: list[Fault] = []
    for name in names_in(node):
        if name in known or name == DOT.name:
            continue
        try:
            found[name] = Constant(name) if name in BUILT_IN else Name(find_column(name, known))
        except InputError as error:
            compared = (part.args[1:] for part in walk(node) if isinstance(part, Call) and part.function == "==")
            quotes = f' If it is a value, write "{name[:100]}" in quotes.' if (Name(name),) in compared else ""
            faults.append(Fault(f"{error}{quotes}"))
            if len(faults) == _MOST_FAULTS:
                break
    if faults:
        raise InputError(faults)
    return substitute(node, found) if found else node


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column of that name, else the only one that has it as R's dotted form or differs by case or spacing."""
    columns = list(columns)
    if name in columns:
        return name
    dotted = [column for column in columns if _dotted(column) == name]
    key = _loose(name)
    matches = dotted or [column for column in columns if key and key in (_loose(column), _loose(_dotted(column)))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise InputError(f'uses "{name}", which could be "{matches[0]}" or "{matches[1]}". Write the exact name.')
    hint = did_you_mean(name, columns) or _choices(columns)
    if name[-1:] in ("²", "³") and name[:-1] in columns:
        hint = " A power is written as in I(x^2)."
    elif re.search(r"[/^*(]", name) and set(re.findall(r"[\w.]+", name)) & set(columns):
        hint = " Give the expression a name under data.derive, and use that name."
    raise InputError(f'uses "{name[:100]}", which is not a column.{hint}')


def column_or_name(name: str, columns: Iterable[str]) -> str:
    """As `find_column`, for a name that need not be a column, or whose fault is reported elsewhere."""
    try:
        return find_column(name, columns)
    except InputError:
        return name


def _choices(columns: list[str]) -> str:
    listed = ", ".join(f'"{column}"' for column in columns[:12])
    return f" The columns are {listed}{', and more' if len(columns) > 12 else ''}." if columns else ""


def _dotted(column: str) -> str:
    """The name that R's read.csv gives a column."""
    name = re.sub(r"[^\w.]", ".", column)
    return name if re.match(r"[^\W\d_]|\.(?!\d)", column) else f"X{name}"


def _loose(name: str) -> str:
    return re.sub(r"[\s_.]+", "", unicodedata.normalize("NFKC", name).casefold())
