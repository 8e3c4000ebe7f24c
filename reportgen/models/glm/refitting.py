"""A fit made again on some of its rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.models.glm.estimate import estimate, from_r_factor
from reportgen.models.glm.irls import Estimation
from reportgen.models.glm.model import Fit
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import r_factor
from reportgen.models.glm.union import column_keys

WARM_ROWS = 10_000


def refit(fit: Fit, rows: Bools, upper: Floats | None = None) -> Fit:
    """Everything that the terms learn is learnt again.

    `upper` is the R factor of the fit's own columns and response on those rows, if that is at hand.
    """
    table = fit.table.select(fit.candidate.columns).take(np.flatnonzero(rows))
    problem = Problem.pose(fit.candidate, table, fit.problem.left_side)
    if upper is not None and not fit.design.learns and not any(factor.ordered for factor in problem.design.factors):
        # Treatment contrasts for fewer levels are some of the same columns, even if the baseline has gone.
        places = {key: place for place, key in enumerate(column_keys(fit.design))}
        columns = [*(places[key] for key in column_keys(problem.design)), -1]
        return Fit(problem, from_r_factor(problem, r_factor([upper[:, columns]])))
    return Fit(problem, estimate_near(fit, problem, rows))


def estimate_near(fit: Fit, problem: Problem, rows: Bools | slice = slice(None)) -> Estimation:
    """Start from the fit where any start ends at the same digits. Elsewhere R's start is part of R's answer."""
    any_start = fit.family.canonical or fit.family.name == "negative_binomial"
    if problem.n >= WARM_ROWS and any_start and fit.estimate.settled:
        warm = estimate(replace(problem, family=fit.family), fit.linear[rows])
        if warm.settled:
            return warm
    return estimate(problem)
