"""Polynomials, orthogonal and raw, in one variable or several."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.formula.arguments import within
from reportgen.formula.learning import Basis, Depends, count_distinct, finite_values, numbered
from reportgen.formula.vectors import Misuse
from reportgen.table import Column


@dataclass(frozen=True, eq=False)
class Orthogonal:
    """Polynomials that are orthonormal over some values, held as their three-term recurrence."""

    centre: float
    constant: float  # the polynomial of degree 0
    shifts: Floats
    norms: Floats  # norms[j] divides degree j; norms[0] is 0

    @classmethod
    def learn(cls, values: Floats, degree: int) -> Orthogonal:
        centre, constant = float(values.mean()), len(values) ** -0.5
        x = values - centre
        shifts, norms = np.zeros(degree), np.zeros(degree + 1)
        previous, current, following = np.zeros_like(x), np.full_like(x, constant), np.empty_like(x)
        for j in range(degree):
            # In place, because each of these is as long as the data.
            np.multiply(x, current, out=following)
            shifts[j] = following @ current
            following -= np.multiply(previous, norms[j], out=previous)
            following -= np.multiply(current, shifts[j], out=previous)
            norms[j + 1] = np.sqrt(following @ following)
            following /= norms[j + 1]
            previous, current, following = current, following, previous
        return cls(centre, constant, shifts, norms)

    def __call__(self, values: Floats) -> Floats:
        x = values - self.centre
        out = np.empty((len(x), len(self.shifts)), order="F")
        for j, shift in enumerate(self.shifts):
            column = np.subtract(x, shift, out=out[:, j])
            column *= out[:, j - 1] if j else self.constant
            column -= self.norms[j] * (out[:, j - 2] if j > 1 else self.constant)
            column /= self.norms[j + 1]
        return out


def poly(x: Column, /, *others: Column, degree: int = 1, raw: bool = False) -> Basis:
    within("degree", degree, 1, limits.DEGREE)
    if math.comb(degree + len(others) + 1, degree) > limits.MODEL_COLUMNS:
        raise Misuse(f"has more than {limits.MODEL_COLUMNS:,} columns. Lower the degree.")
    parts = [partial(_powers, degree) if raw else _orthogonal(column, degree) for column in (x, *others)]
    depends = Depends.NOTHING if raw else Depends.CODING
    if not others:
        return Basis(parts[0], numbered(degree), depends, powers=raw)
    exponents = list(_exponents(len(parts), degree))[1:]
    return Basis(partial(_products, parts, exponents), tuple(".".join(map(str, e)) for e in exponents), depends)


def _orthogonal(column: Column, degree: int) -> Callable[[Floats], Floats]:
    values = finite_values(column)
    if (distinct := count_distinct(values, degree + 1)) <= degree:
        raise Misuse(
            f"needs more than {degree} distinct values, and the fitted rows have {distinct}. Lower the degree."
        )
    return Orthogonal.learn(values, degree)


def _powers(degree: int, x: Floats) -> Floats:
    out = np.empty((len(x), degree), order="F")
    out[:, 0] = x
    for j in range(1, degree):
        np.multiply(out[:, j - 1], x, out=out[:, j])
    return out


def _exponents(variables: int, degree: int) -> Iterator[tuple[int, ...]]:
    """Every choice of exponents with at most this total; the first variable's changes fastest."""
    if not variables:
        yield ()
        return
    for last in range(degree + 1):
        yield from ((*rest, last) for rest in _exponents(variables - 1, degree - last))


def _products(parts: Sequence[Callable[[Floats], Floats]], exponents: list[tuple[int, ...]], *xs: Floats) -> Floats:
    bases = [part(x) for part, x in zip(parts, xs, strict=True)]
    out = np.ones((len(xs[0]), len(exponents)), order="F")
    for j, powers in enumerate(exponents):
        for basis, power in zip(bases, powers, strict=True):
            if power:
                out[:, j] *= basis[:, power - 1]
    return out


def cbind(first: Column, /, *rest: Column) -> Basis:
    return Basis(_side_by_side, numbered(1 + len(rest)), Depends.NOTHING)


def _side_by_side(*xs: Floats) -> Floats:
    return np.array(xs).T
