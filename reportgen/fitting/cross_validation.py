"""Out-of-fold predictions, each by the cheapest way that gives what refitting the fold would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen import limits
from reportgen.arrays import Bools, Floats
from reportgen.errors import InputError, blame
from reportgen.fitting.candidates import fit_all
from reportgen.fitting.estimate import estimate
from reportgen.fitting.folds import Coefficients, Folds, OutOfFold
from reportgen.fitting.model import Fit
from reportgen.fitting.problem import Problem
from reportgen.fitting.qr import solve
from reportgen.fitting.shared import Union, shares_folds, unite
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.candidates import Candidate

WARM_ROWS = 10_000
FEW_FOLDS = 32


def cross_validate(
    candidates: Sequence[Candidate], table: Table, splits: Folds, fits: Sequence[Fit] | None = None
) -> Iterator[OutOfFold]:
    """`fits` are these candidates on this table, where they have been made already."""
    fits = fits or fit_all(candidates, table, splits)
    unions = {fit.problem: union for fit in fits if (union := fit.memo.get("union")) and union.folds is splits}
    unions |= unite([f.problem for f in fits if f.problem not in unions and shares_folds(f.problem, splits)], splits)
    for fit in fits:
        with blame(*fit.candidate.key):
            if splits.kind == "loo":
                result = _leave_one_out(fit)
            elif fit.problem in unions:
                result = _from_triangles(fit, splits, unions[fit.problem])
            else:
                result = _by_refitting(fit, splits)
        yield result


def refit(fit: Fit, rows: Bools) -> Fit:
    """The same candidate on some of its rows, with everything that its terms learn learnt again."""
    table = fit.table.select(fit.candidate.columns).take(np.flatnonzero(rows))
    problem = Problem.pose(fit.candidate, table, fit.problem.outcome)
    # Newton's method on many rows ends at the same digits from any start. Elsewhere R's start is part of R's answer.
    if len(table) >= WARM_ROWS and fit.family.canonical and fit.estimate.settled:
        warm = estimate(problem, fit.linear[rows])
        if warm.settled:
            return Fit(problem, warm)
    return Fit(problem, estimate(problem))


def _named(fit: Fit, values: Floats) -> Coefficients:
    smooth_terms = {penalty.term for penalty in fit.design.penalties}
    rows = zip(fit.design.names, fit.design.assign, values.tolist(), strict=True)
    return {name: value for name, term, value in rows if term not in smooth_terms}


def _refit_fold(fit: Fit, folds: Folds, fold: int, predictions: Floats) -> Coefficients:
    held = np.flatnonzero(folds.labels == fold)
    part = refit(fit, folds.training(fold))
    predictions[held] = part.predict(fit.table.select(fit.candidate.columns).take(held))
    return _named(part, part.coefficients)


def _by_refitting(fit: Fit, folds: Folds) -> OutOfFold:
    predictions = np.full(len(fit.table), np.nan)
    coefficients = tuple(_refit_fold(fit, folds, fold, predictions) for fold in folds.predicted)
    return OutOfFold(predictions, lambda: coefficients)


def _from_triangles(fit: Fit, folds: Folds, union: Union) -> OutOfFold:
    problem = fit.problem
    solutions = {fold: solve(union.training(problem, fold), problem.tolerances) for fold in folds.predicted}
    estimates = np.full((folds.count, problem.width), np.nan)
    for fold, solution in solutions.items():
        estimates[fold] = solution.filled
    predictions = fit.to_response(_fold_linear(problem, folds, estimates))
    predictions[folds.labels < folds.predicted.start] = np.nan
    # A fold that lacks a level loses rank. Its own design knows which rows then get no prediction.
    coefficients = tuple(
        _named(fit, solution.coefficients) if solution.rank == fit.rank else _refit_fold(fit, folds, fold, predictions)
        for fold, solution in solutions.items()
    )
    if fit.design.learns:  # the same fits, but each fold has its own basis for them
        return OutOfFold(predictions, lambda: _by_refitting(fit, folds).coefficients)
    return OutOfFold(predictions, lambda: coefficients)


def _fold_linear(problem: Problem, folds: Folds, estimates: Floats) -> Floats:
    """Each row's linear predictor under its own fold's coefficients."""
    eta = np.empty(len(problem.y))
    for rows, matrix in problem.blocks():
        labels = folds.labels[rows]
        if folds.count <= FEW_FOLDS:
            eta[rows] = (estimates @ matrix.T)[labels, np.arange(len(labels))]
        else:
            eta[rows] = np.einsum("ij,ij->i", matrix, estimates[labels])
    return eta if problem.offset is None else eta + problem.offset


def _leave_one_out(fit: Fit) -> OutOfFold:
    folds = Folds(np.arange(len(fit.table)), "loo")
    predictions = np.full(len(fit.table), np.nan)
    alone = np.ones(len(fit.table), dtype=bool)
    if fit.problem.fixed_span:
        alone = fit.leverage > 1 - 1e-7
        predictions = fit.to_response(fit.response - fit.residuals() / np.where(alone, np.nan, 1 - fit.leverage))
    elif len(fit.table) > limits.REFITTED_LOO_ROWS:
        raise InputError(
            f"leave-one-out would fit this model {len(fit.table):,} times, and the limit is "
            f"{limits.REFITTED_LOO_ROWS:,}: only least squares without learnt knots, smooths or smearing has a "
            "shortcut. Use `cross_validation: {folds: 10}`."
        )
    for row in np.flatnonzero(alone):
        _refit_fold(fit, folds, int(row), predictions)
    return OutOfFold(predictions)
