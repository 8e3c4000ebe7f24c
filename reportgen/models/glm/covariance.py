"""Classical, heteroskedasticity-consistent and clustered covariances, and the Wald tests that use them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import back_solve, column_norms, r_factor, row_squares
from reportgen.tails import f_tail, ratio

if TYPE_CHECKING:
    from reportgen.models.glm.model import Fit

LEVERAGE_POWERS = {"HC2": 0.5, "HC3": 1.0}
ESTIMABLE = 1e-7
SINGULAR = 1e-7


@dataclass(frozen=True, eq=False)
class Clusters:
    codes: Ints
    count: int  # of those with any weight, which have the codes below this


def clusters_of(problem: Problem) -> Clusters | None:
    name = problem.candidate.cluster
    if name is None:
        return None
    column = problem.table[name]
    codes = column.values if column.coded else np.unique(column.values, return_inverse=True)[1]
    present = np.bincount(codes, problem.weights) > 0
    if present.sum() < 2:
        raise InputError(
            f'clustered standard errors need two clusters or more, but "{name}" has one value in the rows fitted. '
            "Cluster by another column, or use `std_errors: HC3`.",
            key=problem.candidate.key,
        )
    # A cluster without weight has no score, so it may share a code with any other.
    return Clusters(np.maximum(np.cumsum(present) - 1, 0)[codes], int(present.sum()))


def score_blocks(fit: Fit, leverage_power: float = 0.0) -> Iterator[tuple[slice, Floats]]:
    """Each row's pull on the coefficients of the orthonormal columns."""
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


def group_scores(fit: Fit, groups: Clusters) -> Floats:
    totals = np.zeros((groups.count, fit.rank))
    for rows, scores in score_blocks(fit):
        order = np.argsort(groups.codes[rows], kind="stable")
        codes = groups.codes[rows][order]
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        totals[codes[starts]] += np.add.reduceat(scores[order], starts)
    return totals


def effects_root(fit: Fit) -> Floats:
    identity = np.eye(fit.rank)
    if fit.std_errors == "classical" or not fit.rank:
        return identity * float(np.sqrt(fit.dispersion))
    if fit.df_residual <= 0:
        return identity * nan
    if (clusters := fit.clusters) is not None:
        factor = clusters.count / (clusters.count - 1) * (fit.n - 1) / fit.df_residual
        meat = r_factor([group_scores(fit, clusters)])
    else:
        factor = fit.n / fit.df_residual if fit.std_errors == "HC1" else 1.0
        meat = r_factor(scores for _, scores in score_blocks(fit, LEVERAGE_POWERS.get(fit.std_errors, 0.0)))
    meat = meat * np.sqrt(factor)
    if fit.smoothed:
        # The sandwich is the variance alone. As in the Bayesian covariance, add the bias that the penalty allows.
        bias = identity - fit.r_factor @ fit.smoothed.shrinkage @ fit.inverse_r_factor
        sizes, axes = np.linalg.eigh(bias)
        meat = r_factor([meat, (axes * np.sqrt(np.maximum(sizes, 0) * fit.dispersion)).T])
    return meat.T


def contrast(fit: Fit, matrix: Floats) -> tuple[Floats, Floats]:
    kept = fit.kept_columns(matrix)
    estimates = kept @ fit.coefficients[fit.kept]
    errors = np.sqrt(row_squares(kept @ fit.covariance_root))
    if fit.kept.all():
        return estimates, errors
    # A combination is estimable when it treats each aliased column as the kept columns that make it up.
    aliases, norms = fit.estimate.solution.aliases, column_norms(fit.r_factor)
    gap = np.abs(kept @ aliases - matrix[:, ~fit.kept])
    size = np.outer((np.abs(kept) / norms).sum(axis=1), norms @ np.abs(aliases))
    estimable = (gap <= ESTIMABLE * size).all(axis=1)
    return np.where(estimable, estimates, nan), np.where(estimable, errors, nan)


def wald(fit: Fit, hypothesis: Floats, given: int = 0) -> float:
    """The chi-squared for `hypothesis` @ R b = 0, beyond what its first `given` rows account for."""
    # Orthonormal rows say the same, and keep collinear columns from passing for a singular covariance.
    rows = np.linalg.qr(hypothesis.T)[0].T
    values = rows @ fit.estimate.solution.effects
    if fit.std_errors == "classical":
        return ratio(float(np.square(values[given:]).sum()), fit.dispersion)
    root = rows @ fit.effects_root
    if not np.isfinite(root).all() or np.linalg.matrix_rank(root, rtol=SINGULAR) < len(rows):
        return nan  # as with fewer clusters than coefficients
    return float(np.square(back_solve(r_factor([root.T]), values, transposed=True)[given:]).sum())


def coefficient_rows(fit: Fit, columns: Ints) -> Floats:
    """The hypothesis, for `wald`, that the kept ones among these coefficients are zero."""
    places: Ints = (np.cumsum(fit.kept) - 1)[columns[fit.kept[columns]]]
    return fit.inverse_r_factor[places]


def joint_test(fit: Fit, columns: Ints) -> tuple[float, float, float]:
    hypothesis = coefficient_rows(fit, columns)
    if not len(hypothesis):
        return nan, 0, nan
    if fit.smoothed:
        hypothesis = _least_penalized(fit, columns, hypothesis)
    statistic = wald(fit, hypothesis) / len(hypothesis)
    return statistic, len(hypothesis), f_tail(statistic, len(hypothesis), fit.df_test)


def _least_penalized(fit: Fit, columns: Ints, hypothesis: Floats) -> Floats:
    """Test only the directions in which the curve is free to vary: the rest add df and no evidence (Wood, 2013)."""
    assert fit.smoothed
    inside = np.isin(np.flatnonzero(fit.kept), columns)
    shrinkage = fit.smoothed.shrinkage
    df = (2 * shrinkage.diagonal() - np.einsum("ij,ji->i", shrinkage, shrinkage))[inside].sum()
    gram = (fit.r_factor.T @ fit.r_factor @ shrinkage)[np.ix_(inside, inside)]  # X'X, without the penalty
    _, axes = np.linalg.eigh(hypothesis.T @ gram @ hypothesis)
    return axes[:, ::-1][:, : int(np.clip(np.ceil(df - 0.05), 1, len(hypothesis)))].T
