"""Confidence limits for coefficients and their combinations, by one method for the whole fit."""

from __future__ import annotations

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.bootstrap import percentile_limits
from reportgen.models.glm.model import Fit
from reportgen.models.glm.profile import profile_limits


def coefficient_limits(
    fit: Fit, confidence: float, *, seed: int = 1, profile: bool = True
) -> tuple[str, Floats, Floats]:
    """The method ("wald", "profile" or "bootstrap") and each coefficient's limits, NaN where it is aliased."""
    method = "wald"
    if fit.candidate.options.bootstrap:
        method, limits = "bootstrap", percentile_limits(fit, np.eye(fit.rank), confidence, seed)
    elif profile and (profiled := _profiled(fit, confidence)) is not None:
        method, limits = "profile", profiled
    else:
        limits = _wald(fit, fit.coefficients[fit.kept], fit.coefficient_errors[fit.kept], confidence)
    low, high = np.full((2, len(fit.kept)), np.nan)
    low[fit.kept], high[fit.kept] = limits
    return method, low, high


def contrast_limits(fit: Fit, matrix: Floats, confidence: float, *, seed: int = 1) -> tuple[Floats, Floats]:
    """Limits for rows as wide as the design, made as the coefficient table's are, so that the two agree."""
    matrix = np.atleast_2d(matrix)
    estimates, errors = fit.contrast(matrix)
    limits = _wald(fit, estimates, errors, confidence)
    varying = errors > 0
    rows = fit.kept_columns(matrix)[varying]
    if fit.candidate.options.bootstrap:
        limits[:, varying] = percentile_limits(fit, rows, confidence, seed)
    elif _profiled(fit, confidence) is not None and (profiled := profile_limits(fit, rows, confidence)) is not None:
        limits[:, varying] = profiled
    return limits[0], limits[1]


def _wald(fit: Fit, estimates: Floats, errors: Floats, confidence: float) -> Floats:
    margin = fit.critical(confidence) * errors
    return np.array([estimates - margin, estimates + margin])


def _profiled(fit: Fit, confidence: float) -> Floats | None:
    """Robust errors doubt the likelihood, a penalty changes it, and under separation it has no peak to leave."""
    if fit.least_squares or fit.smoothed or fit.std_errors != "classical" or not fit.estimate.settled:
        return None
    key = ("profile", confidence)
    if key not in fit.memo:
        fit.memo[key] = profile_limits(fit, np.eye(fit.rank), confidence)
    limits: Floats | None = fit.memo[key]
    return limits
