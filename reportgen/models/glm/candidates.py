"""Fitting one candidate, or all of a spec's together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reportgen.errors import InputError, blame
from reportgen.formula import deparse
from reportgen.models.glm.estimate import estimate, from_r_factor
from reportgen.models.glm.families import family_of
from reportgen.models.glm.left_side import LeftSide
from reportgen.models.glm.model import Fit
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.union import shares_folds, unite
from reportgen.resampling.folds import Folds
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.candidates import Candidate


def fit(candidate: Candidate, table: Table) -> Fit:
    return fit_all([candidate], table)[0]


def fit_all(candidates: Sequence[Candidate], table: Table, splits: Folds | None = None) -> list[Fit]:
    """Given the `splits` that `cross_validate` will be given, one pass over the rows serves both."""
    problems = [_pose(candidate, table) for candidate in candidates]
    _check_one_scale(problems)
    linear = [problem for problem in problems if problem.family.least_squares]
    unions = unite([problem for problem in linear if splits and shares_folds(problem, splits)], splits)
    unions |= unite([problem for problem in linear if problem not in unions], None)
    fits = []
    for problem in problems:
        union = unions.get(problem)
        with blame(*problem.candidate.key):
            result = from_r_factor(problem, union.whole(problem)) if union else estimate(problem)
        fits.append(Fit(problem, result, {"union": union} if union and union.folds else {}))
    return fits


def check_responses(candidates: Sequence[Candidate], table: Table) -> None:
    """Refuse what fitting would, in rows that will only be scored."""
    alike = {(c.formula.response, c.options.family, c.weights): c for c in reversed(candidates)}
    for candidate in alike.values():
        with blame(*candidate.key):
            family = family_of(candidate.options)
            left_side = LeftSide.learn(candidate.formula.response, table, family)
            y, weights, _ = left_side.weighted(candidate, table)
            left_side.check(y, weights, table, family)


def _pose(candidate: Candidate, table: Table) -> Problem:
    with blame(*candidate.key):
        return Problem.pose(candidate, table)


def _check_one_scale(problems: Sequence[Problem]) -> None:
    for problem in problems[1:]:
        ours, theirs = problem.left_side.scale, problems[0].left_side.scale
        if ours != theirs:
            raise InputError(
                f'this model predicts "{deparse(ours)}" and {problems[0].candidate.name} predicts "{deparse(theirs)}", '
                "so their scores cannot be compared. Give them the same left side, or one that can be undone, "
                "such as a log, a root or a multiple.",
                key=problem.candidate.key,
            )
