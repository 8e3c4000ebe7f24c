"""Tests of whole terms: in order (Type I), and each after all that do not contain it (Type II)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from math import isinf, nan
from typing import NamedTuple

import numpy as np
from scipy import linalg

from reportgen.arrays import Bools, Floats
from reportgen.errors import InputError
from reportgen.models.glm.irls import reweight
from reportgen.models.glm.model import Fit
from reportgen.models.glm.qr import Solution, column_norms
from reportgen.results.model import Anova, AnovaRow
from reportgen.tails import f_tail, ratio

REFIT_BUDGET = 1e8  # terms times Problem.pass_cost; each term takes two refits of several rounds


class Question(NamedTuple):
    label: str
    own: Bools  # the term's columns
    absent: Bools  # those that are left out while it is tested
    in_order: bool


def anova(fit: Fit) -> Anova:
    plain = fit.std_errors == "classical" and fit.smoothed is None
    if plain and not fit.least_squares and len(fit.edf) * fit.problem.pass_cost <= REFIT_BUDGET:
        try:
            return _tables(fit, "F" if fit.family.free_dispersion else "likelihood_ratio", _by_refitting(fit))
        except InputError:  # a smaller model has no valid fit under this link
            pass
    return _tables(fit, "F" if plain and fit.least_squares else "wald", _from_r_factor(fit))


def _row(fit: Fit, label: str, df: float, sum_sq: float, chi_squared: float) -> AnovaRow:
    if df <= 0:
        return AnovaRow(label, 0, nan, nan, nan)
    statistic = chi_squared if isinf(fit.df_test) else chi_squared / df
    return AnovaRow(label, df, sum_sq, statistic, f_tail(chi_squared / df, df, fit.df_test))


def _tables(fit: Fit, test: str, answer: Callable[[Question], AnovaRow]) -> Anova:
    residuals = AnovaRow("Residuals", fit.df_residual, fit.deviance, nan, nan)
    # A smooth's penalty was chosen with every other term present, so the terms have no order to be tested in.
    type1 = () if fit.smoothed else (*(row for row in map(answer, _in_order(fit)) if row.df), residuals)
    type2 = (*map(answer, _after_the_rest(fit)), residuals)
    return Anova(test, type1, type2, "chi_squared" if isinf(fit.df_test) else "F")


def _in_order(fit: Fit) -> Iterator[Question]:
    assign = fit.design.assign
    for number, label in enumerate(fit.edf, 1):
        yield Question(label, assign == number, assign > number, in_order=True)


def _after_the_rest(fit: Fit) -> Iterator[Question]:
    assign = fit.design.assign
    for number, label in enumerate(fit.edf, 1):
        containing = np.isin(assign, list(fit.candidate.formula.containing(number)))
        yield Question(label, assign == number, containing, in_order=False)


def _by_refitting(fit: Fit) -> Callable[[Question], AnovaRow]:
    problem = fit.held_problem()

    @cache
    def refit(columns: tuple[int, ...]) -> tuple[int, float]:
        if len(columns) == len(fit.kept):
            return fit.rank, fit.deviance
        result = reweight(replace(problem, columns=np.array(columns, dtype=int)))
        return result.solution.rank, result.deviance

    def answer(question: Question) -> AnovaRow:
        rank, deviance = refit(tuple(np.flatnonzero(~question.absent)))
        rank_without, deviance_without = refit(tuple(np.flatnonzero(~question.absent & ~question.own)))
        fall = max(deviance_without - deviance, 0.0)
        return _row(fit, question.label, rank - rank_without, fall, ratio(fall, fit.dispersion))

    return answer


def _from_r_factor(fit: Fit) -> Callable[[Question], AnovaRow]:
    """Every test is of some directions among the orthonormal columns, so no row is read again."""
    solution = fit.estimate.solution
    columns = np.zeros((fit.rank, len(fit.kept)))
    columns[:, fit.kept], columns[:, ~fit.kept] = fit.r_factor, fit.r_factor @ solution.aliases
    floors = fit.problem.tolerances * column_norms(columns)
    scaled = columns / np.where(floors > 0, floors, 1)
    entangled = ~fit.kept | solution.absorbing()
    identity = np.eye(fit.rank)

    def answer(question: Question) -> AnovaRow:
        label, own, absent, in_order = question
        if (own & fit.problem.penalized).any():
            statistic, df, _ = fit.joint_test(own)
            return _row(fit, label, df, nan, statistic * df)
        given = 0
        if in_order:
            tested = identity[own[fit.kept]]
        elif (entangled & (own | absent)).any():
            tested = _added_directions(solution, scaled, own, absent)
        else:
            stacked = np.vstack([solution.coefficient_rows(part) for part in (absent, own)])
            tested, given = np.linalg.qr(stacked.T)[0].T, int(absent.sum())
        df = len(tested) - given
        sum_sq = float(np.square(tested[given:] @ solution.effects).sum()) if fit.least_squares else nan
        return _row(fit, label, df, sum_sq, fit.covariance.wald(tested, given) if df else nan)

    return answer


def _added_directions(solution: Solution, scaled: Floats, own: Bools, absent: Bools) -> Floats:
    """Orthonormal rows, (df, rank), for what a term adds to the others, where aliased columns may take its place.

    `scaled`, (rank, columns), is Q'X, with each column in units of the length below which it counts as aliased.
    """
    # The search is only among the few directions that the kept ones of the other columns do not reach.
    free = np.linalg.qr(solution.coefficient_rows(own | absent).T)[0].T
    _, free = _split_by_span(free, scaled[:, ~solution.kept & ~own & ~absent])
    added, _ = _split_by_span(free, scaled[:, own])
    return added


def _split_by_span(directions: Floats, scaled: Floats) -> tuple[Floats, Floats]:
    """Rotate orthonormal rows into those that the scaled columns reach and those that they do not."""
    rotation, upper, _ = linalg.qr(directions @ scaled, pivoting=True)
    rank = np.count_nonzero(np.abs(upper.diagonal()) > 1)
    rotated = rotation.T @ directions
    return rotated[:rank], rotated[rank:]
