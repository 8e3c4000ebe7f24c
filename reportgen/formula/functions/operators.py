"""Arithmetic, comparison and logic, with R's rules for missing values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula.functions.calendar import as_date
from reportgen.formula.vectors import Misuse, Ordered, cells_of, common, dates, logicals, numbers, numeric, recode
from reportgen.table import LOGICAL_LEVELS, Column


def add(*terms: Column) -> Column:
    total = reduce(np.add, map(numeric, terms))
    return dates(total) if sum(term.kind == "date" for term in terms) == 1 else numbers(total)


def subtract(first: Column, /, *rest: Column) -> Column:
    if not rest:
        return numbers(-numeric(first))
    difference = reduce(np.subtract, map(numeric, rest), numeric(first))
    dated = first.kind == "date" and all(term.kind != "date" for term in rest)
    return dates(difference) if dated else numbers(difference)


def arithmetic(operation: Callable[[Floats, Floats], Floats], x: Column, y: Column, /) -> Column:
    return numbers(operation(numeric(x), numeric(y)))


def power(x: Floats, y: Floats) -> Floats:
    # The general power is many times slower than a few products.
    if len(y) == 1 and y[0] in range(2, 9):
        return reduce(np.multiply, [x] * int(y[0]))
    return np.power(x, y)


def compare(test: np.ufunc, x: Column, y: Column, /) -> Column:
    if "date" in (x.kind, y.kind):
        x, y = (as_date(side) if side.coded else side for side in (x, y))
    elif x.coded or y.coded:
        _refuse_quoted_truth(x, y)
        _refuse_quoted_truth(y, x)
        x, y = _comparable(x, y, by_order=test not in (np.equal, np.not_equal))
    return logicals(test(x.values, y.values), x.missing | y.missing)


def _refuse_quoted_truth(x: Column, text: Column) -> None:
    """A column of F and T is logical, as in R, where it would then equal "F" in no row."""
    for level in text.levels if x.kind == "logical" else ():
        if level.upper() in ("T", "F", *LOGICAL_LEVELS) and level not in LOGICAL_LEVELS:
            truth = "TRUE" if level[0] in "Tt" else "FALSE"
            raise Misuse(
                f'compares the text "{level}" with a logical column: cells of F and T are read as FALSE and TRUE. '
                f"Write {truth}, without quotes."
            )


def _comparable(x: Column, y: Column, *, by_order: bool) -> list[Column]:
    if not by_order:
        return common([x, y])
    if scale := next((side.levels for side in (x, y) if isinstance(side, Ordered)), None):
        return [Column("factor", recode(side, scale), scale) for side in (x, y)]
    if "factor" in (x.kind, y.kind):
        raise Misuse("asks for the order of a factor, which has none. Use == or %in%, or make it ordered().")
    if x.coded != y.coded:
        raise Misuse("compares the size of text with that of a number. Remove the quotes, or use as.numeric().")
    return common([x, y])


def both(x: Column, y: Column, /) -> Column:
    true = (numeric(x) != 0) & (numeric(y) != 0)
    return logicals(true, true & (x.missing | y.missing))


def either(x: Column, y: Column, /) -> Column:
    return negate(both(negate(x), negate(y)))


def negate(x: Column, /) -> Column:
    return logicals(numeric(x) == 0, x.missing)


def xor(x: Column, y: Column, /) -> Column:
    return compare(np.not_equal, negate(x), negate(y))


def among(x: Column, /, table: Column) -> Column:
    if x.kind == "date" and table.coded:
        table = as_date(table)
    if x.coded or table.coded:
        _refuse_quoted_truth(x, table)
        found = recode(x, tuple(cell for cell in cells_of(table) if cell is not None)) >= 0
    else:
        found = np.isin(x.values, table.values)
    return logicals(found | (x.missing & table.missing.any()))


def ifelse(test: Column, yes: Column, no: Column, /) -> Column:
    yes, no = common([yes, no])
    values = np.where(numeric(test) != 0, yes.values, no.values)
    return Column(yes.kind, np.where(test.missing, -1 if yes.coded else np.nan, values), yes.levels)


def identity(x: Column, /) -> Column:
    return x


def is_na(x: Column, /) -> Column:
    return logicals(x.missing)


def is_finite(x: Column, /) -> Column:
    return logicals(np.isfinite(numeric(x)))


def complete_cases(first: Column, /, *rest: Column) -> Column:
    return logicals(~reduce(np.logical_or, (column.missing for column in rest), first.missing))


ROW_BY_ROW: dict[str, Callable[..., Column]] = {
    "(": identity,
    "I": identity,
    "offset": identity,
    "as.vector": identity,
    "+": add,
    "-": subtract,
    "*": partial(arithmetic, np.multiply),
    "/": partial(arithmetic, np.divide),
    "^": partial(arithmetic, power),
    "%%": partial(arithmetic, np.mod),
    "%/%": partial(arithmetic, np.floor_divide),
    "==": partial(compare, np.equal),
    "!=": partial(compare, np.not_equal),
    "<": partial(compare, np.less),
    ">": partial(compare, np.greater),
    "<=": partial(compare, np.less_equal),
    ">=": partial(compare, np.greater_equal),
    "&": both,
    "|": either,
    "!": negate,
    "xor": xor,
    "%in%": among,
    "ifelse": ifelse,
    "is.na": is_na,
    "is.finite": is_finite,
    "complete.cases": complete_cases,
}
