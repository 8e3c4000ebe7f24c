"""The linear predictor and its variance on any rows, and the rows that get no prediction."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.models.glm.point_fit import PointFit
from reportgen.models.glm.problem import Problem, matrix_blocks
from reportgen.models.glm.qr import row_squares
from reportgen.table import Table


@np.errstate(invalid="ignore", over="ignore")
def linear_predictor(fit: PointFit, table: Table) -> Floats:
    """X b + offset, (rows,)."""
    if table is fit.table:
        return withhold(fit, table, fit.linear)
    eta = np.empty(len(table))
    for rows, matrix in matrix_blocks(fit.design, table):
        eta[rows] = matrix @ fit.estimate.solution.filled
    if (offset := fit.design.offset(table)) is not None:
        eta += offset
    eta[np.isinf(eta)] = np.nan  # such as from log(0) in a new row
    return withhold(fit, table, eta)


def linear_variance(fit: PointFit, root: Floats, table: Table) -> Floats:
    """x'Vx for each row, where V = root root' is the (rank, rank) covariance of the kept coefficients."""
    variance = np.empty(len(table))
    for rows, matrix in matrix_blocks(fit.design, table):
        variance[rows] = row_squares(fit.kept_columns(matrix) @ root)
    return variance


def withhold(fit: PointFit, table: Table, values: Floats) -> Floats:
    """A level seen only at weight zero is as good as unseen: its rows would be predicted as the baseline."""
    if fit.n == len(fit.table) or fit.kept.all():
        return values
    return np.where(unsupported(fit.problem, table), np.nan, values)


def unsupported(problem: Problem, table: Table, *, leave_out: bool = False) -> Bools:
    """The rows with a level that no fitted row of any weight has. With `leave_out`, no *other* fitted row."""
    counted = np.ones(len(problem.y)) if problem.weights is None else (problem.weights > 0).astype(float)
    found = np.zeros(len(table), dtype=bool)
    for factor in problem.design.factors:
        counts = np.bincount(factor.codes(problem.table), counted, len(factor.levels))
        found |= counts[factor.codes(table)] <= (counted if leave_out else 0)
    return found


def interval_ends(back: Callable[[Floats], Floats], eta: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """The lower and upper ends of eta plus and minus the margin, taken `back` to the response's scale."""
    one, centre, other = back(eta - margin), back(eta), back(eta + margin)
    low, high = np.minimum(one, other), np.maximum(one, other)
    # A reciprocal's interval that crosses zero comes back without an end on one side.
    beyond = [centre > high, centre < low]
    return np.select(beyond, [high, -np.inf], low), np.select(beyond, [np.inf, low], high)
