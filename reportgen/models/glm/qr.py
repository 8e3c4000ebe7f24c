"""Least squares by QR (Golub and Van Loan, chapter 5). Rows enter R block by block, and Q is never formed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy.linalg import lapack, solve_triangular

from reportgen.arrays import Bools, Floats, Ints

BLOCK_CELLS = 1 << 19
QUICK_CONDITION = 3e4


def block_rows(width: int) -> int:
    """Enough rows to repay the cost of building a block, and few enough to stay near the cache."""
    return max(4096, BLOCK_CELLS // max(width, 8))


def absorb(upper: Floats | None, rows: Floats) -> Floats:
    """The R factor of `upper`, (width, width), stacked on `rows`, (any, width). Neither is changed."""
    width = rows.shape[1]
    if upper is None:
        upper = np.zeros((width, width), order="F")
    if not rows.size:
        return upper
    factored: Floats = lapack.dtpqrt(0, min(width, 8 if width < 128 else 24), upper, rows)[0]
    return factored


def r_factor(blocks: Iterable[Floats]) -> Floats:
    """The square R with R'R = A'A, where A is the blocks, each (any, width), stacked."""
    upper: Floats | None = reduce(absorb, blocks, None)
    assert upper is not None, "there is no block to factor"
    return upper


def quick_r_factor(blocks: Iterable[Floats]) -> Floats | None:
    """The R factor of [X y] by Cholesky's method, which is several times as fast. None where that would cost digits.

    The last diagonal element, the root of the residual sum of squares, is not computed.
    """
    products = reduce(np.add, (block.T @ block for block in blocks))
    products[-1, -1] = 2 * products[-1, -1] + 1  # so that a close fit does not pass for an ill-conditioned one
    upper: Floats
    upper, failed = lapack.dpotrf(products)
    return None if failed or not condition(upper) < QUICK_CONDITION else upper


def condition(upper: Floats) -> float:
    """An estimate of the condition number, whatever the units of the columns."""
    return 1 / max(float(lapack.dtrcon(upper / column_norms(upper))[0]), 1e-300)


def back_solve(upper: Floats, right: Floats, *, transposed: bool = False) -> Floats:
    solved: Floats = solve_triangular(upper, right, trans="T" if transposed else "N", check_finite=False)
    return solved


def invert(upper: Floats) -> Floats:
    return back_solve(upper, np.eye(len(upper)))


def column_norms(matrix: Floats) -> Floats:
    return np.sqrt(row_squares(matrix.T))


def row_squares(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return squares


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats  # NaN where aliased
    kept: Bools
    r_factor: Floats  # of the kept columns
    sse: float
    effects: Floats  # Q'y: the square of each is what its column adds to those before it
    aliases: Floats  # each aliased column as a combination of the kept ones

    @property
    def rank(self) -> int:
        return len(self.r_factor)

    @property
    def filled(self) -> Floats:
        """The coefficients that predict: an aliased column counts for nothing."""
        return np.where(self.kept, self.coefficients, 0.0)

    @cached_property
    def inverse(self) -> Floats:
        return invert(self.r_factor)

    def coefficient_rows(self, columns: Ints | Bools) -> Floats:
        """The rows of R^-1 that turn R b into the kept ones among these coefficients."""
        places: Ints = (np.cumsum(self.kept) - 1)[columns][self.kept[columns]]
        return self.inverse[places]

    def absorbing(self, aliased: Bools | slice = slice(None)) -> Bools:
        """The columns that take part in making up the aliased ones, or some of those."""
        parts = np.abs(self.aliases[:, aliased]) * column_norms(self.r_factor)[:, None]
        found = np.zeros(len(self.kept), dtype=bool)
        found[self.kept] = (parts > 1e-8 * parts.sum(axis=0)).any(axis=1)
        return found


def solve(upper: Floats, tolerances: Floats | float) -> Solution:
    """Minimize |y - X b|^2, given the R factor of [X y], (columns + 1, columns + 1).

    As in R, a column is aliased if those before it leave no more than its tolerance of its length unexplained.
    """
    upper = np.array(upper, order="F")
    width = len(upper) - 1
    floors = tolerances * column_norms(upper[:, :width])
    kept = np.ones(width, dtype=bool)
    start = 0
    while (weak := np.flatnonzero(np.abs(upper.diagonal()[start:width]) <= floors[start:])).size:
        column = start + int(weak[0])
        all_weak = len(weak) == width - column
        if all_weak and (column_norms(upper[column:, column:width]) <= floors[column:]).all():
            # No later column adds anything, as when there are more columns than rows.
            kept[column:] = False
            upper[width, width] = np.linalg.norm(upper[column:, width])
            break
        kept[column] = False
        start = column + 1
        # Without its column, this row is one more observation of the columns to its right.
        if upper[column, start:].any():
            upper[start:, start:] = absorb(upper[start:, start:], upper[column:start, start:])
    rows = upper[:width][kept]
    square, effects = rows[:, :width][:, kept], rows[:, width]
    coefficients = np.full(width, np.nan)
    coefficients[kept] = back_solve(square, effects)
    aliases = back_solve(square, rows[:, :width][:, ~kept])
    return Solution(coefficients, kept, square, float(upper[width, width] ** 2), effects, aliases)
