"""The negative binomial's theta, estimated in turn with the coefficients."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.models.glm.distributions import NegativeBinomial, Poisson
from reportgen.models.glm.irls import ROUNDS, Estimation, reweight
from reportgen.models.glm.problem import Problem

# Counts no more spread than a Poisson's send theta to infinity. Here the two cannot be told apart.
LARGEST_THETA = 1e6
STEADY = 1e-9
MOST_FAILURES = 5  # turns whose own fit did not converge; each costs a full count of rounds


def alternate(problem: Problem, start: Floats | None) -> Estimation:
    """Maximize the likelihood over theta and the coefficients in turn (Lawless, 1987).

    It goes on from the linear predictor `start`, (rows,), and the family's theta, or else from a Poisson fit.
    """

    def under(distribution: Poisson, linear: Floats | None) -> tuple[Estimation, Floats]:
        result = reweight(replace(problem, family=replace(problem.family, distribution=distribution)), linear)
        assert result.linear is not None
        return result, result.linear

    counts, theta = _Counts(problem), problem.family.theta
    if start is None or np.isnan(theta):
        start, theta = under(Poisson(), start)[1], 1.0
    failures = 0
    for turn in range(2 * ROUNDS):
        distribution = counts.best_theta(problem.family.inverse_link(start), theta)
        result, start = under(distribution, start)
        if turn and result.converged and abs(1 / distribution.theta - 1 / theta) < STEADY * (1 + 1 / theta):
            return result
        theta, failures = distribution.theta, failures + (not result.converged)
        if failures == MOST_FAILURES:
            break
    return replace(result, converged=False)


class _Counts:
    """The response by distinct value, as counts have few and the gamma functions are slow."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.values, places = np.unique(problem.y, return_inverse=True)
        self.totals = np.bincount(places, problem.weights)

    def derivatives(self, theta: float, mu: Floats) -> tuple[float, float]:
        """The log likelihood's slope in theta, and its curvature with the sign reversed."""
        shifted, total = self.values + theta, mu + theta
        excess = (mu - self.problem.y) / total
        slope = self.totals @ (special.digamma(shifted) - special.digamma(theta))
        slope += self.problem.weigh(excess - np.log1p(mu / theta)).sum()
        information = self.totals @ (special.zeta(2, theta) - special.zeta(2, shifted))
        information += self.problem.weigh((excess - mu / theta) / total).sum()
        return float(slope), float(information)

    def best_theta(self, mu: Floats, theta: float) -> NegativeBinomial:
        """Newton's method on log(theta), in steps of bounded size."""
        for _ in range(100):
            slope, information = self.derivatives(theta, mu)
            curvature = theta * information - slope
            step = float(np.clip(slope / curvature, -1, 1) if curvature > 0 else np.sign(slope))
            theta = min(theta * np.exp(step), LARGEST_THETA)
            if abs(step) < 1e-6 or theta == LARGEST_THETA:
                break
        known = information > 0 and theta < LARGEST_THETA
        return NegativeBinomial(float(theta), information**-0.5 if known else np.nan)
