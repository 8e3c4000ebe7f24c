"""Finding the coefficients, by the method that the family calls for."""

from __future__ import annotations

from dataclasses import replace

from reportgen.arrays import Floats
from reportgen.fitting.distributions import NegativeBinomial
from reportgen.fitting.irls import Estimate, reweight
from reportgen.fitting.negative_binomial import alternate
from reportgen.fitting.problem import Problem, augment
from reportgen.fitting.qr import solve, triangle
from reportgen.fitting.refinement import refine
from reportgen.fitting.smoothing import smooth


def estimate(problem: Problem, start: Floats | None = None) -> Estimate:
    """`start` is a linear predictor near the answer. Without one, the rounds are R's."""
    if problem.family.least_squares:
        weights = problem.weights
        blocks = (augment(x, problem.target(r), None if weights is None else weights[r]) for r, x in problem.blocks())
        return from_triangle(problem, triangle(blocks))
    if isinstance(problem.family.distribution, NegativeBinomial):
        return alternate(problem.hold(), start)
    return reweight(problem.hold(), start)


def from_triangle(problem: Problem, upper: Floats) -> Estimate:
    """Least squares, given the triangle of the weighted columns and the response."""
    if problem.design.penalties:
        smoothed = smooth(problem, upper, problem.tolerances)
        return Estimate(smoothed, problem.family, smoothed.sse)
    solution = solve(upper, problem.tolerances)
    if solution.rank == problem.n:
        solution = replace(solution, sse=0.0)
    solution = refine(problem, solution)
    return Estimate(solution, problem.family, solution.sse)
