"""The two likelihoods, and Newton's method for them.

statsmodels has both models, but takes no weights, is slow to import, and differentiates the ordinal one numerically.
Each model has one logit fewer than it has classes: that of being above each class, or of each class against the first.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import expit, log_expit, log_softmax, logit

from reportgen.arrays import Bools, Floats, Ints
from reportgen.errors import InputError

_ITERATIONS = 200
_TOLERANCE = 1e-11  # for each case: the rise in the log-likelihood that another step may promise
_MOVING = 0.05  # of a logit


@dataclass(frozen=True, eq=False)
class ClassLikelihood(ABC):
    """The sum over rows of weight * log P(class). Every class occurs, and every weight is above zero."""

    x: Floats  # (rows, columns), of full rank
    y: Ints  # from 0
    weights: Floats
    offset: Floats

    @property
    def counts(self) -> Floats:
        return np.asarray(np.bincount(self.y, self.weights), dtype=float)

    @abstractmethod
    def start(self) -> tuple[Floats, Floats]:
        """Parameters to start from, and the maps from them to each logit's coefficients, (logits, columns, them)."""

    @abstractmethod
    def derivatives(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, the score and the observed information."""

    @staticmethod
    @abstractmethod
    def probabilities(logits: Floats) -> Floats:
        """From (rows, logits) to (rows, classes)."""


class Cumulative(ClassLikelihood):
    """logit P(y > j) = x @ slopes + offset - threshold[j] (McCullagh, 1980). The first column of `x` is constant."""

    def start(self) -> tuple[Floats, Floats]:
        below = np.cumsum(self.counts)[:-1] / self.weights.sum()
        cuts, slopes = len(below), self.x.shape[1] - 1
        maps = np.zeros((cuts, 1 + slopes, cuts + slopes))
        maps[:, 0, :cuts], maps[:, 1:, cuts:] = -np.eye(cuts) / self.x[0, 0], np.eye(slopes)
        return np.r_[logit(below) + np.average(self.offset, weights=self.weights), np.zeros(slopes)], maps

    def derivatives(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        x, y, w = self.x[:, 1:], self.y, self.weights
        cuts = len(parameters) - x.shape[1]
        edges, linear = np.r_[-np.inf, parameters[:cuts], np.inf], x @ parameters[cuts:] + self.offset
        low, high = edges[y] - linear, edges[y + 1] - linear
        # As a product, since the difference of two probabilities near 1 would lose its digits.
        value = w @ (log_expit(high) + log_expit(-low) + np.log(-np.expm1(low - high)))
        lower, upper = (np.hstack([np.eye(cuts + 1, cuts, shift)[y], -x]) for shift in (-1, 0))
        width, narrow = upper - lower, 1 / np.expm1(high - low)
        score = (w * expit(-high)) @ upper - (w * expit(low)) @ lower + (w * narrow) @ width
        parts = (upper, expit(high) * expit(-high)), (lower, expit(low) * expit(-low)), (width, narrow * (1 + narrow))
        return float(value), score, np.sum([(part.T * (w * bend)) @ part for part, bend in parts], axis=0)

    @staticmethod
    def probabilities(logits: Floats) -> Floats:
        return -np.diff(expit(logits), axis=1, prepend=1, append=0)


class Baseline(ClassLikelihood):
    """log(P(y = j + 1) / P(y = 0)) = x @ coefficients[j] + offset. With two classes it is logistic regression."""

    def start(self) -> tuple[Floats, Floats]:
        logits, columns = len(self.counts) - 1, self.x.shape[1]
        return np.zeros(logits * columns), np.eye(logits * columns).reshape(logits, columns, logits * columns)

    def derivatives(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        x, w, logits = self.x, self.weights, int(self.y.max())
        linear = x @ parameters.reshape(logits, x.shape[1]).T + self.offset[:, None]
        logs = log_softmax(np.pad(linear, ((0, 0), (1, 0))), axis=1)
        p, information = np.exp(logs[:, 1:].T), np.empty((logits, x.shape[1]) * 2)
        for j, k in combinations_with_replacement(range(logits), 2):
            information[j, :, k] = information[k, :, j] = (x.T * (w * p[j] * ((j == k) - p[k]))) @ x
        score = (w * ((self.y == np.arange(1, logits + 1)[:, None]) - p)) @ x
        return float(w @ logs[np.arange(len(x)), self.y]), score.ravel(), information.reshape(score.size, score.size)

    @staticmethod
    def probabilities(logits: Floats) -> Floats:
        return np.asarray(np.exp(log_softmax(np.pad(logits, ((0, 0), (1, 0))), axis=1)))


@dataclass(frozen=True, eq=False)
class Maximum:
    value: float
    coefficients: Floats  # (logits, columns)
    root: Floats  # (logits, columns, parameters): summed over the last, its products are their covariances
    infinite: Bools  # (logits, columns): those that would go on growing though the likelihood has stopped


@np.errstate(all="ignore")
def maximize(likelihood: ClassLikelihood) -> Maximum:
    """On orthonormal columns, so that units do not matter, and halving any step that lowers the likelihood."""
    x, total = likelihood.x, likelihood.weights.sum()
    basis = np.linalg.inv(np.linalg.qr(x * np.sqrt(likelihood.weights / total)[:, None], mode="r"))
    scaled = type(likelihood)(x @ basis, likelihood.y, likelihood.weights, likelihood.offset)
    parameters, maps = scaled.start()
    (value, score, information), share, settled = scaled.derivatives(parameters), 1.0, False
    for _ in range(_ITERATIONS):
        sizes, directions = np.linalg.eigh(information)
        root = directions / np.sqrt(np.maximum(sizes, 1e-15 * total))
        step = root @ (score @ root)
        if settled:
            moving = np.abs(basis @ maps @ step) * np.abs(x).max(axis=0) > _MOVING
            return Maximum(value, basis @ maps @ parameters, basis @ maps @ root, moving)
        trial = scaled.derivatives(parameters + share * step)
        if trial[0] >= value - _TOLERANCE * total:
            parameters, settled = parameters + share * step, score @ step <= _TOLERANCE * total
            (value, score, information), share = trial, 1.0
        else:
            share /= 2
    raise InputError("did not converge. Use fewer terms, or merge rare levels of the response or of a predictor.")
