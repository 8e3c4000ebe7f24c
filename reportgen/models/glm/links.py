"""Link functions. Like R's, their inverses stay one rounding error inside the range of the mean."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.arrays import Floats
from reportgen.tails import normal_density

EPSILON = float(np.finfo(float).eps)
LOGIT_LIMIT = 30.0
PROBIT_LIMIT = -float(special.ndtri(EPSILON))


@dataclass(frozen=True)
class LinkFunction:
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats, Floats], Floats]  # of the mean against the linear predictor, given both
    positive: bool = False  # whether the linear predictor must be


def _logistic(eta: Floats) -> Floats:
    odds: Floats = np.exp(np.minimum(eta, LOGIT_LIMIT))
    if eta.size and not np.abs(eta).max() <= LOGIT_LIMIT:
        odds = np.select([eta > LOGIT_LIMIT, eta < -LOGIT_LIMIT], [1 / EPSILON, EPSILON], odds)
    return odds / (1 + odds)


def _exp(eta: Floats) -> Floats:
    return np.maximum(np.exp(np.minimum(eta, 700)), EPSILON)


LINKS = {
    "identity": LinkFunction(lambda mu: mu, lambda eta: eta, lambda eta, mu: np.ones_like(eta)),
    "log": LinkFunction(np.log, _exp, lambda eta, mu: mu),
    "inverse": LinkFunction(np.reciprocal, np.reciprocal, lambda eta, mu: -mu * mu),
    "sqrt": LinkFunction(np.sqrt, np.square, lambda eta, mu: 2 * eta, positive=True),
    "logit": LinkFunction(special.logit, _logistic, lambda eta, mu: mu * (1 - mu)),
    "probit": LinkFunction(
        special.ndtri,
        lambda eta: special.ndtr(np.clip(eta, -PROBIT_LIMIT, PROBIT_LIMIT)),
        lambda eta, mu: np.maximum(normal_density(eta), EPSILON),
    ),
    "cloglog": LinkFunction(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: np.clip(-np.expm1(-_exp(eta)), EPSILON, 1 - EPSILON),
        lambda eta, mu: _exp(eta - _exp(eta)),
    ),
}
