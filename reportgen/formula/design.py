"""The model matrix: learnt once from the fitted rows, then made for any block of rows."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import InputError
from reportgen.formula.deparser import deparse
from reportgen.formula.expression import brief
from reportgen.formula.learning import Depends
from reportgen.formula.nodes import Call, Name, Node, Number, names_in
from reportgen.formula.terms import Formula, Term
from reportgen.formula.variables import Categorical, Numeric, Variable, learn_variable
from reportgen.table import Table

_TOLERANCE = 1e-7
_POWER_TOLERANCE = 1e-13


class SmoothPenalty(NamedTuple):
    term: int  # numbered as in `assign`
    columns: slice
    matrix: Floats  # E, with S = E'E


@dataclass(frozen=True, eq=False)
class _Part:
    """A variable as one term codes it."""

    variable: Variable
    full: bool  # a factor has a column for every level, in place of contrasts

    @cached_property
    def suffixes(self) -> tuple[str, ...]:
        return self.variable.suffixes if isinstance(self.variable, Numeric) else self.variable.suffixes(self.full)


@dataclass(frozen=True, eq=False)
class Design:
    formula: Formula
    variables: Mapping[Node, Variable]
    _terms: tuple[tuple[_Part, ...], ...]
    _offsets: tuple[Numeric, ...]

    @classmethod
    def learn(cls, formula: Formula, table: Table, *, fold: bool = False) -> Design:
        """In a `fold`, a factor may be left with one level, and then has no contrasts."""
        variables = {node: learn_variable(node, table) for node in formula.variables}
        for variable in variables.values():
            if isinstance(variable, Categorical) and len(variable.levels) < (1 if fold else 2):
                found = f'only the level "{variable.levels[0]}"' if variable.levels else "no level"
                raise InputError(f"{brief(variable.node)} has {found} in the fitted rows. Remove it from the formula.")
        offsets = tuple(_learn_offset(node, table) for node in formula.offsets)
        design = cls(formula, variables, _code_terms(formula, variables), offsets)
        design._check_size(len(table))
        return design

    @property
    def factor_columns(self) -> tuple[str, ...]:
        """The column behind each term that is a factor by itself."""
        return tuple(term.columns[0] for term in self.formula.terms if term.label in self.levels)

    @cached_property
    def names(self) -> tuple[str, ...]:
        names = ["(Intercept)"] * self.formula.intercept
        for parts in self._terms:
            labels = [[deparse(part.variable.node) + suffix for suffix in part.suffixes] for part in parts]
            names += (":".join(cell[::-1]) for cell in product(*labels[::-1]))
        return tuple(names)

    @cached_property
    def assign(self) -> Ints:
        return np.repeat(np.arange(len(self._terms) + 1), [int(self.formula.intercept), *self._widths])

    @cached_property
    def slices(self) -> tuple[slice, ...]:
        """The columns of each of the formula's terms."""
        edges = np.cumsum([int(self.formula.intercept), *self._widths]).tolist()
        return tuple(map(slice, edges, edges[1:]))

    @cached_property
    def tolerances(self) -> Floats:
        """How nearly dependent each column must be to count as aliased. Powers are close by nature."""
        raised = {base for node in self.variables if (base := _raised(node))}
        tolerances = np.full(len(self.assign), _TOLERANCE)
        for (first, *others), columns in zip(self._terms, self.slices, strict=True):
            variable = first.variable
            if others or not isinstance(variable, Numeric):
                continue
            if variable.node in raised or _raised(variable.node) or (variable.basis and variable.basis.powers):
                tolerances[columns] = _POWER_TOLERANCE
        return tolerances

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        return {deparse(variable.node): variable.levels for variable in self.factors}

    @cached_property
    def penalties(self) -> tuple[SmoothPenalty, ...]:
        return tuple(
            SmoothPenalty(number, columns, variable.basis.penalty)
            for number, (parts, columns) in enumerate(zip(self._terms, self.slices, strict=True), 1)
            if isinstance(variable := parts[0].variable, Numeric) and variable.basis
            if variable.basis.penalty is not None
        )

    @cached_property
    def learns(self) -> bool:
        """Whether the columns depend on the fitted rows other than through which levels occur."""
        return any(variable.depends > Depends.LEVELS for variable in (*self.variables.values(), *self._offsets))

    @cached_property
    def span_learns(self) -> bool:
        """Whether the fit would change if the columns were learnt from other rows."""
        if any(offset.depends > Depends.LEVELS for offset in self._offsets):
            return True
        for term in self.formula.terms:
            for node in term.variables:
                depends, margin = self.variables[node].depends, frozenset(term.variables) - {node}
                if depends == Depends.ROWS or (depends == Depends.CODING and margin not in self.formula.term_sets):
                    return True
        return False

    def predictors_in(self, columns: Ints | Bools) -> list[str]:
        """The data's columns from which these of its own are made."""
        terms = (self.formula.terms[number - 1] for number in self.assign[columns] if number)
        return list(dict.fromkeys(name for term in terms for name in term.columns))

    def matrix(self, table: Table) -> Floats:
        """The columns for these rows. An unseen level makes its whole row NaN."""
        out = np.empty((len(table), len(self.assign)), order="F")
        if self.formula.intercept:
            out[:, 0] = 1
        block = _Block(table, {id(variable): variable.codes(table) for variable in self.factors})
        for parts, columns in zip(self._terms, self.slices, strict=True):
            block.write(parts, out[:, columns])
        for codes in block.codes.values():
            if codes.min(initial=0) < 0:
                out[codes < 0] = np.nan
        return out

    def offset(self, table: Table) -> Floats | None:
        return reduce(np.add, (offset.columns(table)[:, 0] for offset in self._offsets)) if self._offsets else None

    @cached_property
    def factors(self) -> list[Categorical]:
        return [variable for variable in self.variables.values() if isinstance(variable, Categorical)]

    @cached_property
    def _widths(self) -> list[int]:
        return [math.prod(len(part.suffixes) for part in parts) for parts in self._terms]

    def _check_size(self, rows: int) -> None:
        width = self.formula.intercept + sum(self._widths)
        for factor in self.factors:
            if len(factor.levels) > limits.FACTOR_LEVELS:
                raise InputError(
                    f"{brief(factor.node)} has {len(factor.levels):,} levels, and the limit in a formula is "
                    f"{limits.FACTOR_LEVELS:,}. Remove it or merge its levels. To give each level its own intercept in "
                    f"least squares, move it to `absorb: [{', '.join(names_in(factor.node))}]`."
                )
        if width <= limits.MODEL_COLUMNS and width * rows <= limits.MODEL_CELLS:
            return
        most = max(self._widths)
        widest = self.formula.terms[self._widths.index(most)].label[:100]
        remedy = f"{widest} alone has {most:,}: remove it or merge its levels." if most > 1 else "Use fewer terms."
        raise InputError(
            f"makes a model matrix of {rows:,} rows and {width:,} columns, and the limits are "
            f"{limits.MODEL_COLUMNS:,} columns and {limits.MODEL_CELLS:,} cells. {remedy}"
        )


