"""The random terms of a formula, such as (x | g), as grouping factors and the columns whose effects vary by them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula import Call, Design, Formula, Node, deparse, names_in
from reportgen.formula.variables import Categorical, learn_variable
from reportgen.models.glm.qr import invert, r_factor
from reportgen.models.wald import independent_columns
from reportgen.table import Table


@dataclass(frozen=True, eq=False)
class GroupingFactor:
    """One factor, with its k effects. Those of one design are correlated, and those of different designs are not."""

    name: str
    factors: tuple[Categorical, ...]
    keys: Ints  # the combinations of their levels that occur, sorted
    designs: tuple[Design, ...]
    basis: Floats  # (k, k). It makes each design's columns orthonormal, so that units and origins do not matter

    @property
    def size(self) -> int:
        return len(self.keys) * len(self.basis)

    @property
    def columns(self) -> list[str]:
        return [name for factor in self.factors for name in names_in(factor.node)]

    @cached_property
    def terms(self) -> list[str]:
        return [name for design in self.designs for name in design.names]

    @cached_property
    def free(self) -> tuple[Ints, ...]:
        """The places of the parameters in the Cholesky factor of the effects' covariance."""
        return np.nonzero(block_diag(*(np.tri(len(design.names)) for design in self.designs)))

    def labels(self) -> list[str]:
        codes = np.unravel_index(self.keys, [len(factor.levels) for factor in self.factors])
        columns = ([factor.levels[code] for code in own] for factor, own in zip(self.factors, codes, strict=True))
        return [":".join(parts) for parts in zip(*columns, strict=True)]

    def codes(self, table: Table) -> Ints:
        """Each row's group, or -1 for a new one. New rows may lack the column altogether."""
        if not all(name in table for name in self.columns):
            return np.full(len(table), -1)
        keys = _keys(self.factors, table)
        places = np.searchsorted(self.keys[:-1], keys)
        return np.where(self.keys[places] == keys, places, -1)

    def matrix(self, table: Table) -> Floats:
        """(rows, k), in the orthonormal basis."""
        if absent := [name for design in self.designs for name in design.formula.predictors if name not in table]:
            raise InputError(f'has no column "{absent[0]}", and a random slope needs it. Add it to the new rows.')
        return np.hstack([design.matrix(table) for design in self.designs]) @ self.basis


def learn_groupings(formula: Formula, table: Table, weights: Floats) -> list[GroupingFactor]:
    """The one with the most effects comes first."""
    designs: dict[tuple[Node, ...], dict[object, Design]] = {}
    for bar in formula.specials:
        whole = Formula.parse(Call("~", (formula.response, bar.args[0])), list(table.columns))
        if whole.specials or whole.offsets or not (whole.terms or whole.intercept):
            raise InputError(f"has ({deparse(bar)}), which needs 1 or predictors before the bar, as in (1 + x | g).")
        parts = [(whole.terms, whole.intercept)]
        if bar.function == "||":
            parts = [((), True)] if whole.intercept else []
            parts += [((term,), False) for term in whole.terms]
        for nodes in _factors(bar.args[1]):
            for part in parts:
                own = Formula(whole.response, *part, (), whole.node)
                designs.setdefault(nodes, {})[part] = Design.learn(own, table)
    groupings = [_learn(nodes, tuple(own.values()), table, weights) for nodes, own in designs.items()]
    return sorted(groupings, key=lambda grouping: -grouping.size)


def _factors(node: Node) -> Iterator[tuple[Node, ...]]:
    """Each grouping factor, as the parts that are crossed in it. As in lme4, a/b stands for b:a and a."""
    match node:
        case Call("(", (inner,)):
            yield from _factors(inner)
        case Call("/", (outer, inner)):
            parents = list(_factors(outer))
            yield from ((*child, *parents[0]) for child in _factors(inner))
            yield from parents
        case Call(":", (left, right)):
            yield from ((*first, *second) for first in _factors(left) for second in _factors(right))
        case _:
            yield (node,)


def _learn(nodes: Sequence[Node], designs: tuple[Design, ...], table: Table, weights: Floats) -> GroupingFactor:
    name, bases = ":".join(map(deparse, nodes)), []
    variables = (learn_variable(Call("factor", (node,)), table) for node in nodes)
    factors = tuple(variable for variable in variables if isinstance(variable, Categorical))
    if len(keys := np.unique(_keys(factors, table)[weights > 0])) < 2:
        raise InputError(f"has only one group of {name} in the fitted rows. Remove its random term.")
    for design in designs:
        matrix = design.matrix(table) * np.sqrt(weights / len(table))[:, None]
        if not (kept := independent_columns(design, matrix)).all():
            raise InputError(
                f"has a random slope of {design.names[kept.argmin()]} by {name}, but that column is constant or "
                "follows from the others before the bar. Remove it."
            )
        bases.append(invert(r_factor([matrix])))
    return GroupingFactor(name, factors, keys, designs, block_diag(*bases))


def _keys(factors: Sequence[Categorical], table: Table) -> Ints:
    codes = np.array([factor.codes(table) for factor in factors])
    keys = np.ravel_multi_index(tuple(codes), [len(factor.levels) for factor in factors], mode="clip")
    return np.where((codes < 0).any(axis=0), -1, keys)
