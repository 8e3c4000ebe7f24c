"""Finding the coefficients, by the method that the family calls for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.glm.distributions import NegativeBinomial
from reportgen.models.glm.irls import Estimate, reweight
from reportgen.models.glm.negative_binomial import alternate
from reportgen.models.glm.problem import Problem, augment
from reportgen.models.glm.qr import r_factor, solve
from reportgen.models.glm.refinement import refine
from reportgen.models.glm.smoothing import smooth

EXTREME = 1e140


def estimate(problem: Problem, start: Floats | None = None) -> Estimate:
    """`start` is a linear predictor near the answer. Without one, the rounds are R's."""
    if problem.family.least_squares:
        weights = problem.weights
        blocks = (augment(x, problem.target(r), None if weights is None else weights[r]) for r, x in problem.blocks())
        return from_r_factor(problem, r_factor(blocks))
    if isinstance(problem.family.distribution, NegativeBinomial):
        return alternate(problem.hold(), start)
    return reweight(problem.hold(), start)


def from_r_factor(problem: Problem, upper: Floats) -> Estimate:
    """Least squares, given the triangle of the weighted columns and the response."""
    _check_range(problem, upper)
    if problem.design.penalties:
        smoothed = smooth(problem, upper, problem.tolerances)
        return Estimate(smoothed, problem.family, smoothed.sse)
    solution = solve(upper, problem.tolerances)
    if solution.rank == problem.n:
        solution = replace(solution, sse=0.0)
    solution = refine(problem, solution)
    return Estimate(solution, problem.family, solution.sse)


def _check_range(problem: Problem, upper: Floats) -> None:
    sizes = np.abs(upper).max(axis=0)
    if (bad := ~(sizes < EXTREME) | ((sizes > 0) & (sizes < 1 / EXTREME))).any():
        name = (*problem.design.names, "the response")[bad.argmax()]
        raise InputError(f"the values of {name} are too far from 1 in size to be squared. Put them in other units.")
