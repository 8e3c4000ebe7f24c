"""One variable of a formula, such as x, log(x), a factor or poly(x, 2), as columns of numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula.bases.polynomial import Orthogonal
from reportgen.formula.catalogue import BASES
from reportgen.formula.expression import Expression, brief, calling, learn, learn_arguments
from reportgen.formula.learning import Basis, Depends
from reportgen.formula.nodes import Call, Name, Node, names_in
from reportgen.formula.vectors import Misuse, Ordered, levels_of, numeric, recode
from reportgen.table import LOGICAL_LEVELS, Table


@dataclass(frozen=True)
class Numeric:
    node: Node
    operands: tuple[Expression, ...]
    depends: Depends
    basis: Basis | None = None

    @property
    def suffixes(self) -> tuple[str, ...]:
        return self.basis.suffixes if self.basis else ("",)

    def columns(self, table: Table) -> Floats:
        if isinstance(self.node, Name) and not (column := table[self.node.name]).coded:
            return column.values[:, None]
        with calling(self.node):
            values = [numeric(operand.run(table)) for operand in self.operands]
            out = self.basis.apply(*values) if self.basis else values[0][:, None]
            # A new row may hold what no fitted row does, such as log(0). It gets no prediction.
            return out if np.isfinite(out.sum()) else np.where(np.isfinite(out), out, np.nan)


@dataclass(frozen=True)
class Categorical:
    node: Node
    expression: Expression
    levels: tuple[str, ...]
    ordered: bool

    @property
    def depends(self) -> Depends:
        return self.expression.depends

    def suffixes(self, full: bool) -> tuple[str, ...]:
        """`full` asks for a column for each level, in place of contrasts."""
        if full or not self.ordered:
            return self.levels if full else self.levels[1:]
        return (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, len(self.levels))))[: len(self.levels) - 1]

    def codes(self, table: Table) -> Ints:
        return recode(self.expression.run(table), self.levels)

    def write(self, codes: Ints, full: bool, out: Floats) -> None:
        first = 0 if full else 1
        if self.ordered and not full:
            out[:] = self._trends[codes]
        elif out.shape[1] <= 8:
            np.equal(codes, np.arange(first, len(self.levels), dtype=codes.dtype)[:, None], out=out.T)
        else:
            out[:] = 0
            rows = np.flatnonzero(codes >= first)
            out[rows, codes[rows] - first] = 1

    @cached_property
    def _trends(self) -> Floats:
        scores = np.arange(len(self.levels), dtype=np.float64)
        return Orthogonal.learn(scores, len(scores) - 1)(scores)


Variable = Numeric | Categorical


def learn_variable(node: Node, table: Table) -> Variable:
    if isinstance(node, Call) and node.function in BASES:
        return _learn_basis(node, table)
    expression = learn(node, table)
    example = expression.run(table.select(names_in(node)).take(slice(0, 1)))
    if not example.categorical:
        # A number made from levels, as by as.numeric(factor(x)), changes with the levels that occur.
        depends = Depends.ROWS if expression.depends == Depends.LEVELS else expression.depends
        return Numeric(node, (expression,), depends)
    levels = levels_of(expression.run(table)) if example.coded else LOGICAL_LEVELS
    ordered = isinstance(example, Ordered)
    if ordered and len(levels) > limits.DEGREE + 1:
        raise InputError(
            f"{brief(node)} has {len(levels):,} ordered levels, and the limit is {limits.DEGREE + 1}. "
            "Use factor() or poly()."
        )
    return Categorical(node, expression, levels, ordered)


def _learn_basis(call: Call, table: Table) -> Numeric:
    with calling(call):
        function, operands, depends = learn_arguments(call, table)
        if any(operand.fixed is not None for operand in operands):
            raise Misuse("has a fixed value where a column is needed. Name the options, as in degree = 2.")
        if len(operands) > limits.FORMULA_DEPTH:
            raise Misuse(f"has more than {limits.FORMULA_DEPTH} columns. List them as separate terms.")
        basis = function(*(operand.run(table) for operand in operands))
    if call.function == "cbind" and len(operands) > 1 and any(isinstance(part, Name) for part in call.args):
        basis = replace(basis, suffixes=tuple(part.name if isinstance(part, Name) else "" for part in call.args))
    return Numeric(call, operands, max(depends, basis.depends), basis)
