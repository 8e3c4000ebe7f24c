"""Finding the coefficients, by the method that the family calls for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.distributions import NegativeBinomial
from reportgen.models.glm.irls import Estimation, reweight
from reportgen.models.glm.negative_binomial import alternate
from reportgen.models.glm.problem import Problem, check_sizes
from reportgen.models.glm.qr import r_factor, solve
from reportgen.models.glm.refinement import refine
from reportgen.models.glm.smoothing import smooth


def estimate(problem: Problem, start: Floats | None = None) -> Estimation:
    """`start` is a linear predictor near the answer. Without one, the rounds are R's."""
    if problem.family.least_squares:
        return from_r_factor(problem, r_factor(problem.weighted_blocks()))
    problem = problem.hold()
    if start is None:
        check_sizes(problem.design.names, np.max([np.abs(block).max(axis=0) for _, block in problem.blocks()], axis=0))
    if isinstance(problem.family.distribution, NegativeBinomial):
        return alternate(problem, start)
    return reweight(problem, start)


def from_r_factor(problem: Problem, upper: Floats) -> Estimation:
    """Least squares, given the R factor of the weighted [X y], (columns + 1, columns + 1)."""
    check_sizes([*problem.design.names, "the response"], np.abs(upper).max(axis=0))
    if problem.design.penalties:
        smoothed = smooth(problem, upper, problem.tolerances)
        return Estimation(smoothed, problem.family, smoothed.sse)
    solution = solve(upper, problem.tolerances)
    if solution.rank == problem.n:
        solution = replace(solution, sse=0.0)
    solution = refine(problem, solution)
    return Estimation(solution, problem.family, solution.sse)
