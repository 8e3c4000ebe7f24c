"""The deviances of mixed models, with their exact gradients, and the search for a minimum (Bates and others, 2015).

The first parameters give each grouping's Cholesky factor, through sinh so that a large variance acts as its log.
They are unbounded, since a sign changes nothing, and are scaled to have standard errors near 1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from reportgen.arrays import Floats
from reportgen.models import glm
from reportgen.models.mixed.effects import Conditional, RandomDesign

_NUDGE = 1e-3
_CONVERGED = 1e-8  # the fall in deviance that a further Newton step promises
_FLAT = 1e-5  # a curvature
_ROUNDS, _HALVINGS = 50, 30


@dataclass(frozen=True, eq=False)
class Point:
    parameters: Floats
    deviance: float
    gradient: Floats
    conditional: Conditional
    modes: Floats  # (effects,)
    change: Floats  # of the coefficients from the plain model's, in the basis of `MixedLikelihood.x`
    covariance: Floats  # of that change, with the variances taken as known
    dispersion: float = 1.0


class MixedLikelihood:
    """It starts from the `plain` fit, which has no random effects."""

    def __init__(self, plain: glm.Fit, z: RandomDesign) -> None:
        self.plain, self.z = plain, z
        self.x = np.vstack([block for _, block in plain.whitened_blocks()])  # orthonormal under its weights
        self.weights = np.ones(len(self.x)) if plain.weights is None else plain.weights
        self._scales = np.concatenate([np.full(len(g.free[0]), len(g.keys) ** -0.5) for g in z.groupings])
        self.start: Floats = np.concatenate([0.7 * np.equal(*g.free) for g in z.groupings]) / self._scales

    def roots(self, parameters: Floats) -> list[Floats]:
        entries = iter(np.sinh(np.clip(parameters[: len(self._scales)] * self._scales, -20, 20)))
        roots = [np.zeros_like(grouping.basis) for grouping in self.z.groupings]
        for root, grouping in zip(roots, self.z.groupings, strict=True):
            root[grouping.free] = [next(entries) for _ in grouping.free[0]]
        return roots

    def _gradient(self, roots: Sequence[Floats], conditional: Conditional, left: Floats, right: Floats) -> Floats:
        """By the parameters, of the log determinant and a term whose derivative by Σ is `left` @ `right`'."""
        entries, slopes = [], []
        parts = self.z.groupings, roots, conditional.gradients(), self.z.split(left), self.z.split(right)
        for grouping, root, by_sigma, one, other in zip(*parts, strict=True):
            by_sigma = by_sigma + np.einsum("gic,gjc->ij", one, other)
            slopes.append(((by_sigma + by_sigma.T) @ root)[grouping.free])
            entries.append(root[grouping.free])
        return np.asarray(np.concatenate(slopes) * np.hypot(1, np.concatenate(entries)) * self._scales)


class Linear(MixedLikelihood):
    """The deviance, profiled over the coefficients and the residual variance. No evaluation reads the rows."""

    def __init__(self, plain: glm.Fit, z: RandomDesign) -> None:
        super().__init__(plain, z)
        columns = np.column_stack([self.x, plain.residuals() / np.sqrt(plain.deviance)])
        weighted = columns * self.weights[:, None]
        self._products = z.products(self.weights)
        self._right, self._cross = z.transposed @ weighted, columns.T @ weighted
        self._log_weights = np.log(self.weights[self.weights > 0]).sum()

    def __call__(self, parameters: Floats, reml: bool = True) -> Point:
        plain, roots = self.plain, self.roots(parameters)
        conditional = Conditional(self.z, self._products, [root @ root.T for root in roots])
        scores, modes = conditional.solve(self._right)
        cross = self._cross - self._right.T @ modes  # [X y]'V⁻¹[X y]
        inverse = np.linalg.inv(cross[:-1, :-1])
        residual = np.append(-inverse @ cross[:-1, -1], 1)
        squares, df = residual @ cross @ residual, plain.n - plain.rank if reml else plain.n
        dispersion, size = squares * plain.deviance / df, np.sqrt(plain.deviance)
        deviance = conditional.log_determinant - self._log_weights + df * (1 + np.log(2 * np.pi * dispersion))
        by_cross = np.outer(residual, residual) * df / squares
        if reml:
            deviance += np.linalg.slogdet(cross[:-1, :-1])[1] + 2 * np.linalg.slogdet(plain.r_factor)[1]
            by_cross[:-1, :-1] += inverse
        gradient = self._gradient(roots, conditional, -scores @ by_cross, scores)
        estimates = size * modes @ residual, -size * residual[:-1], dispersion * inverse
        return Point(parameters, float(deviance), gradient, conditional, *estimates, float(dispersion))