class _Block:
    """Some rows, with the columns of each variable that is in an interaction made only once."""

    def __init__(self, table: Table, codes: Mapping[int, Ints]) -> None:
        self.table, self.codes = table, codes
        self.made: dict[tuple[int, bool], Floats] = {}

    def write(self, parts: Sequence[_Part], out: Floats) -> None:
        if len(parts) > 1:
            with np.errstate(over="ignore", invalid="ignore"):
                _multiply(reduce(_multiply, map(self.columns, parts[:-1])), self.columns(parts[-1]), out)
        elif isinstance(variable := parts[0].variable, Numeric):
            out[:] = variable.columns(self.table)
        else:
            variable.write(self.codes[id(variable)], parts[0].full, out)

    def columns(self, part: _Part) -> Floats:
        if (key := (id(part.variable), part.full)) not in self.made:
            self.made[key] = np.empty((len(self.table), len(part.suffixes)), order="F")
            self.write([part], self.made[key])
        return self.made[key]


def _multiply(left: Floats, right: Floats, out: Floats | None = None) -> Floats:
    """Every product of a column from each, with the left changing fastest."""
    width = left.shape[1]
    if out is None:
        out = np.empty((len(left), width * right.shape[1]), order="F")
    for j in range(right.shape[1]):
        np.multiply(left, right[:, j, None], out=out[:, j * width : (j + 1) * width])
    return out


def _code_terms(formula: Formula, variables: Mapping[Node, Variable]) -> tuple[tuple[_Part, ...], ...]:
    """R's rule: a factor gets contrasts where the rest of its term lies within an earlier term.

    Without an intercept, the first factor keeps all its levels in any case.
    """
    earlier: defaultdict[Node, set[int]] = defaultdict(set)
    needs_constant = not formula.intercept
    coded = []
    for number, term in enumerate(formula.terms):
        parts = []
        for node in term.variables:
            full = False
            if isinstance(variables[node], Categorical):
                full, needs_constant = needs_constant or not _has_margin(term, node, earlier), False
            parts.append(_Part(variables[node], full))
        for node in term.variables:
            earlier[node].add(number)
        coded.append(tuple(parts))
    return tuple(coded)


def _has_margin(term: Term, without: Node, earlier: Mapping[Node, set[int]]) -> bool:
    holders = [earlier[node] for node in term.variables if node != without]
    return not holders or bool(set.intersection(*holders))


def _learn_offset(node: Node, table: Table) -> Numeric:
    offset = learn_variable(node, table)
    if not isinstance(offset, Numeric):
        raise InputError(f"{brief(node)} needs numbers. Use a column of numbers, or as.numeric().")
    return offset


def _raised(node: Node) -> Node | None:
    """The column of which this is a whole power."""
    match node:
        case Call("I", (Call("^", (Name() as base, Number(power))),)) if power >= 2 and power % 1 == 0:
            return base
    return None
