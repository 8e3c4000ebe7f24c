"""Winning back the digits that ill-conditioned columns cost, with residuals in twice the working precision."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import Solution, back_solve, condition

WELL_CONDITIONED = 1e3
HOPELESS = 1e12
MOST_CELLS = 200_000
SPLITTER = 2.0**27 + 1


def refine(problem: Problem, solution: Solution) -> Solution:
    """One step of iterative refinement: add (R'R)^-1 X'W(y - X b) to b, with both products summed almost exactly."""
    if not 0 < len(problem.y) * solution.rank <= MOST_CELLS:
        return solution
    upper = solution.r_factor
    if not WELL_CONDITIONED < condition(upper) < HOPELESS:
        return solution
    matrix = np.vstack([block[:, solution.kept] for _, block in problem.blocks()])
    estimates = solution.coefficients[solution.kept]
    with np.errstate(all="ignore"):
        residuals = _sum(np.vstack([problem.target(), *_product(matrix.T, -estimates[:, None])]))
        gradient = _sum(np.vstack(_product(matrix, problem.weigh(residuals)[:, None])))
        step = back_solve(upper, back_solve(upper, gradient, transposed=True))
    if not np.isfinite(step).all():
        return solution
    coefficients = solution.coefficients.copy()
    coefficients[solution.kept] = estimates + step
    return replace(solution, coefficients=coefficients)


def _halves(values: Floats) -> tuple[Floats, Floats]:
    scaled = SPLITTER * values
    high = scaled - (scaled - values)
    return high, values - high


def _product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and its rounding error, by Dekker's method."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    rounded = a * b
    return rounded, a_low * b_low - (((rounded - a_high * b_high) - a_low * b_high) - a_high * b_low)


def _sum(terms: Floats) -> Floats:
    """Column sums, added in pairs while the rounding error of each addition is set aside."""
    errors = np.zeros(terms.shape[1])
    while (half := len(terms) // 2) > 0:
        a, b = terms[:half], terms[half : 2 * half]
        rounded = a + b
        from_b = rounded - a
        errors += ((a - (rounded - from_b)) + (b - from_b)).sum(axis=0)
        terms = np.vstack([rounded, terms[2 * half :]])
    total: Floats = terms[0] + errors
    return total
