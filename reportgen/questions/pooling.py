"""Rubin's rules: one estimate from the fits to several imputed data sets."""

from __future__ import annotations

from math import nan

import numpy as np

from reportgen import tails
from reportgen.arrays import Floats
from reportgen.models.glm import Fit
from reportgen.models.glm.qr import column_norms
from reportgen.models.wald import WaldFit
from reportgen.results.model import PooledCoefficient

_NEGLIGIBLE = 1e-8


@np.errstate(all="ignore")
def pool(term: str, draws: Floats, df_complete: float, confidence: float) -> PooledCoefficient:
    """From the estimates and their errors, (2, imputations), with the df of Barnard and Rubin (1999)."""
    estimates, errors = draws
    m, estimate = len(estimates), float(estimates.mean())
    between = (1 + 1 / m) * estimates.var(ddof=1)
    total = np.mean(errors**2) + between
    share, error = between / total, np.sqrt(total)
    df_observed = (df_complete + 1) / (df_complete + 3) * df_complete * (1 - share)
    df = float(1 / (share**2 / (m - 1) + 1 / df_observed))
    margin, statistic = tails.critical(confidence, df) * error, estimate / error
    row = map(float, (error, statistic, tails.two_sided(statistic, df), estimate - margin, estimate + margin))
    return PooledCoefficient(term, estimate, *row, df=df, missing_information=float(share + (1 - share) * 2 / (df + 3)))


def coded_as(main: Fit | WaldFit, fit: Fit | WaldFit) -> tuple[Floats, Floats]:
    """The coefficients of `fit` and their errors, for the columns of `main`: its centres, scales and references.

    A spline whose knots have moved cannot be recoded. It is NaN, as are the terms within it and the intercept.
    """
    if main.kept.all() and not main.design.learns and main.design.levels == fit.design.levels:
        return fit.contrast(np.eye(len(main.kept)))
    ours, theirs = main.design.matrix(main.table)[:, main.kept], fit.design.matrix(main.table)
    norms, sizes = column_norms(ours), np.linalg.norm(theirs, axis=0)
    parts = np.linalg.lstsq(ours / norms, theirs, rcond=None)[0]
    exact = np.linalg.norm(ours / norms @ parts - theirs, axis=0) <= _NEGLIGIBLE * sizes
    recoding = np.zeros((len(main.kept), len(fit.kept)))
    recoding[main.kept] = np.where(exact & (np.abs(parts) > _NEGLIGIBLE * sizes), parts, 0) / norms[:, None]
    terms = [set(), *(set(term.variables) for term in main.design.formula.terms)]
    moved = [terms[number] for number in fit.design.assign[~exact]]
    lost = ~main.kept | [any(terms[number] <= other for other in moved) for number in main.design.assign]
    estimates, errors = np.where(lost, nan, fit.contrast(recoding))
    return estimates, errors
