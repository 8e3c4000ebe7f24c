"""What there is to fit: one candidate's response, weights, offset and columns on some rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Call, Design, names_in
from reportgen.models.glm.families import Family, family_of
from reportgen.models.glm.left_side import LeftSide
from reportgen.models.glm.qr import block_rows
from reportgen.table import Table

HELD_CELLS = 1 << 24  # 128 MB
EXTREME = 1e140


@dataclass(frozen=True, eq=False)
class Clusters:
    codes: Ints
    count: int  # of those with any weight, which have the codes below this

    @classmethod
    def of(cls, codes: Ints, weights: Floats | None) -> Clusters:
        present = np.bincount(codes, weights) > 0
        # A cluster without weight counts for nothing, so it may share a code with any other.
        return cls(np.maximum(np.cumsum(present) - 1, 0)[codes], int(present.sum()))


@dataclass(frozen=True, eq=False)
class Problem:
    candidate: Candidate
    table: Table
    design: Design
    family: Family
    left_side: LeftSide
    y: Floats
    weights: Floats | None
    offset: Floats | None
    trials: Floats | None  # of cbind(successes, failures); they are part of `weights`
    columns: Ints | None = None  # of the design, where only some are fitted
    held: tuple[tuple[slice, Floats], ...] = ()

    @classmethod
    def pose(cls, candidate: Candidate, table: Table, left_side: LeftSide | None = None) -> Problem:
        """A fold passes the whole's `left_side`, which was checked there and names the same event."""
        family = family_of(candidate.options)
        learnt = left_side
        if learnt is None or learnt.learns:
            learnt = LeftSide.learn(candidate.formula.response, table, family)
        y, weights, trials = learnt.weighted(candidate, table)
        if left_side is None:
            learnt.check(y, weights, table, family)
        design = Design.learn(candidate.formula, table, fold=left_side is not None)
        offset = design.offset(table)
        if left_side is None:
            inputs = {"the response": y, "the weights": weights, "the offset": offset}
            # A function such as scale() squares its column out of the model matrix's sight. A log makes it small.
            for node in candidate.formula.variables:
                if isinstance(node, Call) and not node.function.startswith("log"):
                    inputs |= {name: table[name].values for name in names_in(node)}
            for name, values in inputs.items():
                if values is not None:
                    check_sizes([name], np.abs(values).max(keepdims=True, where=np.isfinite(values), initial=0))
        return cls(candidate, table, design, family, learnt, y, weights, offset, trials)

    @property
    def width(self) -> int:
        return len(self.design.names if self.columns is None else self.columns)

    @property
    def tolerances(self) -> Floats:
        tolerances = self.design.tolerances
        return tolerances if self.columns is None else tolerances[self.columns]

    @property
    def intercept(self) -> bool:
        return self.candidate.formula.intercept

    @property
    def fixed_span(self) -> bool:
        """Whether this is plain least squares in which nothing learnt from the rows changes a prediction."""
        learns = self.design.span_learns or self.design.penalties or self.left_side.learns
        return self.family.least_squares and not learns and not self.candidate.options.smearing

    @cached_property
    def penalized(self) -> Bools:
        """The design's columns that belong to smooths."""
        return np.isin(self.design.assign, [penalty.term for penalty in self.design.penalties])

    @cached_property
    def n(self) -> int:
        """Rows of weight zero are not observations."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @cached_property
    def clusters(self) -> Clusters | None:
        name = self.candidate.cluster
        if name is None:
            return None
        column = self.table[name]
        codes = column.values if column.coded else np.unique(column.values, return_inverse=True)[1]
        clusters = Clusters.of(codes, self.weights)
        if clusters.count < 2:
            raise InputError(
                f'clustered standard errors need two clusters or more, but "{name}" has one value in the rows fitted. '
                "Cluster by another column, or use `std_errors: HC3`.",
                key=self.candidate.key,
            )
        return clusters

    @property
    def pass_cost(self) -> float:
        """Roughly the nanoseconds of one round of reweighting, for choosing a method by size and not by the clock."""
        return len(self.y) * (self.width**2 / 10 + 40)

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """The model matrix, a few rows at a time. The blocks must not be written to."""
        for rows, matrix in self.held or matrix_blocks(self.design, self.table):
            yield rows, matrix if self.columns is None else matrix[:, self.columns]

    def weighted_blocks(self) -> Iterator[Floats]:
        """The rows of the least-squares problem, in blocks of (rows, width + 1)."""
        for rows, matrix in self.blocks():
            yield augment(matrix, self.target(rows), None if self.weights is None else self.weights[rows])

    def hold(self) -> Problem:
        """The same problem with its matrix in memory, if that is small enough, for work of many passes."""
        if self.held or len(self.y) * len(self.design.names) > HELD_CELLS:
            return self
        return replace(self, held=tuple(matrix_blocks(self.design, self.table)))

    def linear(self, coefficients: Floats) -> Floats:
        eta = np.empty(len(self.y))
        for rows, matrix in self.blocks():
            eta[rows] = matrix @ coefficients
        return eta if self.offset is None else eta + self.offset

    def weigh(self, values: Floats, rows: slice = slice(None)) -> Floats:
        return values if self.weights is None else values * self.weights[rows]

    def target(self, rows: slice = slice(None)) -> Floats:
        """What least squares regresses: the response less the offset."""
        return self.y[rows] if self.offset is None else self.y[rows] - self.offset[rows]


def check_sizes(names: Sequence[str], sizes: Floats) -> None:
    """Refuse a column whose largest absolute value, in `sizes`, would overflow or vanish when squared."""
    if (bad := ~(sizes < EXTREME) | ((sizes > 0) & (sizes < 1 / EXTREME))).any():
        name = names[int(bad.argmax())]
        raise InputError(f"the values of {name} are too far from 1 in size to be squared. Put them in other units.")


def matrix_blocks(design: Design, table: Table) -> Iterator[tuple[slice, Floats]]:
    for rows, block in table.blocks(block_rows(len(design.names))):
        yield rows, design.matrix(block)


def augment(matrix: Floats, y: Floats, weights: Floats | None) -> Floats:
    """[X y], with each row times the root of its weight."""
    joined = np.empty((len(y), matrix.shape[1] + 1), order="F")
    if weights is None:
        joined[:, :-1], joined[:, -1] = matrix, y
    else:
        roots = np.sqrt(weights)
        np.multiply(matrix, roots[:, None], out=joined[:, :-1])
        joined[:, -1] = y * roots
    return joined
