"""Dunn and Smyth's randomized quantile residuals, which are standard normal whenever a GLM is right."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from reportgen.arrays import Floats, Ints

if TYPE_CHECKING:
    from reportgen.models.glm import Fit

_SEED = 1996
_TAIL = 1e-15

# The chance of a response below y, and of one up to y, given the fit, the mean and the prior weight.
_Bounds = Callable[["Fit", Floats, Floats, Floats], tuple[Floats, Floats]]


def _counted(up_to: Callable[[Floats], Floats], count: Floats) -> tuple[Floats, Floats]:
    count = np.round(count)
    return np.where(count > 0, up_to(np.maximum(count - 1, 0)), 0.0), up_to(count)


def _binomial(fit: Fit, y: Floats, mean: Floats, weights: Floats) -> tuple[Floats, Floats]:
    grouped = np.any((y > 0) & (y < 1))  # else weights count whole rows, and each row is one trial
    trials = np.maximum(np.round(weights), 1) if grouped else np.ones(len(y))
    return _counted(lambda k: np.where(k < trials, special.betainc(trials - k, k + 1, 1 - mean), 1.0), y * trials)


def _poisson(fit: Fit, y: Floats, mean: Floats, weights: Floats) -> tuple[Floats, Floats]:
    return _counted(lambda k: special.pdtr(k, mean), y)


def _negative_binomial(fit: Fit, y: Floats, mean: Floats, weights: Floats) -> tuple[Floats, Floats]:
    theta = fit.family.theta
    return _counted(lambda k: np.asarray(special.betainc(theta, k + 1, theta / (theta + mean)), dtype=float), y)


def _gamma(fit: Fit, y: Floats, mean: Floats, weights: Floats) -> tuple[Floats, Floats]:
    shape = weights / fit.dispersion
    share = special.gammainc(shape, shape * y / mean)
    return share, share


BOUNDS: dict[str, _Bounds] = {
    "binomial": _binomial,
    "poisson": _poisson,
    "negative_binomial": _negative_binomial,
    "gamma": _gamma,
}


def chance_up_to(fit: Fit, count: int, mean: Floats, trials: Floats) -> Floats:
    """Of at most so many events, in a family of counts."""
    if fit.family.name == "binomial":
        return np.asarray(special.bdtr(np.minimum(count, trials), trials.astype(int), mean))
    return BOUNDS[fit.family.name](fit, np.full(len(mean), float(count)), mean, trials)[1]


def quantile_residuals(fit: Fit, positions: Ints) -> Floats:
    """A count stands for a range of probabilities, in which a seeded draw picks a place."""
    weights = np.ones(len(positions)) if fit.weights is None else fit.weights[positions]
    below, up_to = BOUNDS[fit.family.name](fit, fit.response[positions], fit.fitted[positions], weights)
    share = below + (up_to - below) * np.random.default_rng(_SEED).random(len(positions))
    return np.asarray(special.ndtri(np.clip(share, _TAIL, 1 - _TAIL)))
