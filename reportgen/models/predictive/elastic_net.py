"""The elastic net along a sequence of lambdas, on glmnet's scale (Friedman, Hastie and Tibshirani, 2010).

It minimizes deviance / 2 + lambda * (alpha * |b|_1 + (1 - alpha) * |b|^2 / (2 * s)), under weights that sum to 1.
The slopes b are those of columns of unit SD, and s is the response's SD for least squares and otherwise 1.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.glm.families import Family

# As glmnet's documented defaults: the path ends early once the fit is nearly exact or has stopped improving.
_LAMBDAS, _FEWEST, _EXACT, _STALLED = 100, 5, 0.999, 1e-5
_LEAST_ALPHA = 1e-3  # ridge regression zeroes no slope at any lambda, so its sequence starts where this would
_ROUNDS, _SWEEPS, _LONGEST_STEP, _MANY_ROWS = 100, 100_000, 3.0, 5000
_ROUGH, _FINE = 1e-7, 1e-13  # tolerances, as shares of the objective: along the path, and for the model itself


@dataclass(frozen=True, eq=False)
class Path:
    lambdas: Floats  # falling
    coefficients: Floats  # (lambdas, 1 + columns), the intercept first, in the columns' own units

    def at(self, lambdas: Floats) -> Floats:
        """Interpolated between its own lambdas and constant beyond them, as glmnet predicts."""
        return np.column_stack([np.interp(-lambdas, -self.lambdas, column) for column in self.coefficients.T])


class ElasticNet:
    """`x` is (rows, columns), with no intercept. Each solution starts from the one before."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, offset: Floats, family: Family, alpha: float) -> None:
        self.family, self.alpha, self.weights = family, alpha, weights / weights.sum()
        self.means = self.weights @ x
        self.x = x - self.means
        self.sds = np.sqrt(np.einsum("i,ij,ij->j", self.weights, self.x, self.x))
        self.x /= np.where(self.sds > 1e-12 * np.abs(self.means), self.sds, np.inf)  # a constant is left out
        self.y, self.offset, self.unit = y, offset, 1.0
        if family.least_squares:
            self.unit = float(np.sqrt(np.cov(y - offset, aweights=weights, ddof=0))) or 1.0
            self.y, self.offset = (y - offset) / self.unit, np.zeros(len(y))
        self.total = float(weights.sum()) * self.unit**2  # turns a deviance back to the response's units
        self.centre = float(self.weights @ self.y)
        if self.centre in family.distribution.mean_range or (family.binary and self.centre > 1 - 1e-12):
            raise InputError("has so few events that some folds hold all of them. Give the penalty a lambda.")
        if family.least_squares and len(y) > 2 * (x.shape[1] + 1):
            self._condense()
        self._curvature, self._tall = np.zeros(len(self.y)), len(self.x) > len(self.means)
        self._coarse = self.x.astype(np.float32) if len(self.x) > _MANY_ROWS else self.x  # half the time of a pass
        self._rows = np.empty_like(self.x, order="K" if self._tall else "F")

    def _condense(self) -> None:
        """Least squares needs only the means and the cross-products, so a few rows that have the same will do."""
        rows = np.column_stack([self.x, self.y - self.centre])
        rows *= np.sqrt(self.weights)[:, None]
        sizes, axes = np.linalg.eigh(products := rows.T @ rows)
        root = (axes * np.sqrt(np.maximum(sizes, 0) * len(sizes))).T * (products.diagonal() > 0)
        rows = np.vstack([root, -root])
        self.x, self.y = rows[:, :-1], rows[:, -1] + self.centre
        self.weights, self.offset = np.full(len(rows), 1 / len(rows)), np.zeros(len(rows))

    def lambdas(self) -> Floats:
        """From the least that leaves every slope at zero."""
        self._start()
        pull = np.abs((self.weights * (self.y - self.family.inverse_link(self.eta))) @ self.x).max()
        largest = self.unit * max(float(pull), 1e-12) / max(self.alpha, _LEAST_ALPHA)
        return largest * np.geomspace(1, 0.01 if len(self.x) < len(self.means) else 1e-4, _LAMBDAS)

    def path(self) -> Path:
        lambdas, rows, explained = self.lambdas(), [self._coefficients()], [0.0]
        for value in lambdas[1:]:
            self._solve(value, _ROUGH)
            rows.append(self._coefficients())
            explained.append(1 - self.deviance() / self.null_deviance if self.null_deviance else 1.0)
            if len(rows) >= _FEWEST and (explained[-1] > _EXACT or self._stalled(explained)):
                break
        return Path(lambdas[: len(rows)], np.array(rows))

    def fit(self, value: float) -> Floats:
        """The intercept and the slopes at one lambda, which is approached in strides."""
        lambdas = self.lambdas()
        if value >= lambdas[0] and self.alpha >= _LEAST_ALPHA:
            return self._coefficients()  # rounding must not let a slope in
        for larger in lambdas[lambdas > value][5::5]:
            self._solve(larger, _ROUGH)
        if not self._solve(value, _FINE):
            raise InputError(f"did not converge at a lambda of {value:.3g}. Give the penalty a larger lambda.")
        return self._coefficients()

    def deviance(self) -> float:
        return float(self.weights @ self.family.distribution.deviance(self.y, self.family.inverse_link(self.eta)))

    def _stalled(self, explained: list[float]) -> bool:
        if self.family.name == "poisson":
            return explained[-1] - explained[-_FEWEST] < 10 * _STALLED * explained[-1]
        return explained[-1] - explained[-2] < _STALLED * (1 if self.family.binary else explained[-1])

    def _start(self) -> None:
        shift = np.log(self.weights @ np.exp(self.offset)) if self.family.name == "poisson" else 0.0
        self.intercept = float(self.family.link.forward(np.array(self.centre)) - shift)
        self.slopes = np.zeros(len(self.means))
        self.eta = self.intercept + self.offset
        self._solve(np.inf, _FINE)
        self.null_deviance = self.deviance()

    def _coefficients(self) -> Floats:
        slopes = self.slopes / np.where(self.slopes, self.sds, 1)
        return np.asarray(self.unit * np.r_[self.intercept - self.means @ slopes, slopes] + 0.0)

    def _solve(self, value: float, tolerance: float) -> bool:
        """Reweighted least squares. On many rows, a round keeps the last one's weights while they are nearly right."""
        x = self.x if tolerance == _FINE else self._coarse
        for number in range(_ROUNDS):
            mu = self.family.inverse_link(self.eta)
            curvature = self.weights * np.maximum(self.family.variance(mu), 1e-8)
            slack = 0.1 if len(self.x) > _MANY_ROWS and number < 4 else 0
            if np.abs(curvature - self._curvature).sum() > slack * curvature.sum():
                self._reweight(curvature)
            working = self.eta - self.offset + self.weights * (self.y - mu) / self._curvature
            centre = self._curvature @ working / self._curvature.sum()
            slopes, solved = self._descend(x, working - centre, value / self.unit, tolerance)
            intercept = centre - self._centres @ slopes
            move = x @ slopes.astype(x.dtype) + (self.offset - self.eta) + intercept
            if not self.family.least_squares and (share := _LONGEST_STEP / max(np.abs(move).max(), 1)) < 1:
                intercept += (1 - share) * (self.intercept - intercept)
                slopes, move = self.slopes + share * (slopes - self.slopes), share * move
            self.intercept, self.slopes, self.eta = intercept, slopes, self.eta + move
            settled = (1000 if slack else 100) * tolerance * curvature.sum()  # what is left is far less than the move
            if self.family.least_squares or curvature @ move**2 < settled:
                return solved
        return False

    def _reweight(self, curvature: Floats) -> None:
        self._curvature, self._centres = curvature, curvature @ self.x / curvature.sum()
        self._rows = np.subtract(self.x, self._centres, out=self._rows)
        self._rows *= np.sqrt(curvature)[:, None]
        self._gram = self._rows.T @ self._rows if self._tall else None

    def _descend(self, x: Floats, working: Floats, value: float, tolerance: float) -> tuple[Floats, bool]:
        """Penalized least squares of the centred `working` response on `x`, with whether it converged."""
        from sklearn import config_context
        from sklearn.linear_model import enet_path

        if np.isinf(value):
            return self.slopes, True
        target = np.sqrt(self._curvature) * working
        pull = ((self._curvature * working).astype(x.dtype) @ x).astype(float) if self._tall else target
        if self.alpha * value == 0:  # coordinate descent needs some of the lasso's penalty, and this has a closed form
            products = self._rows @ self._rows.T if self._gram is None else self._gram
            shifted = products + max(value, 1e-13 * self._curvature.sum()) * np.eye(len(products))
            solution = np.linalg.solve(shifted, pull)
            return solution if self._tall else solution @ self._rows, True
        gram = {"precompute": self._gram, "Xy": pull} if self._tall else {"precompute": False}
        options = {"check_input": False, "return_n_iter": True, "max_iter": _SWEEPS, "tol": tolerance, **gram}
        with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
            alphas, start = np.array([value / len(target)]), self.slopes.copy()
            _, slopes, _, sweeps = enet_path(
                self._rows, target, l1_ratio=self.alpha, alphas=alphas, coef_init=start, **options
            )
        return slopes[:, 0], sweeps[0] < _SWEEPS
