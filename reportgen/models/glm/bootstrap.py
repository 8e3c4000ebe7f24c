"""Percentile intervals from resampling rows, or whole clusters where the errors are clustered."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.glm.covariance import Clusters, group_scores
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.model import Fit
from reportgen.models.glm.qr import Solution

REFITTED_ROWS = 10_000
REFITTED_COST = 5e6
MOST_GROUPS = 10_000


def percentile_limits(fit: Fit, matrix: Floats, confidence: float, seed: int) -> Floats:
    """For rows over the kept columns. A resample that cannot estimate a row is left out of that row's limits."""
    key = ("bootstrap", seed)
    if key not in fit.memo:
        fit.memo[key] = _resample(fit, np.random.default_rng(abs(seed)))
    draws = fit.memo[key]
    values = np.nan_to_num(draws) @ matrix.T
    values[np.isnan(draws) @ (matrix.T != 0).astype(float) > 0] = np.nan
    limits = np.full((2, len(matrix)), np.nan)
    if (known := np.isfinite(values).sum(axis=0) > 1).any():
        limits[:, known] = np.nanquantile(values[:, known], [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    return limits


def _resample(fit: Fit, generator: np.random.Generator) -> Floats:
    """The kept coefficients of each resample. The columns, knots included, stay those of the fit."""
    resamples = fit.candidate.options.bootstrap or 0
    units = fit.clusters or _single_rows(fit)
    if len(fit.table) > REFITTED_ROWS or fit.problem.pass_cost > REFITTED_COST:
        return _one_step(fit, units, resamples, generator)
    problem = fit.held_problem()
    draws = np.full((resamples, fit.rank), np.nan)
    for draw in draws:
        counts = _counts(units.count, generator)[units.codes]
        with suppress(InputError):  # a resample for which the link finds no valid fit
            refit = estimate(replace(problem, weights=problem.weigh(counts)), fit.linear)
            draw[:] = _identified(refit.solution, fit.estimate.solution)[fit.kept]
    return draws


def _single_rows(fit: Fit) -> Clusters:
    return Clusters(np.maximum(np.cumsum(fit.problem.weigh(np.ones(len(fit.table))) > 0) - 1, 0), fit.n)


def _counts(units: int, generator: np.random.Generator) -> Floats:
    return np.bincount(generator.integers(units, size=units), minlength=units).astype(float)


def _identified(solution: Solution, whole: Solution) -> Floats:
    """Where a resample lacks a level, the coefficients that absorb its column mean something else: NaN for them."""
    return np.where(solution.absorbing(whole.kept[~solution.kept]), np.nan, solution.coefficients)


def _one_step(fit: Fit, units: Clusters, resamples: int, generator: np.random.Generator) -> Floats:
    """On many rows a refit is one Newton step from the estimate, and random bundles of units resample as they do."""
    if units.count > MOST_GROUPS:
        units = Clusters((generator.permutation(units.count) % MOST_GROUPS)[units.codes], MOST_GROUPS)
    pulls = group_scores(fit, units) @ fit.inverse_r_factor.T
    steps: Floats = np.array([(_counts(units.count, generator) - 1) @ pulls for _ in range(resamples)])
    return fit.coefficients[fit.kept] + steps
