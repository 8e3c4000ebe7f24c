"""Evaluating a tree: learn from some rows once, then run on any rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.formula.arguments import convert_option, match_arguments
from reportgen.formula.catalogue import BASES, LEARNERS, SUMMARIES, VECTORS, find_function
from reportgen.formula.deparser import deparse
from reportgen.formula.learning import Depends
from reportgen.formula.names import resolve
from reportgen.formula.nodes import DOT, Call, Constant, Name, Node, Number, String, walk
from reportgen.formula.parser import parse
from reportgen.formula.vectors import Misuse, numbers, texts
from reportgen.table import Column, Table

_CONSTANTS = {
    **dict.fromkeys(("TRUE", "T"), numbers(1, "logical")),
    **dict.fromkeys(("FALSE", "F"), numbers(0, "logical")),
    **dict.fromkeys(("NaN", "NA_real_", "NA_integer_"), numbers(np.nan)),
    "NA": numbers(np.nan, "logical"),
    "NA_character_": texts([None]),
    "NULL": numbers([], "logical"),
    "pi": numbers(np.pi),
}
_TRANSPARENT = ("(", "I", "c", "as.vector", "as.numeric")


@dataclass(frozen=True)
class Expression:
    """A tree with all that it has learnt: a fixed value, a column, or a function of its operands."""

    node: Node
    fixed: Column | None = None
    function: Callable[..., Column] | None = None
    operands: tuple[Expression, ...] = ()
    depends: Depends = Depends.NOTHING

    def run(self, table: Table) -> Column:
        """The value for each row."""
        if self.fixed is None:
            return self.value(table)
        _check_single(self)
        return self.fixed.take(np.zeros(len(table), dtype=np.intp))

    def value(self, table: Table) -> Column:
        """As `run`, but a fixed value is not repeated."""
        if self.fixed is not None:
            return self.fixed
        if self.function is None:
            assert isinstance(self.node, Name)
            return table[self.node.name]
        operands = [operand.value(table) for operand in self.operands]
        with calling(self.node):
            return self.function(*operands)


def parse_expression(text: str, columns: Iterable[str]) -> Node:
    """A checked tree whose names are these columns'."""
    node = parse(text)
    check_calls(node)
    return resolve(node, columns)


def evaluate(node: Node, table: Table) -> Column:
    """The value for each row, with anything to learn taken from these same rows."""
    check_calls(node)
    column = learn(resolve(node, table.columns), table).run(table)
    return column if isinstance(node, Name) else replace(column, label=None)


def check_calls(node: Node) -> None:
    """Refuse unknown functions and arguments, which needs no data."""
    for part in walk(node):
        if isinstance(part, Call):
            with calling(part):
                match_arguments(part, find_function(part.function))
                # In R, x == 4 | 6 is true of every row.
                if part.function == "|" and any(isinstance(side, Number | String) for side in part.args):
                    raise Misuse("has a lone value beside |. To test for any of several, write x %in% c(4, 6).")


def learn(node: Node, table: Table) -> Expression:
    """Names must be resolved."""
    match node:
        case Number(value):
            return Expression(node, numbers(value))
        case String(value):
            return Expression(node, texts([value]))
        case Constant(name):
            return Expression(node, _CONSTANTS[name])
        case Name(name):
            if name not in table:
                dot = "uses a dot inside a function or an expression. Name the column."
                raise InputError(dot if node == DOT else f'uses "{name}", which these rows do not have.')
            return Expression(node)
    with calling(node):
        if node.function in BASES:
            raise Misuse("gives several columns, so it can only be a term of a model, outside any other function.")
        return _learn_call(node, table)


def _learn_call(call: Call, table: Table) -> Expression:
    function, operands, depends = learn_arguments(call, table)
    per_row = any(operand.fixed is None for operand in operands)
    if call.function in _TRANSPARENT and len(operands) == 1:
        depends = operands[0].depends
    if call.function in SUMMARIES:
        value = function(*(operand.value(table) for operand in operands))
        return Expression(call, value, depends=Depends.ROWS if per_row else depends)
    if call.function in VECTORS and per_row and len(operands) > 1:
        raise Misuse("joins whole columns end to end. Use +, pmax() or paste() to combine them row by row.")
    if call.function not in VECTORS:
        _check_lengths(operands, per_row)
    if call.function in LEARNERS:
        learnt = function(*(operand.value(table) for operand in operands))
        function, depends = learnt.apply, max(depends, learnt.depends)
    if per_row:
        return Expression(call, None, function, operands, depends)
    return Expression(call, function(*(operand.fixed for operand in operands)), depends=depends)


def learn_arguments(call: Call, table: Table) -> tuple[Callable[..., Any], tuple[Expression, ...], Depends]:
    """The function with its options filled in, the operands that it still needs, and what they all depend on."""
    function = find_function(call.function)
    nodes, named = match_arguments(call, function)
    operands = tuple(learn(node, table) for node in nodes)
    options = {name: learn(node, table) for name, node in named.items()}
    if call.function == "poly" and len(operands) == 2 and operands[1].fixed is not None:
        options, operands = {"degree": operands[1], **options}, operands[:1]
    values = {name: convert_option(function, name, option.fixed) for name, option in options.items()}
    depends = max((part.depends for part in (*operands, *options.values())), default=Depends.NOTHING)
    # A function of a centred column, such as its square, has a span that moves with the centre.
    return partial(function, **values), operands, Depends.ROWS if depends == Depends.CODING else depends


def _check_lengths(operands: tuple[Expression, ...], per_row: bool) -> None:
    """R would recycle a short vector along the rows, which is nearly always a mistake."""
    if per_row or len({len(operand.fixed) for operand in operands if operand.fixed is not None} - {1}) > 1:
        for operand in operands:
            _check_single(operand)


def _check_single(expression: Expression) -> None:
    if expression.fixed is not None and len(expression.fixed) != 1:
        raise InputError(
            f"{brief(expression.node)} has {len(expression.fixed)} values, where one or a column is needed. "
            "To test for any of several values, use %in%."
        )


@contextmanager
def calling(node: Node) -> Iterator[None]:
    """Name this call in a function's complaint. Like R, go on past log(0): `check_finite` finds what it made."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Misuse as misuse:
        raise InputError(f"{brief(node)} {misuse}") from None


def brief(node: Node) -> str:
    text = deparse(node)
    return text if len(text) <= 100 else f"{text[:97]}..."
