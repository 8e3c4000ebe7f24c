"""The covariance of a fit's coefficients under the chosen errors, and the Wald tests that use it.

Hypotheses are about R b, the coefficients of the orthonormal columns, where collinearity costs no digits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import nan

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.models.glm.point_fit import PointFit
from reportgen.models.glm.problem import Clusters
from reportgen.models.glm.qr import Solution, back_solve, column_norms, r_factor, row_squares
from reportgen.models.glm.smoothing import Smoothed, least_penalized
from reportgen.tails import f_tail, ratio

LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}
ESTIMABLE = 1e-7
SINGULAR = 1e-7


@dataclass(frozen=True, eq=False)
class Covariance:
    solution: Solution
    dispersion: float
    df: float  # of t tests and F's denominator; infinite for z and chi-squared tests
    robust_root: Floats | None  # L, (rank, rank), for which L L' is the covariance of R b; None for classical errors

    @classmethod
    def of(cls, fit: PointFit, kind: str, df: float) -> Covariance:
        robust_root = _sandwich_root(fit, kind) if kind != "classical" and fit.rank else None
        return cls(fit.estimate.solution, fit.dispersion, df, robust_root)

    @cached_property
    def root(self) -> Floats:
        """L, (rank, rank), for which L L' is the covariance of the kept coefficients."""
        if self.robust_root is None:
            return self.solution.inverse * float(np.sqrt(self.dispersion))
        return self.solution.inverse @ self.robust_root

    def contrast(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The estimates and standard errors of `matrix` @ b, for (rows, columns). NaN for a row not estimable."""
        solution = self.solution
        kept = matrix[:, solution.kept]
        estimates = kept @ solution.coefficients[solution.kept]
        errors = np.sqrt(row_squares(kept @ self.root))
        if solution.kept.all():
            return estimates, errors
        # A combination is estimable when it treats each aliased column as the kept columns that make it up.
        norms = column_norms(solution.r_factor)
        gap = np.abs(kept @ solution.aliases - matrix[:, ~solution.kept])
        size = np.outer((np.abs(kept) / norms).sum(axis=1), norms @ np.abs(solution.aliases))
        estimable = (gap <= ESTIMABLE * size).all(axis=1)
        return np.where(estimable, estimates, nan), np.where(estimable, errors, nan)

    def wald(self, hypothesis: Floats, given: int = 0) -> float:
        """The chi-squared for `hypothesis` @ R b = 0, (rows, rank), beyond what its first `given` rows account for."""
        # Orthonormal rows say the same, and keep collinear columns from passing for a singular covariance.
        rows = np.linalg.qr(hypothesis.T)[0].T
        values = rows @ self.solution.effects
        if self.robust_root is None:
            return ratio(float(np.square(values[given:]).sum()), self.dispersion)
        root = rows @ self.robust_root
        if not np.isfinite(root).all() or np.linalg.matrix_rank(root, rtol=SINGULAR) < len(rows):
            return nan  # as with fewer clusters than coefficients
        return float(np.square(back_solve(r_factor([root.T]), values, transposed=True)[given:]).sum())

    def joint_test(self, columns: Ints) -> tuple[float, float, float]:
        """That these coefficients are all zero: F (a chi-squared over df, for z tests), df and the p-value."""
        hypothesis = self.solution.coefficient_rows(columns)
        if not len(hypothesis):
            return nan, 0, nan
        if isinstance(self.solution, Smoothed):
            hypothesis = least_penalized(self.solution, columns)
        statistic = self.wald(hypothesis) / len(hypothesis)
        return statistic, len(hypothesis), f_tail(statistic, len(hypothesis), self.df)


def _sandwich_root(fit: PointFit, kind: str) -> Floats:
    """L, (rank, rank), with L L' the meat (MacKinnon and White, 1985). For R b the bread is the identity."""
    if fit.df_residual <= 0:
        return np.full((fit.rank, fit.rank), np.nan)
    if (clusters := fit.problem.clusters) is not None:
        factor = clusters.count / (clusters.count - 1) * (fit.n - 1) / fit.df_residual
        meat = r_factor([_cluster_scores(fit, clusters)])
    else:
        factor = fit.n / fit.df_residual if kind == "HC1" else 1.0
        meat = r_factor(scores for _, scores in _score_blocks(fit, LEVERAGE_POWERS.get(kind, 0.0)))
    meat = meat * np.sqrt(factor)
    if fit.smoothed:
        # The sandwich is the variance alone. As in the Bayesian covariance, add the bias that the penalty allows.
        bias = np.eye(fit.rank) - fit.r_factor @ fit.smoothed.shrinkage @ fit.inverse_r_factor
        sizes, axes = np.linalg.eigh(bias)
        meat = r_factor([meat, (axes * np.sqrt(np.maximum(sizes, 0) * fit.dispersion)).T])
    return meat.T


def _score_blocks(fit: PointFit, leverage_power: float = 0.0) -> Iterator[tuple[slice, Floats]]:
    """Each row's score for the coefficients of the orthonormal columns, in blocks of (rows, rank)."""
    weights = fit.working_weights
    pulls = weights * fit.residuals("working")
    for rows, block in fit.whitened_blocks():
        pull = pulls[rows]
        if leverage_power:
            spare = 1 - weights[rows] * row_squares(block)
            # A row that fixes its own fitted value has a residual of zero, which says nothing of its variance.
            pull = pull / np.where(spare > 1e-10, spare, np.inf) ** leverage_power
        block *= pull[:, None]
        yield rows, block


def _cluster_scores(fit: PointFit, clusters: Clusters) -> Floats:
    totals = np.zeros((clusters.count, fit.rank))
    for rows, scores in _score_blocks(fit):
        order = np.argsort(clusters.codes[rows], kind="stable")
        codes = clusters.codes[rows][order]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        totals[codes[starts]] += np.add.reduceat(scores[order], starts)
    return totals
