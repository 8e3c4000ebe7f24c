"""One pass over the rows for many least-squares candidates.

Each fold's rows are factored once, over the union of the candidates' columns and responses.
Any candidate on any set of folds is then a small QR of some columns of stacked R factors.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.formula import Design
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import absorb, block_rows, r_factor
from reportgen.resampling.folds import Folds

PASS_COLUMNS = 20  # a pass of its own costs a candidate as much as factoring this many columns
MOST_CELLS = 1 << 25  # in all the folds' R factors


def column_keys(design: Design) -> list[Hashable]:
    """Designs learnt from the same rows have equal keys for equal columns."""
    labels = ["", *(term.label for term in design.formula.terms)]
    seen: Counter[Hashable] = Counter()
    keys: list[Hashable] = []
    for term, name in zip(design.assign, design.names, strict=True):
        seen[labels[term], name] += 1
        keys.append((labels[term], name, seen[labels[term], name]))
    return keys


@dataclass(eq=False)
class Union:
    """Problems on the same rows and weights, and the R factors of all their columns."""

    folds: Folds | None
    problems: list[Problem] = field(default_factory=list)
    places: dict[Hashable, int] = field(default_factory=dict)
    columns: dict[Problem, Ints] = field(default_factory=dict)  # each problem's places, with its response's last

    def saves_work(self, problem: Problem, keys: list[Hashable]) -> bool:
        width = len(self.places) + sum(key not in self.places for key in keys)
        cheaper = width**2 <= len(self.places) ** 2 + len(keys) ** 2 + PASS_COLUMNS**2
        return cheaper and problem.candidate.weights == self.problems[0].candidate.weights

    def add(self, problem: Problem, keys: list[Hashable]) -> None:
        self.problems.append(problem)
        self.columns[problem] = np.array([self.places.setdefault(key, len(self.places)) for key in keys])

    def whole(self, problem: Problem) -> Floats:
        """The R factor of the problem's weighted [X y] on every row."""
        return r_factor([self._whole[:, self.columns[problem]]])

    def training(self, problem: Problem, fold: int) -> Floats:
        """The same, on the rows that this fold is predicted from."""
        return r_factor([self._training[fold][:, self.columns[problem]]])

    @cached_property
    def _whole(self) -> Floats:
        return r_factor(self._parts)

    @cached_property
    def _training(self) -> list[Floats]:
        before = _preceding(self._parts)
        if self.folds and self.folds.kind == "rolling":
            return before
        after = _preceding(self._parts[::-1])[::-1]
        return list(map(absorb, before, after))

    @cached_property
    def _parts(self) -> list[Floats]:
        """The R factor of each fold's rows, (places, places)."""
        if self.folds is None:
            return [r_factor(matrix for _, matrix in self._blocks())]
        parts = [np.zeros((len(self.places), len(self.places))) for _ in range(self.folds.count)]
        for rows, matrix in self._blocks():
            labels = self.folds.labels[rows]
            order = np.argsort(labels, kind="stable")
            for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
                fold = labels[members[0]]
                parts[fold] = absorb(parts[fold], matrix[members])
        return parts

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        first = self.problems[0]
        for rows, table in first.table.blocks(block_rows(len(self.places))):
            matrix = np.empty((len(table), len(self.places)), order="F")
            filled = 0
            for problem in self.problems:
                places = self.columns[problem]
                if len(new := np.flatnonzero(places[:-1] >= filled)):
                    matrix[:, filled : filled + len(new)] = problem.design.matrix(table)[:, new]
                if places[-1] >= filled:
                    matrix[:, places[-1]] = problem.target(rows)
                filled = max(filled, places.max() + 1)
            if first.weights is not None:
                matrix *= np.sqrt(first.weights[rows])[:, None]
            yield rows, matrix


def _preceding(parts: Sequence[Floats]) -> list[Floats]:
    """For each R factor, that of all those before it."""
    totals = [np.zeros_like(parts[0])]
    for part in parts[:-1]:
        totals.append(absorb(totals[-1], part))
    return totals


def shares_folds(problem: Problem, folds: Folds) -> bool:
    """Whether the columns learnt from all the rows give each fold the fit that its own would."""
    small = folds.count * (problem.width + 1) ** 2 <= MOST_CELLS
    return problem.fixed_span and folds.kind != "loo" and small


def unite(problems: Sequence[Problem], folds: Folds | None) -> dict[Problem, Union]:
    """Group the problems for which sharing saves work. The widest go first, as the others often lie within them."""
    unions: list[Union] = []
    found = {}
    for problem in sorted(problems, key=lambda problem: -problem.width):
        formula = problem.candidate.formula
        keys = [*column_keys(problem.design), (formula.response, *formula.offsets)]
        union = next((union for union in unions if union.saves_work(problem, keys)), None)
        if union is None:
            unions.append(union := Union(folds))
        union.add(problem, keys)
        found[problem] = union
    return found
