"""Whether each absorbed factor matters: the F test that its levels have one intercept."""

from __future__ import annotations

from dataclasses import replace
from math import nan

import numpy as np

from reportgen.formula import Call, Name, Term
from reportgen.models.panel.fit import PanelFit, fit_panel
from reportgen.results.model import AnovaRow
from reportgen.tails import f_tail, ratio

_MOST_CELLS = 2e6  # rows times levels, for a robust test, which needs a column for each level


def joint_test(fit: PanelFit, name: str) -> AnovaRow:
    """After the predictors and the other factors. NaN where the errors give no test, or it would take too long."""
    assert fit.absorber
    clusters, robust = fit.core.errors.clusters, fit.core.errors.kind != "classical"
    own, count = fit.absorber.codes[list(fit.levels).index(name)], len(fit.levels[name])
    # Residuals add up to zero in a level, so a cluster that holds all of it says nothing of its variance.
    nested = clusters is not None and len(np.unique(clusters * np.int64(count) + own)) == count
    if fit.stages or nested or count < 2 or (robust and len(own) * count > _MOST_CELLS):
        return AnovaRow(name, nan, nan, nan, nan)
    formula, others = fit.design.formula, tuple(one for one in fit.levels if one != name)
    added = [Term((Call("factor", (Name(name),)),))] if robust else []
    terms = (*formula.terms, *added)
    refit = fit_panel(replace(fit.candidate, formula=formula.with_terms(terms), absorbed=others), fit.table)
    if robust:
        test = refit.core.test(refit.design.assign == len(terms))
        return AnovaRow(name, test.df, nan, test.statistic, test.p_value, test.df2)
    df, fall = refit.df_residual - fit.df_residual, max(refit.core.solution.sse - fit.core.solution.sse, 0)
    f = ratio(fall / df, fit.core.dispersion) if df > 0 else nan
    return AnovaRow(name, df, fall, f, f_tail(f, df, fit.df_test), fit.df_test)
