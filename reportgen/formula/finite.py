"""Refusing a formula that makes log(0) or the like in a used row."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Bools
from reportgen.errors import InputError
from reportgen.formula.catalogue import BASES
from reportgen.formula.deparser import deparse
from reportgen.formula.expression import Expression, brief, calling, learn, learn_arguments
from reportgen.formula.nodes import Call, Name, Node, names_in
from reportgen.formula.terms import TWO_PART_RESPONSES, Formula
from reportgen.table import Column, Table

_BLOCK = 1 << 17
_LISTED = 5


def check_finite(formula: Formula, table: Table) -> None:
    """Raise if any variable, on either side, is infinite or undefined in any of these rows, which are complete."""
    for node in (formula.response, *formula.variables, *formula.offsets):
        for expression in _inputs(node, table):
            blocks = table.select(names_in(node)).blocks(_BLOCK)
            found = [rows.start + np.flatnonzero(_bad(expression.run(block))) for rows, block in blocks]
            if any(map(len, found)):
                raise _refusal(expression, table.take(np.concatenate(found)))


def _inputs(node: Node, table: Table) -> Iterator[Expression]:
    if isinstance(node, Call) and node.function in BASES:
        with calling(node):
            yield from learn_arguments(node, table)[1]
    elif isinstance(node, Call) and node.function in TWO_PART_RESPONSES:
        yield from (learn(part, table) for part in node.children)
    else:
        yield learn(node, table)


def _bad(column: Column) -> Bools:
    return column.missing if column.coded else ~np.isfinite(column.values)


def _origin(expression: Expression, row: Table) -> Expression:
    """The innermost part that fails in this row."""
    for operand in expression.operands:
        if names_in(operand.node) and _bad(operand.value(row)).any():
            return _origin(operand, row)
    return expression


def _refusal(expression: Expression, bad: Table) -> InputError:
    origin = _origin(expression, bad.take(slice(0, 1)))
    if origin.fixed is None:
        bad = bad.take(_bad(origin.run(bad)))
    listed = ", ".join(map(str, bad.rows[:_LISTED]))
    listed += f" and {len(bad) - _LISTED:,} more" if len(bad) > _LISTED else ""
    values = " and ".join(f'"{name}" is {bad[name].text(0)}' for name in names_in(origin.node)[:3])
    where = f"row {listed}, where {values}" if len(bad) == 1 else f"rows {listed}; in the first, {values}"
    what = "has no value" if origin.run(bad).categorical else "is not a finite number"
    return InputError(f"{brief(origin.node)} {what} in {where}. {_remedy(origin)}")


def _remedy(origin: Expression) -> str:
    leave = "Leave such rows out with data.filter"
    if not isinstance(origin.node, Call) or not origin.operands:
        return f"{leave}, as in is.finite({brief(origin.node)})." if isinstance(origin.node, Name) else f"{leave}."
    first, last = deparse(origin.operands[0].node), deparse(origin.operands[-1].node)
    remedies = {
        **dict.fromkeys(("log", "log2", "log10"), f"{leave}, as in {first} > 0, or use log1p() for counts with zeros."),
        "sqrt": f"{leave}, as in {first} >= 0.",
        "/": f"{leave}, as in {last} != 0.",
        "as.numeric": f"To number the levels of text, write as.numeric(factor({first})).",
        "cut": f"Widen the breaks, or add include.lowest = TRUE. Or {leave.lower()}.",
        **dict.fromkeys(("factor", "ordered"), f"List every level, or {leave.lower()}."),
    }
    return remedies.get(origin.node.function, f"{leave}, or change the term.")
