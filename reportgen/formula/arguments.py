"""Matching a call's arguments to a Python function, by R's rules.

The function's own signature says what it takes. Parameters before the `/`, and `*args`, receive columns. The rest are
options: each is the same for every row, and is converted to the type of its annotation.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from inspect import Parameter
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import did_you_mean
from reportgen.formula.nodes import Call, Constant, Node
from reportgen.formula.vectors import Misuse, numeric
from reportgen.table import Column


@cache
def _parameters(function: Callable[..., Any]) -> Mapping[str, Parameter]:
    return inspect.signature(function).parameters


def _spelling(name: str) -> str:
    """A Python parameter as R spells it."""
    return {"boundary_knots": "Boundary.knots", "ordered_result": name}.get(name, name.rstrip("_").replace("_", "."))


def match_arguments(call: Call, function: Callable[..., Any]) -> tuple[list[Node], dict[str, Node]]:
    """The arguments that are columns, in order, and the options by their Python names."""
    parameters = _parameters(function).values()
    named = [p for p in parameters if p.kind != p.VAR_POSITIONAL]
    variadic = len(named) < len(parameters)
    given: dict[str, Node] = {}
    for key, value in call.keywords:
        if (name := _complete(key, named)) in given:
            raise Misuse(f'has "{key}" twice. Remove one.')
        given[name] = value
    free = [p.name for p in named if p.kind != p.KEYWORD_ONLY and p.name not in given]
    if len(call.args) > len(free) and not variadic:
        raise Misuse(f"has too many arguments. It takes {', '.join(_spelling(p.name) for p in named)}.")
    given |= zip(free, call.args, strict=False)
    given = {name: value for name, value in given.items() if value != Constant("NULL")}
    if lacking := [p.name for p in named if p.default is p.empty and p.name not in given]:
        raise Misuse(f'needs the argument "{_spelling(lacking[0])}".')
    columns = [given.pop(p.name) for p in named if p.kind == p.POSITIONAL_ONLY and p.name in given]
    return [*columns, *call.args[len(free) :]], given


def _complete(key: str, parameters: list[Parameter]) -> str:
    """R accepts any start of a name that fits only one parameter."""
    names = {_spelling(parameter.name): parameter.name for parameter in parameters}
    matches = [key] if key in names else [name for name in names if name.startswith(key)]
    if len(matches) != 1:
        hint = did_you_mean(key, names) or (f" It takes {', '.join(names)}." if names else "")
        raise Misuse(f'has no argument "{key}".{hint}')
    return names[matches[0]]


def convert_option(function: Callable[..., Any], name: str, value: Column | None) -> Any:
    """An option as its annotation asks for it. `value` is None where it differs from row to row."""
    convert, wanted = _TYPES[_parameters(function)[name].annotation.removesuffix(" | None")]
    if value is None:
        raise Misuse(f'needs {wanted} for "{_spelling(name)}", not a column.')
    if (converted := convert(value)) is None:
        raise Misuse(f'needs {wanted} for "{_spelling(name)}".')
    return converted


def _floats(value: Column) -> Floats | None:
    return None if value.coded or value.missing.any() else numeric(value)


def _float(value: Column) -> float | None:
    return float(value.values[0]) if len(value) == 1 and not value.coded and np.isfinite(value.values[0]) else None


def _int(value: Column) -> int | None:
    return int(number) if (number := _float(value)) is not None and number.is_integer() else None


def _bool(value: Column) -> bool | None:
    return None if (number := _float(value)) is None else bool(number)


def _str(value: Column) -> str | None:
    return value.text(0) if len(value) == 1 and value.coded and not value.missing[0] else None


_TYPES: dict[str, tuple[Callable[[Column], Any], str]] = {
    "Column": (lambda value: value, "fixed values"),
    "Floats": (_floats, "numbers"),
    "float": (_float, "one number"),
    "int": (_int, "a whole number"),
    "bool": (_bool, "TRUE or FALSE"),
    "str": (_str, "text in quotes"),
}


def within(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise Misuse(f"has {name} {value:.15g}. Choose {name} between {least} and {most:,}.")
