"""Profile-likelihood limits: how far a combination of coefficients can go before the deviance has risen by z^2.

All limits are sought together, in the coordinates u = R (b - estimate), where the deviance is nearly |u|^2.
A round is then two matrix products for all of them. Only those that this does not settle get their own curvature.
The two conditions that a limit meets are those of Venzon and Moolgavkar (1988).
"""

from __future__ import annotations

from math import inf

import numpy as np
from scipy.linalg import lapack

from reportgen.arrays import Floats
from reportgen.models.glm.families import Family
from reportgen.models.glm.point_fit import PointFit
from reportgen.models.glm.qr import row_squares
from reportgen.tails import critical

SHARED_ROUNDS = 8
OWN_ROUNDS = 40
BUDGET = 5e9  # for own curvatures, in the units of Problem.pass_cost
CLOSE = 3e-3  # a last step of this many standard errors leaves an error of about its square
TILE_CELLS = 1 << 15


def profile_limits(fit: PointFit, matrix: Floats, confidence: float) -> Floats | None:
    """Limits, (2, rows), of `matrix` @ b, for (rows, rank); None if any of them is out of reach."""
    if not matrix.size or not fit.dispersion > 0:
        return None
    directions = matrix @ fit.inverse_r_factor
    lengths = np.sqrt(row_squares(directions))
    directions /= lengths[:, None]
    with np.errstate(all="ignore"):
        distances = _search(_Surface(fit), np.vstack([-directions, directions]), critical(confidence, inf))
    if distances is None:
        return None
    errors = lengths * float(np.sqrt(fit.dispersion))
    estimates = matrix @ fit.coefficients[fit.kept]
    below, above = distances.reshape(2, -1) * errors
    return np.array([estimates - below, estimates + above])


class _Surface:
    """The rise of the deviance from the estimate, over the dispersion, at points given in standard errors."""

    def __init__(self, fit: PointFit) -> None:
        self.fit = fit
        self.problem = fit.held_problem()
        self.scale = fit.inverse_r_factor * float(np.sqrt(fit.dispersion))

    def rise_and_slope(self, points: Floats) -> tuple[Floats, Floats]:
        """For points (limits, rank): the rise at each, and the gradient of half of it, (limits, rank)."""
        fit, problem, family = self.fit, self.problem, self.fit.family
        moves = points @ self.scale.T
        deviance, slope = np.zeros(len(points)), np.zeros_like(points)
        low, high = family.distribution.mean_range
        height = max(TILE_CELLS // len(points), 128)
        for rows, whole in problem.blocks():
            whole = fit.kept_columns(whole)
            for start in range(0, len(whole), height):
                matrix = whole[start : start + height]
                tile = slice(rows.start + start, rows.start + start + len(matrix))
                eta = moves @ matrix.T + fit.linear[tile]
                mu, y = family.link.inverse(eta), problem.y[tile]
                deviance += problem.weigh(family.distribution.deviance(y, mu), tile).sum(axis=1)
                if not family.canonical:
                    deviance[(mu.min(axis=1) <= low) | (mu.max(axis=1) >= high)] = np.nan
                slope += problem.weigh(_half_deviance_slope(family, y, eta, mu), tile) @ matrix
        return (deviance - fit.deviance) / fit.dispersion, slope @ self.scale / fit.dispersion

    def curvature(self, point: Floats) -> Floats:
        """The observed information, or the expected where the surface does not curve upwards."""
        fit, family = self.fit, self.fit.family
        observed, expected = np.zeros((2, fit.rank, fit.rank))
        for rows, matrix in self.problem.blocks():
            whitened = fit.kept_columns(matrix) @ self.scale
            eta, y = fit.linear[rows] + whitened @ point, self.problem.y[rows]
            mu = family.link.inverse(eta)
            weights = family.link.slope(eta, mu) ** 2 / family.variance(mu)
            expected += (whitened.T * self.problem.weigh(weights, rows)) @ whitened
            if not family.canonical:
                nudge = 1e-6 * np.sqrt(row_squares(whitened)) + 1e-300
                beyond = _half_deviance_slope(family, y, eta + nudge, family.link.inverse(eta + nudge))
                moved = beyond - _half_deviance_slope(family, y, eta, mu)
                observed += (whitened.T * self.problem.weigh(moved / nudge, rows)) @ whitened
        upward = np.isfinite(observed).all() and np.linalg.eigvalsh(observed)[0] > 0
        return (observed if upward else expected) / fit.dispersion + 1e-12 * np.eye(fit.rank)


def _half_deviance_slope(family: Family, y: Floats, eta: Floats, mu: Floats) -> Floats:
    return mu - y if family.canonical else (mu - y) * family.link.slope(eta, mu) / family.variance(mu)


def _search(surface: _Surface, directions: Floats, target: float) -> Floats | None:
    """Newton's method for both conditions at once: the other coefficients at their best, and the rise on target."""
    points, safe = directions * target, np.zeros_like(directions)
    pending = np.arange(len(directions))
    spent = 0.0
    for turn in range(SHARED_ROUNDS + OWN_ROUNDS):
        rise, slope = surface.rise_and_slope(points[pending])
        lost = ~(rise < 4 * target**2 + 4)
        points[pending[lost]] = (points[pending[lost]] + safe[pending[lost]]) / 2
        active, rise, slope = pending[~lost], rise[~lost], slope[~lost]
        safe[active] = points[active] * 0.9
        newton, along = slope.copy(), directions[active]
        if turn >= SHARED_ROUNDS:
            if (spent := spent + 4 * len(pending) * surface.problem.pass_cost) > BUDGET:
                return None
            for place, point in enumerate(points[active]):
                both = np.column_stack([slope[place], along[place]])
                newton[place], along[place] = lapack.dposv(surface.curvature(point), both)[1].T
        step, size = _step(points[active], directions[active], rise, slope, newton, along, target)
        points[active] += step
        pending = np.setdiff1d(pending, active[size < CLOSE])
        if not len(pending):
            return _dot(points, directions)
    return None


def _step(
    points: Floats, directions: Floats, rise: Floats, slope: Floats, newton: Floats, along: Floats, target: float
) -> tuple[Floats, Floats]:
    """Each point's step, (limits, rank), and how far it is from its limit, in standard errors.

    `newton` and `along` are the slope and the direction, each through the inverse of the curvature.
    """
    reach = _dot(directions, along)
    steepness = _dot(directions, newton) / reach
    sideways = steepness[:, None] * along - newton
    gain = np.maximum(-_dot(slope, sideways), 0)
    root = np.sqrt(np.maximum(rise - gain, rise / 4))
    distance = _dot(points, directions)
    forward = np.where(steepness > 0, np.clip((target - root) * root / steepness, -distance / 2, distance), 0)
    step = sideways + (forward / reach)[:, None] * along
    return step, np.where(steepness > 0, np.maximum(np.abs(target - root), np.sqrt(gain) / 2), inf)


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", a, b)
    return products
