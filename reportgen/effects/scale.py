"""The way in which two predictions compare, found from how the model turns its linear predictor into the response."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm import Fit
from reportgen.models.wald import WaldFit
from reportgen.results.effects import Scale

_TRIALS = np.array([0.5, 1.0, 2.0, 3.5])


def find_scale(fit: Fit | WaldFit) -> tuple[Scale, float]:
    """The scale, and the difference or log ratio that one unit of the linear predictor is worth on it."""
    if (fit.family.link_name if isinstance(fit, Fit) else fit.link) == "logit":
        return "prediction" if isinstance(fit, Fit) and fit.fractional else "odds", 1.0
    response = fit.to_response(_TRIALS)
    if straight(_TRIALS, response):
        return "difference", float(response[2] - response[1])
    if (response > 0).all() and straight(_TRIALS, np.log(response)):
        return "ratio", float(np.log(response[2] / response[1]))
    return "prediction", 1.0


def straight(x: Floats, values: Floats) -> bool:
    """Whether each column of values lies on a line in x, to rounding error."""
    share = (x - x[0]) / (x[-1] - x[0])
    rise = values[-1] - values[0]
    miss = np.abs(values - values[0] - np.multiply.outer(share, rise))
    return bool((miss <= 1e-9 * np.abs(rise) + 4e-15 * np.abs(values).max(axis=0)).all())
