"""Projection on the indicators D of some factors, without a dense column for any level.

The factor with most levels is removed by its group means. That leaves normal equations S a = b for the other
factors' levels, which are solved directly or, if they are many, by conjugate gradients.

Alternating projections and LSMR would pass over every row in every round, and need hundreds of rounds where few rows
link the levels. A round here visits only pairs of levels, and the direct solution also gives the rank and leverages.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, cg

from reportgen import limits
from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.models.glm.qr import block_rows, invert, row_squares


class Absorber:
    """`codes` is (rows,) for each factor, the largest first, with every level in use. Weights are above zero."""

    def __init__(self, codes: Sequence[Ints], weights: Floats) -> None:
        self.codes, self.weights = codes, weights
        self.sizes = [int(one.max()) + 1 for one in codes]
        first, self.others = self._indicators(codes)
        self.totals = np.bincount(codes[0], weights)
        self.averaging = sparse.diags_array(1 / self.totals) @ first.T.multiply(weights).tocsr()
        self.shares = self.averaging @ self.others  # the means of the other indicators in each level of the first
        self.direct = sum(self.sizes[1:]) <= limits.ABSORBED_DIRECTLY

    def _indicators(self, codes: Sequence[Ints]) -> tuple[sparse.csr_array, sparse.csr_array]:
        n = len(codes[0])
        parts = [
            sparse.csr_array((np.ones(n), one, np.arange(n + 1)), shape=(n, size))
            for one, size in zip(codes, self.sizes, strict=True)
        ]
        return parts[0], sparse.hstack([sparse.csr_array((n, 0)), *parts[1:]], format="csr")

    @cached_property
    def _products(self) -> sparse.csr_array:
        """The weighted cross products of the other factors' indicators."""
        return sparse.csr_array(self.others.T.multiply(self.weights) @ self.others)

    @cached_property
    def _root(self) -> Floats:
        """L, (other levels, rank), for which L L' is a generalized inverse of S."""
        if not self.others.shape[1]:
            return np.zeros((0, 0))
        whole = self._products.toarray()
        scale = np.sqrt(whole.diagonal())
        left = (whole - (self.shares.T.multiply(self.totals) @ self.shares).toarray()) / np.outer(scale, scale)
        upper, order, rank, _ = lapack.dpstrf(left, tol=1e-10)
        rank = rank if left.max() > 1e-10 else 0  # LAPACK takes the first pivot whatever its size
        root = np.zeros((len(scale), rank))
        root[order[:rank] - 1] = invert(np.triu(upper[:rank, :rank]))
        return np.asarray(root / scale[:, None])

    @cached_property
    def _components(self) -> Sequence[tuple[Ints, Ints]]:
        """For the first factor and each other, the sets of their levels that rows link. Each set costs one level."""
        edges, found = np.cumsum([0, *self.sizes[1:]]), []
        for start, end in pairwise(edges):
            links = self.shares[:, start:end]
            labels = connected_components(sparse.block_array([[None, links], [links.T, None]]), directed=False)[1]
            found.append((labels[: self.sizes[0]], labels[self.sizes[0] :]))
        return found

    @property
    def rank(self) -> int:
        """Of D. It may be too high only for three or more factors that are too large to solve directly."""
        if self.direct:
            return self.sizes[0] + len(self._root.T)
        return sum(self.sizes) - sum(int(labels.max()) + 1 for labels, _ in self._components)

    def effects(self, values: Floats) -> Floats:
        """An a, (levels, columns), that minimizes the weighted |values - D a|² for (rows, columns)."""
        means = self.averaging @ values
        left = values - means[self.codes[0]]
        left *= self.weights[:, None]
        right = self.others.T @ left
        if self.direct:
            rest = self._root @ (self._root.T @ right)
        else:
            sizes = np.sqrt(self.weights @ values**2 * self.weights.max())  # of which rounding error is a share
            rest = np.column_stack([self._iterate(one, size) for one, size in zip(right.T, sizes, strict=True)])
        return np.vstack([means - self.shares @ rest, rest])

    def _iterate(self, right: Floats, size: float) -> Floats:
        whole, shape = self._products, (len(right), len(right))
        normal = LinearOperator(shape, lambda a: whole @ a - self.shares.T @ (self.totals * (self.shares @ a)))
        jacobi = sparse.diags_array(1 / whole.diagonal())
        solved, failed = cg(normal, right, rtol=1e-12, atol=1e-12 * size, maxiter=limits.ABSORBING_ROUNDS, M=jacobi)
        if failed:
            raise InputError("did not converge: too few rows link the levels of the absorbed factors. Absorb fewer.")
        return np.asarray(solved)

    def expand(self, effects: Floats, codes: Sequence[Ints]) -> Floats:
        """D a for rows with these levels. NaN for a new level, coded -1, or for levels that no fitted rows link."""
        total = effects[: self.sizes[0]][codes[0]]
        for start, one, (own, other) in zip(np.cumsum(self.sizes), codes[1:], self._components, strict=False):
            total += effects[start + one]
            total[(one < 0) | (own[codes[0]] != other[one])] = np.nan
        total[codes[0] < 0] = np.nan
        return total

    def variances(self, codes: Sequence[Ints]) -> Floats:
        """d'(D'WD)⁻d for rows with these levels, which times a fitted row's weight is its leverage."""
        if not self.direct:
            return np.full(len(codes[0]), np.nan)
        others, found = self._indicators([np.maximum(one, 0) for one in codes])[1], 1 / self.totals[codes[0]]
        order, step = np.argsort(codes[0]), block_rows(len(self._root))
        for rows in np.split(order, range(step, len(order), step)):
            levels, places = np.unique(codes[0][rows], return_inverse=True)
            found[rows] += row_squares(others[rows] @ self._root - (self.shares[levels] @ self._root)[places])
        return np.asarray(found)
