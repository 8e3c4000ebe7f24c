"""The numbers that describe a whole fit, defined as R defines them."""

from __future__ import annotations

from dataclasses import replace
from math import log, nan, sqrt

import numpy as np

from reportgen.models.glm.covariance import Covariance
from reportgen.models.glm.distributions import NegativeBinomial, normal_log_likelihood
from reportgen.models.glm.irls import reweight
from reportgen.models.glm.point_fit import PointFit
from reportgen.results.model import FitStatistics
from reportgen.tails import f_tail, ratio


def fit_statistics(fit: PointFit, covariance: Covariance) -> FitStatistics:
    likelihood = log_likelihood(fit)
    parameters = fit.df_model + fit.family.distribution.extra_parameters
    rows = fit.n if fit.least_squares else len(fit.table)  # for a GLM, R's BIC counts rows of weight zero
    common = FitStatistics(
        n=fit.n,
        rank=fit.rank,
        df_residual=fit.df_residual,
        aic=2 * parameters - 2 * likelihood,
        bic=log(rows) * parameters - 2 * likelihood,
        deviance=fit.deviance,
        null_deviance=null_deviance(fit),
        dispersion=fit.dispersion,
        df_null=fit.n - fit.problem.intercept,
        log_likelihood=likelihood,
    )
    if isinstance(distribution := fit.family.distribution, NegativeBinomial):
        return replace(common, theta=distribution.theta, theta_std_error=distribution.theta_std_error)
    return _with_variance_explained(fit, covariance, common) if fit.least_squares else common


def log_likelihood(fit: PointFit) -> float:
    if fit.least_squares:
        return normal_log_likelihood(fit.deviance, fit.n, fit.weights)
    if fit.family.quasi:
        return nan
    weights = np.ones(fit.n) if fit.weights is None else fit.weights
    used = slice(None) if fit.n == len(weights) else weights > 0
    trials = fit.problem.trials
    return fit.family.distribution.log_likelihood(
        fit.response[used], fit.fitted[used], weights[used], None if trials is None else trials[used], fit.deviance
    )


def null_deviance(fit: PointFit) -> float:
    """Of the model with only the intercept and the offset, where there are such."""
    problem = fit.problem
    if fit.least_squares and not fit.smoothed:
        return fit.deviance + _explained(fit)
    if problem.intercept and problem.offset is not None:
        return reweight(replace(problem, family=fit.family, columns=np.arange(1)), fit.linear).deviance
    if problem.intercept:
        mu = np.full(len(problem.y), np.average(problem.y, weights=problem.weights))
    else:
        mu = fit.family.inverse_link(np.zeros(len(problem.y)) if problem.offset is None else problem.offset)
    with np.errstate(all="ignore"):
        return float(problem.weigh(fit.family.distribution.deviance(problem.y, mu)).sum())


def _explained(fit: PointFit) -> float:
    return float(np.square(fit.estimate.solution.effects[int(fit.problem.intercept) :]).sum())


def _with_variance_explained(fit: PointFit, covariance: Covariance, common: FitStatistics) -> FitStatistics:
    problem = fit.problem
    common = replace(common, sigma=sqrt(fit.dispersion), r_squared=0.0, adj_r_squared=0.0)
    df = fit.df_model - problem.intercept
    if df <= 0:
        return common
    explained = common.null_deviance - fit.deviance if fit.smoothed else _explained(fit)
    if problem.offset is not None and not fit.smoothed:  # R 4.2 counts the offset as part of what is explained
        centre = np.average(fit.fitted, weights=problem.weights) if problem.intercept else 0.0
        explained = float(problem.weigh(np.square(fit.fitted - centre)).sum())
    if explained + fit.deviance <= 1e-28 * np.square(fit.estimate.solution.effects).sum():
        return replace(common, r_squared=nan, adj_r_squared=nan, f_df=df)  # a constant response: all else is rounding
    r_squared = ratio(explained, explained + fit.deviance)
    if covariance.robust_root is None and not fit.smoothed:
        statistic = ratio(explained / df, fit.dispersion)
        p_value = f_tail(statistic, df, fit.df_residual)
    else:
        statistic, df, p_value = covariance.joint_test(np.flatnonzero(fit.design.assign > 0))
    df_null = common.df_null + fit.df_residual - (fit.n - fit.df_model)  # more, where the weights count cases
    return replace(
        common,
        r_squared=r_squared,
        adj_r_squared=1 - (1 - r_squared) * ratio(df_null, fit.df_residual) if fit.df_residual > 0 else nan,
        f_statistic=statistic,
        f_df=df,
        f_p_value=p_value,
    )
