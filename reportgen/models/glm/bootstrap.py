"""Percentile intervals from resampling rows, or whole clusters where the errors are clustered (Efron, 1979)."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.model import Fit
from reportgen.models.glm.problem import Clusters, Problem
from reportgen.models.glm.qr import Solution, quick_r_factor, solve
from reportgen.progress import stage


def percentile_limits(fit: Fit, matrix: Floats, confidence: float, seed: int) -> Floats:
    """Limits, (2, rows), of `matrix` @ b, for (rows, rank). A resample that cannot estimate a row is left out of it."""
    draws = _draws(fit, seed)
    values = np.nan_to_num(draws) @ matrix.T
    unknown_parts = np.isnan(draws) @ (matrix.T != 0).astype(float)
    values[unknown_parts > 0] = np.nan
    limits = np.full((2, len(matrix)), np.nan)
    if (known := np.isfinite(values).sum(axis=0) > 1).any():
        limits[:, known] = np.nanquantile(values[:, known], [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    return limits


def bootstrap_errors(fit: Fit, seed: int) -> dict[str, float]:
    """The standard deviation of each kept coefficient, over the resamples that could estimate it."""
    known = (draws[np.isfinite(draws)] for draws in _draws(fit, seed).T)
    errors = (float(draws.std(ddof=1)) if len(draws) > 1 else np.nan for draws in known)
    return dict(zip(compress(fit.design.names, fit.kept), errors, strict=True))


def _draws(fit: Fit, seed: int) -> Floats:
    key = ("bootstrap", seed)
    if key not in fit.memo:
        fit.memo[key] = _resample(fit, np.random.default_rng(abs(seed)))
    draws: Floats = fit.memo[key]
    return draws


def _resample(fit: Fit, generator: np.random.Generator) -> Floats:
    """The kept coefficients of each resample, (resamples, rank). The columns, knots included, stay those of the fit.

    Each is a full refit, in which a row is weighted by the number of times that it was drawn.
    """
    resamples = fit.candidate.options.bootstrap or 0
    problem = fit.held_problem()
    units = fit.problem.clusters or Clusters.of(np.arange(len(fit.table)), fit.weights)
    draws = np.full((resamples, fit.rank), np.nan)
    for number in range(resamples):
        tenths = 10 * number // resamples
        stage(f"Bootstrapping {fit.candidate.name}: {10 * tenths}% of {resamples:,} resamples")
        counts = np.bincount(generator.integers(units.count, size=units.count), minlength=units.count)
        weights = problem.weigh(counts.astype(float)[units.codes])
        with suppress(InputError):  # a resample for which the link finds no valid fit
            solution = _refit(replace(problem, weights=weights), fit.linear)
            # Where a resample lacks a level, the coefficients that absorb its column mean something else.
            changed = solution.absorbing(fit.kept[~solution.kept])
            draws[number] = np.where(changed, np.nan, solution.coefficients)[fit.kept]
    stage("Fitting and checking the models")
    return draws


def _refit(problem: Problem, start: Floats) -> Solution:
    if problem.family.least_squares and not problem.design.penalties:
        upper = quick_r_factor(problem.weighted_blocks())
        if upper is not None:
            return solve(upper, problem.tolerances)
    return estimate(problem, start).solution
