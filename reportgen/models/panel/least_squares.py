"""One or two stages of least squares, on columns that are already weighted and rid of any absorbed factors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.models.glm.covariance import LEVERAGE_POWERS, SINGULAR, Covariance
from reportgen.models.glm.qr import Solution, block_rows, r_factor, solve
from reportgen.models.panel.results import Test


@dataclass(frozen=True, eq=False)
class Errors:
    """How standard errors are made, and what the absorbed factors add to those of the columns."""

    kind: str
    clusters: Ints | None
    rank: int = 0
    leverage: Floats | float = 0.0

    def totals(self, scores: Floats) -> Floats:
        """(rows, columns) summed within each independent unit."""
        if self.clusters is None:
            return scores
        return np.array([np.bincount(self.clusters, column) for column in scores.T], dtype=float).T


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Minimizes |y - P x b|², where `projected` is P x, (rows, columns): x itself, or its fit on the instruments."""

    y: Floats
    x: Floats
    projected: Floats
    tolerances: Floats | float
    errors: Errors

    @cached_property
    def solution(self) -> Solution:
        step = block_rows(self.x.shape[1])
        blocks = (slice(start, start + step) for start in range(0, len(self.y), step))
        return solve(r_factor(np.column_stack([self.projected[b], self.y[b]]) for b in blocks), self.tolerances)

    @cached_property
    def residuals(self) -> Floats:
        return self.y - self.x @ self.solution.filled

    @property
    def df_residual(self) -> int:
        return len(self.y) - self.solution.rank - self.errors.rank

    @property
    def dispersion(self) -> float:
        return float(self.residuals @ self.residuals) / self.df_residual if self.df_residual > 0 else nan

    def whiten(self, matrix: Floats) -> Floats:
        """Its kept columns times R⁻¹, which makes those of `projected` orthonormal."""
        inverse = np.zeros((matrix.shape[1], self.solution.rank))
        inverse[self.solution.kept] = self.solution.inverse
        return matrix @ inverse

    @cached_property
    def covariance(self) -> Covariance:
        """With the corrections that sandwich makes for the model that has a column for every absorbed level."""
        errors, n, df = self.errors, len(self.y), self.df_residual
        if errors.kind == "classical" or df <= 0:
            return Covariance(self.solution, self.dispersion, df, None)
        scores, pulls, factor = self.whiten(self.projected), self.residuals, n / df if errors.kind == "HC1" else 1.0
        if power := LEVERAGE_POWERS.get(errors.kind):
            spare = np.abs(1 - errors.leverage - np.einsum("ij,ij->i", self.whiten(self.x), scores))
            pulls = pulls / np.where(spare > 1e-10, spare, np.inf) ** power
        scores *= pulls[:, None]
        totals = errors.totals(scores)
        if errors.clusters is not None:
            factor, df = len(totals) / (len(totals) - 1) * (n - 1) / df, len(totals) - 1
        return Covariance(self.solution, self.dispersion, df, r_factor([totals]).T * np.sqrt(factor))

    def test(self, columns: Ints | Bools) -> Test:
        statistic, df, p_value = self.covariance.joint_test(np.arange(self.x.shape[1])[columns])
        return Test(statistic, p_value, df, self.covariance.df)

    def score_test(self, further: Floats, df: int) -> float:
        """The robust chi-squared that the residuals are unrelated to the `df` directions that `further` adds."""
        basis = self.whiten(self.projected)
        beyond = np.linalg.svd(further - basis @ (basis.T @ further), full_matrices=False)[0][:, :df]
        totals = self.errors.totals(beyond * self.residuals[:, None])
        weights, _, rank, _ = np.linalg.lstsq(totals, np.ones(len(totals)), rcond=SINGULAR)
        return float((totals @ weights).sum()) if rank == df < len(totals) else nan
