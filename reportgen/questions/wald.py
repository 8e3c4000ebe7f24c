"""Wald's test of linear combinations of the coefficients."""

from __future__ import annotations

from math import isinf, nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm import Fit
from reportgen.models.wald import WaldFit
from reportgen.tails import f_tail

_SINGULAR = 1e-13


def wald_test(fit: Fit | WaldFit, matrix: Floats, values: Floats | float = 0.0) -> tuple[float, float]:
    """That `matrix` @ b = `values`, for (rows, columns): F, or a chi-squared where the tests are z, and the p-value."""
    if isinstance(fit, Fit):
        root = fit.kept_columns(matrix) @ fit.covariance.root
        covariance = root @ root.T
    else:
        covariance = matrix @ fit.covariance @ matrix.T
    chi_squared, df = quadratic_form(fit.contrast(matrix)[0] - values, covariance), len(matrix)
    return chi_squared if isinf(fit.df_test) else chi_squared / df, f_tail(chi_squared / df, df, fit.joint_df(matrix))


def quadratic_form(values: Floats, covariance: Floats) -> float:
    """v' C⁻¹ v, for (rows,) and (rows, rows). NaN where C is singular, as with fewer clusters than rows."""
    errors = np.sqrt(covariance.diagonal())
    correlation, z = covariance / np.outer(errors, errors), values / errors
    if not np.isfinite(correlation).all() or np.linalg.eigvalsh(correlation)[0] < _SINGULAR:
        return nan
    return float(z @ np.linalg.solve(correlation, z))
