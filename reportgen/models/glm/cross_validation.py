"""Out-of-fold predictions, each by the cheapest way that gives what refitting the fold would."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from reportgen import limits
from reportgen.arrays import Floats
from reportgen.errors import InputError, blame
from reportgen.models.glm.model import Fit
from reportgen.models.glm.prediction import unsupported, withhold
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import solve
from reportgen.models.glm.refitting import estimate_near, refit
from reportgen.models.glm.union import Union, shares_folds, unite
from reportgen.resampling.folds import Coefficients, Folds, OutOfFold

ALWAYS_ALLOWED_REFITS = 200  # twenty repeats of ten folds
MOST_REFITS = 10_000
MOST_FOLDS = 100_000  # where they need no refit
FEWER = "Use fewer folds or repeats, such as `cross_validation: {folds: 10}`."
NARROW = 50  # beyond this many columns, a refit's work grows with their square


def cross_validate(fits: Sequence[Fit], splits: Folds) -> Iterator[OutOfFold]:
    """Of fits to the same rows, which `check_refits` has passed."""
    unions = {fit.problem: union for fit in fits if (union := fit.memo.get("union")) and union.folds is splits}
    unions |= unite([f.problem for f in fits if f.problem not in unions and shares_folds(f.problem, splits)], splits)
    for fit in fits:
        with blame(*fit.candidate.key):
            if splits.kind == "loo":
                result = _leave_one_out(fit)
            elif fit.problem in unions:
                result = _from_r_factors(fit, splits, unions[fit.problem])
            elif fit.family.unbounded and not (fit.design.learns or fit.smoothed or fit.problem.left_side.learns):
                result = _by_reweighting(fit, splits)
            else:
                result = _by_refitting(fit, splits)
        yield result


def check_refits(fits: Sequence[Fit], splits: Folds, repeats: int = 1) -> None:
    """Refuse, before any fold is fitted, `repeats` rounds of such splits that would be too much work."""
    count = repeats * len(splits.predicted)
    for fit in fits:
        with blame(*fit.candidate.key):
            if splits.kind == "loo" and fit.problem.fixed_span:
                continue
            if not shares_folds(fit.problem, splits):
                _limit_refits(fit, count)
            elif count > MOST_FOLDS:
                raise InputError(
                    f"cross-validation has {count:,} folds in all, and the limit is {MOST_FOLDS:,}. {FEWER}"
                )


def _limit_refits(fit: Fit, refits: int) -> None:
    rows = len(fit.table)
    work = rows * max(fit.problem.width / NARROW, 1) ** 2
    allowed = int(np.clip(limits.REFITTED_LOO_ROWS**2 / work, ALWAYS_ALLOWED_REFITS, MOST_REFITS))
    if refits > allowed:
        raise InputError(
            f"cross-validation would fit this model {refits:,} times on {rows:,} rows, and the limit at its size is "
            f"{allowed:,} times. Only least squares without learnt knots, smooths or smearing has a shortcut. {FEWER}"
        )


def _named(fit: Fit, values: Floats) -> Coefficients:
    return dict(compress(zip(fit.design.names, values.tolist(), strict=True), ~fit.problem.penalized))


def _refit_fold(fit: Fit, folds: Folds, fold: int, predictions: Floats, upper: Floats | None = None) -> Coefficients:
    held = np.flatnonzero(folds.labels == fold)
    try:
        part = refit(fit, folds.training(fold), upper)
    except InputError as error:
        place = f"with row {fit.table.rows[fold]} left out" if folds.kind == "loo" else f"in fold {fold + 1}"
        raise InputError(
            replace(f, message=f"{place} of cross-validation, {f.message}") for f in error.faults
        ) from None
    predictions[held] = part.predict(fit.table.select(fit.candidate.columns).take(held))
    return _named(part, part.coefficients)


def _by_refitting(fit: Fit, folds: Folds) -> OutOfFold:
    predictions = np.full(len(fit.table), np.nan)
    coefficients = tuple(_refit_fold(fit, folds, fold, predictions) for fold in folds.predicted)
    return OutOfFold(predictions, lambda: coefficients)


def _by_reweighting(fit: Fit, folds: Folds) -> OutOfFold:
    """A GLM's matrix is made once, and a fold's rows are held out by a weight of zero."""
    whole = fit.problem.hold()
    predictions = np.full(len(fit.table), np.nan)
    coefficients = []
    for fold in folds.predicted:
        result = None
        with suppress(InputError):  # the refit below says which fold is at fault
            result = estimate_near(fit, replace(whole, weights=whole.weigh(folds.training(fold).astype(float))))
        if result and result.linear is not None and result.solution.rank == fit.rank:
            held = np.flatnonzero(folds.labels == fold)
            predictions[held] = fit.to_response(result.linear[held])
            coefficients.append(_named(fit, result.solution.coefficients))
        else:
            coefficients.append(_refit_fold(fit, folds, fold, predictions))
    return OutOfFold(withhold(fit, fit.table, predictions), lambda: tuple(coefficients))


def _from_r_factors(fit: Fit, folds: Folds, union: Union) -> OutOfFold:
    """Least squares on each fold's training rows, from R factors that one pass over the rows has made."""
    problem = fit.problem
    estimates = np.zeros((folds.count, problem.width))
    coefficients: dict[int, Coefficients] = {}
    for fold in folds.predicted:
        solution = solve(union.training(problem, fold), problem.tolerances)
        if solution.rank == fit.rank:
            estimates[fold], coefficients[fold] = solution.filled, _named(fit, solution.coefficients)
    _limit_refits(fit, len(folds.predicted) - len(coefficients))
    predictions = fit.to_response(withhold(fit, fit.table, _fold_linear(problem, folds, estimates)))
    predictions[folds.labels < folds.predicted.start] = np.nan
    # A fold that lacks a level loses rank. Its own design knows which rows then get no prediction.
    in_order = tuple(
        coefficients.get(fold) or _refit_fold(fit, folds, fold, predictions, union.training(problem, fold))
        for fold in folds.predicted
    )
    if fit.design.learns:  # the same fits, but each fold has its own basis for them
        return OutOfFold(predictions, lambda: _by_refitting(fit, folds).coefficients)
    return OutOfFold(predictions, lambda: in_order)


def _fold_linear(problem: Problem, folds: Folds, estimates: Floats) -> Floats:
    """Each row's linear predictor under its own fold's row of `estimates`, (folds, columns)."""
    eta = np.empty(len(problem.y))
    for rows, matrix in problem.blocks():
        eta[rows] = np.einsum("ij,ij->i", matrix, estimates[folds.labels[rows]])
    return eta if problem.offset is None else eta + problem.offset


def _leave_one_out(fit: Fit) -> OutOfFold:
    """Under least squares the error of a row left out is its residual over one less its leverage (Allen, 1974)."""
    n = len(fit.table)
    predictions = np.full(n, np.nan)
    unseen = unsupported(fit.problem, fit.table, leave_out=True)
    pending = ~unseen
    if fit.problem.fixed_span:
        pending &= fit.leverage > 1 - 1e-7  # such a row fixes a coefficient by itself, and the formula divides by zero
        spare = np.where(pending | unseen, np.nan, 1 - fit.leverage)
        predictions = fit.to_response(fit.response - fit.residuals() / spare)
    _limit_refits(fit, int(pending.sum()))
    folds = Folds(np.arange(n), "loo")
    for row in np.flatnonzero(pending):
        _refit_fold(fit, folds, int(row), predictions)
    return OutOfFold(predictions)
