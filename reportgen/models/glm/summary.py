"""A fit as the plain results that the report and the JSON file are made from."""

from __future__ import annotations

from itertools import compress
from math import isinf, nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.models.glm.bootstrap import bootstrap_errors
from reportgen.models.glm.intervals import coefficient_limits
from reportgen.models.glm.model import Fit
from reportgen.models.glm.printout import summary_text
from reportgen.models.glm.problem import Problem
from reportgen.results.model import Coefficient, ModelResult, Smooth, without_noise
from reportgen.tails import two_sided


def summarize(
    fit: Fit, confidence: float, *, seed: int = 1, standardized: bool = False, profile: bool = True
) -> ModelResult:
    """`profile=False` spares a GLM that is not the reported one its profile intervals, and gives it Wald's."""
    candidate, transform = fit.candidate, fit.transform
    method, low, high = coefficient_limits(fit, confidence, seed=seed, profile=profile)
    coefficients = _coefficients(fit, low, high, standardized)
    smooths = _smooths(fit)
    return ModelResult(
        name=candidate.name,
        formula=candidate.formula.text,
        family=fit.family.name,
        link=fit.family.link_name,
        response_transform=transform.name if transform else None,
        weights=candidate.weights,
        std_errors=fit.std_errors,
        summary=summary_text(fit, coefficients, smooths),
        coefficients=coefficients,
        fit=fit.fit_statistics,
        intervals=method,
        bootstrap=candidate.options.bootstrap,
        bootstrap_std_errors=bootstrap_errors(fit, seed) if method == "bootstrap" else {},
        cluster=candidate.cluster,
        clusters=fit.problem.clusters.count if fit.problem.clusters else None,
        df_test=nan if isinf(fit.df_test) else fit.df_test,
        smearing=fit.smearing is not None,
        scale=fit.scale,
        smooths=smooths,
        event=fit.problem.left_side.event,
        own_start=fit.estimate.own_start,
        sweep=dict(candidate.sweep),
    )


def _coefficients(fit: Fit, low: Floats, high: Floats, standardized: bool) -> tuple[Coefficient, ...]:
    estimates, errors = fit.coefficients, fit.coefficient_errors
    with np.errstate(all="ignore"):
        estimates = without_noise(estimates, errors)
        statistics = estimates / errors
        scaled = estimates * (standard_units(fit.problem) if standardized else nan)
    rows = np.column_stack([estimates, errors, statistics, two_sided(statistics, fit.df_test), low, high, scaled])
    named = zip(fit.design.names, rows.tolist(), strict=True)
    return tuple(Coefficient(name, *row) for name, row in compress(named, ~fit.problem.penalized))


def standard_units(problem: Problem) -> Floats:
    """Each column's SD, over the response's for least squares. A GLM's stay on the scale of its link."""
    y, n = problem.y, problem.n
    weights = np.ones(n) if problem.weights is None else problem.weights
    shares = weights / weights.sum()
    means = sum(shares[rows] @ matrix for rows, matrix in problem.blocks())
    variances = sum(shares[rows] @ np.square(matrix - means) for rows, matrix in problem.blocks())
    unit = shares @ np.square(y - shares @ y) if problem.family.least_squares else (n - 1) / n
    return np.where(problem.design.assign > 0, np.sqrt(variances / unit), nan)


def _smooths(fit: Fit) -> tuple[Smooth, ...]:
    if fit.smoothed is None:
        return ()
    smooths = []
    for penalty, multiplier in zip(fit.design.penalties, fit.smoothed.smoothing.tolist(), strict=True):
        label = fit.candidate.formula.terms[penalty.term - 1].label
        statistic, df, p_value = fit.joint_test(fit.design.assign == penalty.term)
        smooths.append(Smooth(label, fit.edf[label], df, statistic, p_value, multiplier))
    return tuple(smooths)