class Laplace(MixedLikelihood):
    """Laplace's approximation, for a canonical link. The coefficients are the last parameters."""

    def __init__(self, plain: glm.Fit, z: RandomDesign) -> None:
        super().__init__(plain, z)
        sigmas = [root @ root.T for root in self.roots(self.start)]
        right = z.transposed @ (self.x * plain.working_weights[:, None])
        lost = right.T @ Conditional(z, z.products(plain.working_weights), sigmas).solve(right)[1]
        self.units = np.linalg.inv(np.linalg.cholesky(np.eye(plain.rank) - lost)).T  # roughly, standard errors
        self.start = np.append(self.start, np.zeros(plain.rank))
        self._scores = np.zeros((z.matrix.shape[1], 1))
        self._saturated = plain.fit_statistics.log_likelihood + plain.deviance / 2

    def __call__(self, parameters: Floats) -> Point:
        plain, z, roots = self.plain, self.z, self.roots(parameters)
        change = self.units @ parameters[-plain.rank :]
        conditional, scores, modes, mu, deviance = self._modes(plain.linear + self.x @ change, roots)
        weights = self.weights * plain.family.variance(mu)
        # The determinant also moves with the working weights, and so with the linear predictor and the modes.
        pull = conditional.variances(z.matrix) * weights * (1 - 2 * mu if plain.family.binary else 1)
        pulled, absorbed = conditional.solve(z.transposed @ pull[:, None])
        by_row = pull - weights * (z.matrix @ absorbed[:, 0]) - 2 * self.weights * (plain.response - mu)
        gradient = np.append(self._gradient(roots, conditional, pulled - scores, scores), by_row @ self.x @ self.units)
        deviance += conditional.log_determinant - 2 * self._saturated
        return Point(parameters, deviance, gradient, conditional, modes[:, 0], change, np.empty(0))

    def _modes(self, fixed: Floats, roots: Sequence[Floats]) -> tuple[Conditional, Floats, Floats, Floats, float]:
        """Minimize deviance + b'Σ⁻¹b by Newton's method, from the last modes. The scores are Σ⁻¹b."""
        family, y, z = self.plain.family, self.plain.response, self.z
        sigmas = [root @ root.T for root in roots]

        def at(scores: Floats) -> tuple[Floats, Floats, Floats, float]:
            modes = z.times(sigmas, scores)
            mu = family.inverse_link(fixed + z.matrix @ modes[:, 0])
            return scores, modes, mu, float(self.weights @ family.distribution.deviance(y, mu) + np.vdot(scores, modes))

        scores, modes, mu, value = min(at(0 * self._scores), at(self._scores), key=lambda one: one[3])
        for _ in range(_ROUNDS):
            conditional = Conditional(z, z.products(self.weights * family.variance(mu)), sigmas)
            step, move = conditional.solve(z.transposed @ (self.weights * (y - mu))[:, None] - scores)
            if np.abs(move).max() < 1e-10:
                self._scores = scores
                return conditional, scores + step, modes, mu, value
            trials = (at(scores + step / 2**halving) for halving in range(_HALVINGS))
            if not (better := next((one for one in trials if one[3] <= value + 1e-9 * (1 + abs(value))), None)):
                break
            scores, modes, mu, value = better
        return conditional, scores, modes, mu, np.inf


def descend(evaluate: Callable[[Floats], Point], start: Floats) -> Floats:
    def objective(parameters: Floats) -> tuple[float, Floats]:
        try:
            point = evaluate(parameters)
        except np.linalg.LinAlgError:
            return np.inf, np.zeros_like(parameters)
        return point.deviance if np.isfinite(point.deviance) else np.inf, np.nan_to_num(point.gradient)

    return np.asarray(optimize.minimize(objective, start, jac=True, method="BFGS", options={"gtol": 1e-4}).x)


def minimize(evaluate: Callable[[Floats], Point], start: Floats) -> tuple[Point, Floats, Floats]:
    """The minimum, the covariance of its parameters, and the derivatives of `Point.covariance` by each of them.

    Newton's method confirms it. A variance of zero is always a stationary point, but may be a saddle.
    """
    for _ in range(5):
        point = evaluate(descend(evaluate, start))
        slopes = []
        for nudge in _NUDGE * np.eye(len(start)):
            up, down = evaluate(point.parameters + nudge), evaluate(point.parameters - nudge)
            slopes.append((up.gradient - down.gradient, up.covariance - down.covariance))
        hessian, derivatives = (np.array(part) / (2 * _NUDGE) for part in zip(*slopes, strict=True))
        if not np.isfinite(point.deviance + hessian.sum()):
            break
        curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
        curved = curvatures > _FLAT
        inverse = directions[:, curved] / curvatures[curved] @ directions[:, curved].T
        step = inverse @ point.gradient
        start = point.parameters - step
        if curvatures[0] < -100 * _FLAT:
            start = point.parameters + directions[:, 0] / 2
        elif step @ point.gradient < _CONVERGED and np.abs(point.gradient).max() < 1e-2:
            return evaluate(start), 2 * inverse, derivatives
    raise np.linalg.LinAlgError
