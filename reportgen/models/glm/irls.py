"""Generalized linear models by reweighted least squares, with R's starting values and stopping rule."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.glm.families import Family
from reportgen.models.glm.problem import Problem, augment
from reportgen.models.glm.qr import Solution, quick_r_factor, r_factor, solve
from reportgen.models.glm.smoothing import Smoothed, smooth

ROUNDS = 25
SMOOTH_ROUNDS = 100
CONVERGED = 1e-8
ALIASED = 1e-11  # glm() is stricter than lm(), as tiny weights make columns look dependent
SETTLED = 0.1  # the most that the last round may move a linear predictor
HALVINGS = 40
QUICK_COST = 1e6  # the Problem.pass_cost above which Cholesky's method is tried first


@dataclass(frozen=True, eq=False)
class Estimation:
    solution: Solution
    family: Family  # with theta, for the negative binomial
    deviance: float
    converged: bool = True
    rounds: int = 0
    linear: Floats | None = None
    working_weights: Floats | None = None  # of the last round, which R's standard errors come from
    settled: bool = True  # False under separation, where the deviance stops moving and the coefficients do not
    own_start: bool = False  # whether the usual start, or the first step from it, left the family's range


@dataclass(frozen=True, eq=False)
class _Point:
    eta: Floats
    mu: Floats
    deviance: float  # NaN where the family does not allow these means


@np.errstate(all="ignore")
def reweight(problem: Problem, start: Floats | None = None) -> Estimation:
    """Minimize the deviance by Fisher scoring, from the linear predictor `start`, (rows,), or else from the response.

    Each round regresses the working response on X, under the working weights (McCullagh and Nelder, 1989).
    """
    point, own_start = _starting_point(problem, start)
    tolerances = np.minimum(problem.tolerances, ALIASED)
    smooths = bool(problem.design.penalties) and problem.columns is None
    quick = problem.pass_cost > QUICK_COST and not smooths
    weights = np.empty_like(point.eta)
    solution: Solution | None = None
    rounds, converged = 0, False
    while not converged and rounds < (SMOOTH_ROUNDS if smooths else ROUNDS):
        rounds += 1
        upper = quick_r_factor(_working_blocks(problem, point, weights)) if quick else None
        if upper is None:
            upper, quick = r_factor(_working_blocks(problem, point, weights)), False
        if not np.isfinite(upper).all():
            raise _no_valid_fit(problem)
        last, before = solution, point
        if smooths:
            solution = smooth(problem, upper, tolerances, last if isinstance(last, Smoothed) else None)
        else:
            solution = solve(upper, tolerances)
        point, pulled_back = _advance(problem, solution, last)
        own_start = own_start or (pulled_back and last is None)
        converged = abs(point.deviance - before.deviance) / (abs(point.deviance) + 0.1) < CONVERGED
    assert solution is not None
    converged = converged and not pulled_back  # it stopped at the edge of the family's range, not at a peak
    moved = np.abs(point.eta - before.eta)[weights > 0].max(initial=0)
    settled = converged and bool(moved < SETTLED or problem.family.link_name in ("identity", "inverse", "sqrt"))
    return Estimation(
        solution, problem.family, max(point.deviance, 0.0), converged, rounds, point.eta, weights, settled, own_start
    )


def _starting_point(problem: Problem, start: Floats | None) -> tuple[_Point, bool]:
    """With whether it is the fallback."""
    family = problem.family
    if start is None:
        sizes = problem.weights if problem.trials is None else problem.trials
        start = family.link.forward(family.distribution.start(problem.y, 1.0 if sizes is None else sizes))
    point = _point_at(problem, start)
    invalid = bool(not np.isfinite(start).all() or np.isnan(point.deviance))
    if invalid:
        point = _point_at(problem, problem.linear(_flat(problem)))
    if np.isnan(point.deviance):
        raise _no_valid_fit(problem)
    return point, invalid


def _point_at(problem: Problem, eta: Floats) -> _Point:
    family = problem.family
    mu = family.link.inverse(eta)
    deviance = float(problem.weigh(family.distribution.deviance(problem.y, mu)).sum())
    return _Point(eta, mu, deviance if np.isfinite(deviance) and family.allows(eta, mu) else np.nan)


def _working_blocks(problem: Problem, point: _Point, weights: Floats) -> Iterator[Floats]:
    """The weighted least-squares problem of one round. Its weights are written to `weights`."""
    family = problem.family
    for rows, matrix in problem.blocks():
        eta, mu = point.eta[rows], point.mu[rows]
        slope = family.link.slope(eta, mu)
        working = eta + (problem.y[rows] - mu) / slope
        if problem.offset is not None:
            working -= problem.offset[rows]
        weights[rows] = problem.weigh(slope * (slope / family.variance(mu)), rows)
        yield augment(matrix, working, weights[rows])


def _advance(problem: Problem, solution: Solution, last: Solution | None) -> tuple[_Point, bool]:
    """Move to the solution. Where its means are not allowed, pull it back, in place, towards the last one."""
    for halvings in range(HALVINGS):
        point = _point_at(problem, problem.linear(solution.filled))
        if not np.isnan(point.deviance):
            return point, halvings > 0
        solution.coefficients[:] = (solution.coefficients + (last.filled if last else _flat(problem))) / 2
    raise _no_valid_fit(problem)


def _flat(problem: Problem) -> Floats:
    """Coefficients that give every row the mean response: a safe place to fall back to."""
    coefficients = np.zeros(problem.width)
    if problem.intercept:
        coefficients[:1] = problem.family.link.forward(np.array([np.average(problem.y, weights=problem.weights)]))
    return coefficients


def _no_valid_fit(problem: Problem) -> InputError:
    family, safe = problem.family, problem.family.safest_link
    remedy = "Check the offset and the extreme rows." if family.link_name == safe else f"Try `link: {safe}`."
    return InputError(
        f"no coefficients were found that keep every mean inside the range of the {family.name} family "
        f"under the {family.link_name} link. {remedy}"
    )
