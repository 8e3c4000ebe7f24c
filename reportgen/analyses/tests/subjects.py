"""Rows of repeated measurements, matched up by subject."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula.natural_order import shown_order
from reportgen.table import Column


@dataclass(frozen=True, eq=False)
class Subjects:
    """Those with every measurement."""

    levels: tuple[tuple[str, ...], ...]  # of each factor
    within: tuple[int, ...]  # the factors that vary within subjects; one other may put them in groups
    wide: Floats  # (measurements, subjects), with the last factor varying fastest
    groups: Ints  # (subjects,)

    @property
    def between(self) -> tuple[int, ...]:
        return tuple(factor for factor in range(len(self.levels)) if factor not in self.within)

    @property
    def cells(self) -> list[tuple[str, ...]]:
        """Each combination of levels, in the order in which they are shown."""
        return list(product(*map(shown_order, self.levels)))

    def values(self, cell: tuple[str, ...]) -> Floats:
        codes = [levels.index(level) for levels, level in zip(self.levels, cell, strict=True)]
        measured = self.wide.reshape(*(len(self.levels[factor]) for factor in self.within), -1)
        group = codes[self.between[0]] if self.between else 0
        return np.asarray(measured[tuple(codes[factor] for factor in self.within)][self.groups == group])

    def group_means(self, values: Floats) -> Floats:
        """For (any, subjects), each subject's group's mean."""
        sums = np.array([np.bincount(self.groups, row) for row in values])
        return np.asarray((sums / np.bincount(self.groups))[:, self.groups])

    @property
    def residuals(self) -> Floats:
        """The measurements, less the means of their cell and of their subject."""
        centred = self.wide - self.group_means(self.wide)
        return np.ravel(centred - centred.mean(axis=0))


def match(y: Floats, subjects: Column, factors: Mapping[str, Column]) -> Subjects:
    """A factor that no subject has two levels of is between subjects."""
    columns, count = list(factors.values()), len(subjects.levels)
    rows = np.unique(subjects.values, return_index=True)[1]  # each subject's first
    within = tuple(i for i, one in enumerate(columns) if (one.values != one.values[rows][subjects.values]).any())
    within = within if columns[1:] else (0,)
    between = [(name, one) for i, (name, one) in enumerate(factors.items()) if i not in within]
    if between[1:]:
        problem = f"{between[0][0]} and {between[1][0]} are both the same in all of a subject's rows"
        raise InputError(f'{problem}, and only one may be. Put the formula under "models".')
    sizes = [len(columns[i].levels) for i in within]
    places = np.ravel_multi_index([columns[i].values for i in within], sizes)
    if len(np.unique(places * count + subjects.values)) < len(y):
        names = " and ".join(name for i, name in enumerate(factors) if i in within)
        problem = f"a subject has several rows at one level of {names}. Average them with data.aggregate"
        raise InputError(f"{problem}, or give each subject a name that no other has.", ("test", "subject"))
    complete = np.bincount(subjects.values) == prod(sizes)
    kept, wide = complete[subjects.values], np.empty((prod(sizes), complete.sum()))
    wide[places[kept], (complete.cumsum() - 1)[subjects.values[kept]]] = y[kept]
    groups = np.zeros(complete.sum(), dtype=int)
    for name, column in between:
        groups = column.values[rows][complete]
        if (members := np.bincount(groups, minlength=len(column.levels))).min() < 2:
            problem = f'the group "{column.levels[members.argmin()]}" of {name} has fewer than two subjects with every'
            raise InputError(f"{problem} measurement. Leave it out with data.filter.")
    if columns[1:] and complete.sum() < 2:
        problem = f"needs two subjects or more with a row for every combination of {' and '.join(factors)}."
        raise InputError(f"{problem} Where subjects in different groups share a name, give each its own.")
    return Subjects(tuple(one.levels for one in columns), within, wide, groups)
