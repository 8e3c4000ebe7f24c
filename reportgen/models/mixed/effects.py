"""The random effects b ~ N(0, Σ), given the rows: the linear algebra that every evaluation of a likelihood needs.

With G = Z'WZ, their conditional covariance is H = Σ(I + GΣ)⁻¹, which needs no inverse of Σ, so Σ may be singular.
The first grouping's part of G is block diagonal and is eliminated group by group. What remains is small and dense.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from reportgen.arrays import Floats
from reportgen.models.mixed.groups import GroupingFactor
from reportgen.table import Table

_SPARSE = 0.03  # a share of cells that are filled


class RandomDesign:
    """Z for some rows: (rows, effects), by grouping, then group, then term. A new group has only zeros."""

    def __init__(self, groupings: Sequence[GroupingFactor], table: Table) -> None:
        self.groupings = groupings
        self.codes = [grouping.codes(table) for grouping in groupings]
        self.values = [grouping.matrix(table) for grouping in groupings]
        blocks = []
        for grouping, codes, values in zip(groupings, self.codes, self.values, strict=True):
            k, known = len(grouping.basis), values * (codes >= 0)[:, None]
            columns = np.maximum(codes, 0)[:, None] * k + np.arange(k)
            starts = np.arange(len(table) + 1) * k
            blocks.append(sparse.csr_array((known.ravel(), columns.ravel(), starts), (len(table), grouping.size)))
        self.matrix: Any = sparse.hstack(blocks, format="csr")
        self.transposed: Any = self.matrix.T.tocsr()

    def split(self, stacked: Floats, start: int = 0) -> list[Floats]:
        """(effects, any) as (groups, k, any) for each grouping from `start` on."""
        own = self.groupings[start:]
        parts = np.split(stacked, np.cumsum([grouping.size for grouping in own], dtype=int))
        return [part.reshape(len(g.keys), len(g.basis), -1) for g, part in zip(own, parts, strict=False)]

    def times(self, sigmas: Sequence[Floats], stacked: Floats, start: int = 0) -> Floats:
        """Σ @ (effects, any), for the groupings from `start` on."""
        pairs = zip(sigmas[start:], self.split(stacked, start), strict=True)
        return np.vstack([stacked[:0], *((sigma @ part).reshape(-1, part.shape[2]) for sigma, part in pairs)])

    def products(self, weights: Floats) -> tuple[Floats, list[Any], Floats]:
        """G in three parts: the first grouping's (groups, k, k); k of (groups, others); and (others, others)."""
        size, k = self.groupings[0].size, len(self.groupings[0].basis)
        weighted = self.transposed.copy()
        weighted.data *= weights[weighted.indices]
        whole = weighted @ self.matrix
        within = (weighted @ self.values[0])[:size].reshape(-1, k, k)
        across = [whole[term:size:k, size:] for term in range(k)]
        across = [part if part.nnz < _SPARSE * np.prod(part.shape) else part.toarray() for part in across]
        return within, across, whole[size:, size:].toarray()


class Conditional:
    """`sigmas` holds each grouping's (k, k) covariance, relative to the residual variance."""

    def __init__(self, z: RandomDesign, products: tuple[Floats, list[Any], Floats], sigmas: Sequence[Floats]) -> None:
        self.z, self.sigmas = z, sigmas
        self._within, self._across, rest = products
        first = np.eye(len(sigmas[0])) + self._within @ sigmas[0]
        self._first_inverse = np.linalg.inv(first)
        self._alone = sigmas[0] @ self._first_inverse  # H, if there were no other grouping
        for term, part in enumerate(self._across):
            pieces = [other * self._alone[:, term, [place]] for place, other in enumerate(self._across)]
            rest = rest - part.T @ sum(pieces[1:], pieces[0])
        self._rest = rest
        second = np.eye(len(rest)) + z.times(sigmas, rest, 1).T
        self._second_inverse = np.asarray(np.linalg.inv(second), dtype=np.float64)
        self.log_determinant = float(np.linalg.slogdet(first)[1].sum() + np.linalg.slogdet(second)[1])  # of I + GΣ

    def solve(self, right: Floats) -> tuple[Floats, Floats]:
        """(I + GΣ)⁻¹ `right`, and H `right`, for (effects, any). For Z'Wy they are Z'W(y - Zb) and the modes b."""
        own, others = self.z.split(right)[0], right[self.z.groupings[0].size :]
        alone = self._alone @ own
        others = self._second_inverse @ (others - sum(part.T @ alone[:, i] for i, part in enumerate(self._across)))
        modes = self.z.times(self.sigmas, others, 1)
        own = self._first_inverse @ (own - np.stack([part @ modes for part in self._across], axis=1))
        scores = np.vstack([own.reshape(-1, right.shape[1]), others])
        return scores, self.z.times(self.sigmas, scores)

    @cached_property
    def _linked(self) -> tuple[Floats, list[Floats], Floats]:
        """N, the others' part of H; C N, for C the part of G across groupings; and the diagonal blocks of C N C'."""
        others = self.z.times(self.sigmas, self._second_inverse, 1)
        linked = [part @ others for part in self._across]
        blocks = np.array([[(part * one).sum(axis=1) for one in linked] for part in self._across])
        return others, linked, blocks.transpose(2, 0, 1)

    def gradients(self) -> list[Floats]:
        """The derivatives of the log determinant by each of `sigmas`."""
        inverse = self._first_inverse
        found = [(inverse @ (self._within - self._linked[2] @ inverse.mT)).sum(axis=0)]
        left, right = self.z.split(self._second_inverse, 1), self.z.split(self._rest, 1)
        return found + [np.einsum("gic,gjc->ij", *pair) for pair in zip(left, right, strict=True)]

    def variances(self, rows: Any) -> Floats:
        """z'Hz for each row of a sparse (rows, effects), in which a row has one group of the first grouping."""
        others, linked, blocks = self._linked
        size, k = self.z.groupings[0].size, len(self.sigmas[0])
        first, rest = rows[:, :size].tocoo(), rows[:, size:]
        codes, values = np.zeros(rows.shape[0], dtype=int), np.zeros((rows.shape[0], k))
        codes[first.row], values[first.row, first.col % k] = first.col // k, first.data
        own = self._alone + self._alone @ blocks @ self._alone
        total = np.einsum("ni,nij,nj->n", values, own[codes], values)
        shrunk, cells = np.einsum("nij,nj->ni", self._alone[codes], values), rest.tocoo()
        row, column, counts = cells.row, cells.col, np.diff(rest.indptr)
        parts = -2 * sum(shrunk[row, term] * linked[term][codes[row], column] for term in range(k))
        for place in range(counts.max(initial=0)):
            partner = np.minimum(rest.indptr[row] + place, len(row) - 1)
            parts = parts + (place < counts[row]) * others[column, column[partner]] * cells.data[partner]
        return np.asarray(total + np.bincount(row, parts * cells.data, len(total)))
