"""Predictions and their intervals, on the response's own scale."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula import Design
from reportgen.models.glm.levels import unsupported
from reportgen.models.glm.problem import matrix_blocks
from reportgen.models.glm.qr import row_squares
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.models.glm.model import Fit


def linear_predictor(design: Design, coefficients: Floats, table: Table) -> Floats:
    eta = np.empty(len(table))
    with np.errstate(invalid="ignore", over="ignore"):
        for rows, matrix in matrix_blocks(design, table):
            eta[rows] = matrix @ coefficients
        if (offset := design.offset(table)) is not None:
            eta += offset
    eta[np.isinf(eta)] = np.nan  # such as from log(0) in a new row
    return eta


def withhold(fit: Fit, table: Table, values: Floats) -> Floats:
    """A level seen only at weight zero is as good as unseen: its rows would be predicted as the baseline."""
    if fit.n == len(fit.table) or fit.kept.all():
        return values
    return np.where(unsupported(fit.problem, table), np.nan, values)


def intervals(fit: Fit, table: Table, confidence: float) -> dict[str, Floats]:
    """Only least squares has an interval for one new observation, which is taken to have a weight of one."""
    eta, variance = fit.linear_predictor(table), np.empty(len(table))
    with np.errstate(invalid="ignore", over="ignore"):
        for rows, matrix in matrix_blocks(fit.design, table):
            variance[rows] = row_squares(fit.kept_columns(matrix) @ fit.covariance_root)
        critical = fit.critical(confidence)
        floor = 0.0 if fit.family.link.positive else -np.inf
        conf_low, conf_high = _ends(
            lambda end: fit.to_response(np.maximum(end, floor)), eta, critical * np.sqrt(variance)
        )
        noise = fit.dispersion if fit.least_squares else np.nan
        back = fit.transform.inverse if fit.transform else np.asarray  # quantiles need no smearing
        pred_low, pred_high = _ends(back, eta, critical * np.sqrt(variance + noise))
    least, most = (-np.inf, np.inf) if fit.transform else fit.family.distribution.mean_range
    return {
        "fit": fit.to_response(eta),
        "conf_low": np.maximum(conf_low, least),
        "conf_high": np.minimum(conf_high, most),
        "pred_low": pred_low,
        "pred_high": pred_high,
    }


def _ends(back: Callable[[Floats], Floats], eta: Floats, margin: Floats) -> tuple[Floats, Floats]:
    one, centre, other = back(eta - margin), back(eta), back(eta + margin)
    low, high = np.minimum(one, other), np.maximum(one, other)
    # A reciprocal's interval that crosses zero comes back without an end on one side.
    above, below = centre > high, centre < low
    return (
        np.where(above, high, np.where(below, -np.inf, low)),
        np.where(below, low, np.where(above, np.inf, high)),
    )
