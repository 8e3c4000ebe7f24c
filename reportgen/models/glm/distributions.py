"""What each family assumes about the response: its variance, deviance, likelihood and starting values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

from reportgen.arrays import Bools, Floats

TINY = 1e-300


def _y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is 0 at y = 0."""
    return y * np.log(np.maximum(y, TINY) / mu)


class Distribution(ABC):
    takes: str  # the responses that it accepts, in words
    mean_range = (0.0, np.inf)
    extra_parameters = 0  # those that AIC counts beside the coefficients

    @abstractmethod
    def accepts(self, y: Floats) -> Bools: ...

    @abstractmethod
    def variance(self, mu: Floats) -> Floats: ...

    @abstractmethod
    def deviance(self, y: Floats, mu: Floats) -> Floats:
        """Of each row, at a weight of one."""

    @abstractmethod
    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        """Of rows with positive weights."""

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y


class Gaussian(Distribution):
    takes = "finite numbers"
    mean_range = (-np.inf, np.inf)
    extra_parameters = 1

    def accepts(self, y: Floats) -> Bools:
        return np.isfinite(y)

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        return np.square(y - mu)

    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        return normal_log_likelihood(deviance, len(y), weights)


def normal_log_likelihood(sse: float, n: int, weights: Floats | None) -> float:
    if sse <= 0:
        return np.inf
    spread = 0.0 if weights is None else np.log(weights[weights > 0]).sum()
    return float(spread - n * (np.log(2 * np.pi * sse / n) + 1)) / 2


class Binomial(Distribution):
    takes = "values from 0 to 1"
    mean_range = (0.0, 1.0)

    def accepts(self, y: Floats) -> Bools:
        return (y >= 0) & (y <= 1)

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        if (y * (1 - y)).any():
            return 2 * (_y_log_ratio(y, mu) + _y_log_ratio(1 - y, 1 - mu))
        return -2 * np.log(np.abs((1 - y) - mu))  # the chance of what happened, at a third of the cost

    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        size = trials if trials is not None and (trials > 1).any() else weights
        n, k = np.round(size), np.round(size * y)
        ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) if n.max() > 1 else 0.0
        return float((weights / size) @ (ways + k * np.log(mu) + (n - k) * np.log1p(-mu)))

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return (weights * y + 0.5) / (weights + 1)


class Poisson(Distribution):
    takes = "values of zero or more"

    def accepts(self, y: Floats) -> Bools:
        return (y >= 0) & (y < np.inf)

    def variance(self, mu: Floats) -> Floats:
        return mu

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (_y_log_ratio(y, mu) - (y - mu))

    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        return float(weights @ (y * np.log(mu) - mu - gammaln(y + 1)))

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y + 0.1


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float = np.nan
    theta_std_error: float = np.nan
    extra_parameters = 1

    def variance(self, mu: Floats) -> Floats:
        return mu + mu * mu / self.theta

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        return 2 * (_y_log_ratio(y, mu) - (y + self.theta) * np.log1p((y - mu) / (mu + self.theta)))

    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        theta = self.theta
        ways = gammaln(y + theta) - gammaln(theta) - gammaln(y + 1)
        return float(weights @ (ways + xlogy(y, mu / (mu + theta)) - theta * np.log1p(mu / theta)))

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return np.where(y == 0, 1 / 6, y)


class Gamma(Distribution):
    takes = "positive values"
    extra_parameters = 1

    def accepts(self, y: Floats) -> Bools:
        return (y > 0) & (y < np.inf)

    def variance(self, mu: Floats) -> Floats:
        return mu * mu

    def deviance(self, y: Floats, mu: Floats) -> Floats:
        half: Floats = (y - mu) / mu - np.log(y / mu)
        return 2 * half

    def log_likelihood(self, y: Floats, mu: Floats, weights: Floats, trials: Floats | None, deviance: float) -> float:
        if deviance <= 0:
            return np.inf
        shape = weights.sum() / deviance
        scaled = shape * y / mu
        return float(weights @ (shape * np.log(scaled) - scaled - np.log(y) - gammaln(shape)))
