"""Small least-squares fits solved again by plain Householder reflections, one column at a time.

The blocked QR is as accurate, but rounds differently. In this order of arithmetic the last bits are R's, and they
decide what `summary()` prints for a mean such as 7.66375, for a residual of zero and for a perfect fit.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.linalg import blas

from reportgen.arrays import Floats
from reportgen.models.glm.irls import Estimate
from reportgen.models.glm.problem import Problem, augment
from reportgen.models.glm.qr import condition
from reportgen.models.glm.refinement import WELL_CONDITIONED

MOST_ROWS = 5_000
MOST_COLUMNS = 50


def retrace(problem: Problem, result: Estimate) -> Estimate:
    solution, weights = result.solution, problem.weights
    small = len(problem.y) <= MOST_ROWS and 0 < solution.rank <= MOST_COLUMNS and solution.rank < problem.n
    if not small or problem.design.penalties or condition(solution.r_factor) > WELL_CONDITIONED:
        return result
    used = np.ones(len(problem.y), dtype=bool) if weights is None else weights > 0
    matrix = np.vstack([block[:, solution.kept] for _, block in problem.blocks()])
    coefficients, residuals = solution.coefficients.copy(), np.zeros(len(used))
    coefficients[solution.kept], residuals[used] = _solve(
        np.asfortranarray(augment(matrix, problem.target(), weights)[used])
    )
    sse = float(residuals @ residuals)
    solution = replace(solution, coefficients=coefficients, sse=sse)
    return replace(result, solution=solution, deviance=sse, weighted_residuals=residuals)


def _solve(joined: Floats) -> tuple[Floats, Floats]:
    """The coefficients and the residuals of the last column on the others. `joined` is overwritten."""
    width = joined.shape[1] - 1
    diagonal = np.empty(width)
    for step in range(width):
        mirror = joined[step:, step]
        diagonal[step] = -np.copysign(blas.dnrm2(mirror), mirror[0])
        mirror *= -1 / diagonal[step]
        mirror[0] += 1
        for later in joined.T[step + 1 :, step:]:
            _reflect(mirror, later)
    coefficients, residuals = joined[:width, -1].copy(), joined[:, -1]
    residuals[:width] = 0
    for step in reversed(range(width)):
        _reflect(joined[step:, step], residuals[step:])
        coefficients[step] /= diagonal[step]
        if step:
            coefficients[:step] = blas.daxpy(joined[:step, step], coefficients[:step], a=-coefficients[step])
    return coefficients, residuals


def _reflect(mirror: Floats, vector: Floats) -> None:
    vector[:] = blas.daxpy(mirror, vector, a=-blas.ddot(mirror, vector) / mirror[0])
