"""Whether each absorbed factor matters: the F test that its levels have one intercept."""

from __future__ import annotations

from math import nan

import numpy as np

from reportgen.models.panel.fit import PanelFit, absorb, with_levels
from reportgen.models.panel.least_squares import Errors, LeastSquares
from reportgen.results.model import AnovaRow
from reportgen.tails import f_tail, ratio

_MOST_CELLS = 2e6  # rows times levels, for a robust test, which needs a column for each level


def joint_test(fit: PanelFit, name: str) -> AnovaRow:
    """After the predictors and the other factors. NaN where the errors give no test, or it would take too long."""
    from reportgen.models.panel.absorbing import Absorber  # scipy.sparse is slow to import

    assert fit.absorber
    errors, weights, places = (
        fit.core.errors,
        fit.absorber.weights,
        np.flatnonzero(fit.problem.weigh(np.ones(len(fit.table)))),
    )
    codes = dict(zip(fit.levels, fit.absorber.codes, strict=True))
    own, count, robust = codes.pop(name), len(fit.levels[name]), errors.kind != "classical"
    # Residuals add up to zero in a level, so a cluster that holds all of it says nothing of its variance.
    nested = errors.clusters is not None and len(np.unique(errors.clusters * np.int64(count) + own)) == count
    if fit.stages or nested or (robust and len(own) * count > _MOST_CELLS):
        return AnovaRow(name, nan, nan, nan, nan)
    columns = fit.design.matrix(fit.table.take(places))
    values = np.column_stack(
        [fit.problem.target()[places], columns, own[:, None] == np.arange(1, count if robust else 1)]
    )
    errors = Errors(errors.kind, errors.clusters)
    if codes:
        others = Absorber(list(codes.values()), weights)
        errors = with_levels(errors, others)
        absorb(others, values)
    values *= np.sqrt(weights)[:, None]
    x, width = values[:, 1:], columns.shape[1]
    tolerances = np.r_[np.broadcast_to(fit.design.tolerances, width), np.full(x.shape[1] - width, 1e-7)]
    refit = LeastSquares(values[:, 0], x, x, tolerances, errors)
    if robust:
        test = refit.test(np.arange(width, x.shape[1]))
        return AnovaRow(name, test.df, nan, test.statistic, test.p_value, test.df2)
    df, fall = refit.df_residual - fit.core.df_residual, max(refit.solution.sse - fit.core.solution.sse, 0)
    f = ratio(fall / df, fit.core.dispersion) if df > 0 else nan
    return AnovaRow(name, df, fall, f, f_tail(f, df, fit.df_test), fit.df_test)
