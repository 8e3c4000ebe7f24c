"""The search of R's `step`, on the columns of the whole formula's model matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.formula import Term
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.irls import Estimation, reweight
from reportgen.models.glm.point_fit import PointFit
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import r_factor, solve
from reportgen.models.glm.statistics import log_likelihood
from reportgen.models.stepwise.results import Step


class _Trial(NamedTuple):
    terms: tuple[Term, ...]
    fit: PointFit


def search(problem: Problem, direction: str) -> tuple[tuple[Term, ...], tuple[Step, ...]]:
    """From all the terms, or going forward from none: make the one change that lowers the AIC most, while any does."""
    scope, problem = problem.design.formula.terms, problem.hold()
    columns = {term: np.arange(at.start, at.stop) for term, at in zip(scope, problem.design.slices, strict=True)}
    upper = r_factor(problem.weighted_blocks()) if problem.family.least_squares else None
    floor = max(1e-24 * float(problem.y @ problem.y), 1e-300)  # rounding must not decide when a fit is exact

    def attempt(terms: Sequence[Term], near: PointFit | None = None) -> _Trial:
        terms = tuple(sorted(terms, key=lambda term: len(term.variables)))
        places = np.concatenate([np.arange(int(problem.intercept)), *(columns[term] for term in terms)])
        own = replace(problem, columns=places)
        if upper is not None:
            solution = solve(r_factor([upper[:, np.r_[own.columns, -1]]]), own.tolerances)
            return _Trial(terms, PointFit(own, Estimation(solution, own.family, solution.sse)))
        # As in R, a change is tried under the theta of the model in hand.
        found = reweight(replace(own, family=near.family), near.linear) if near else estimate(own)
        return _Trial(terms, PointFit(own, found))

    now = attempt(() if direction == "forward" else scope)
    if now.fit.rank >= problem.n:
        raise InputError(
            f"has as many coefficients as its {problem.n:,} rows, so there is no AIC to start from. "
            'Use "stepwise: forward" or "penalty: lasso".'
        )
    steps = [Step(None, False, now.fit.rank, now.fit.deviance, _aic(now.fit, floor))]
    while True:
        trials = {term: attempt(terms, now.fit) for term, terms in _moves(now.terms, scope, direction)}
        idle = [term for term in trials if term in now.terms and trials[term].fit.rank == now.fit.rank]
        usable = {term: one.fit for term, one in trials.items() if one.fit.rank < problem.n}
        changes = {term: _change(now.fit, fit, floor) for term, fit in usable.items() if fit.rank != now.fit.rank}
        term = idle[-1] if idle else min(changes, key=changes.__getitem__, default=None)  # aliased terms go first
        if term is None or (not idle and changes[term] >= -1e-7):
            return now.terms, tuple(steps)
        added, now = term not in now.terms, attempt(trials[term].terms)
        steps.append(Step(term.label, added, now.fit.rank, now.fit.deviance, _aic(now.fit, floor)))
        if steps[-1].aic > steps[-2].aic + 1e-7:  # the trial's AIC was only approximate
            return now.terms, tuple(steps)


def _moves(terms: Sequence[Term], scope: Sequence[Term], direction: str) -> Iterator[tuple[Term, list[Term]]]:
    """Marginality: a term stays while one that contains it does, and enters only after all that it contains."""
    absent = [term for term in scope if term not in terms]
    crossed = [set(term.variables) for term in terms if len(term.variables) > 1]
    for term in terms if direction != "forward" else ():
        if not any(set(term.variables) < other for other in crossed):
            yield term, [other for other in terms if other is not term]
    for term in absent if direction != "backward" else ():
        if len(term.variables) == 1 or not any(set(other.variables) < set(term.variables) for other in absent):
            yield term, [*terms, term]


def _spread(fit: PointFit, floor: float) -> float:
    """The log of the mean squared residual."""
    return log(max(fit.deviance, floor) / fit.n)


def _aic(fit: PointFit, floor: float) -> float:
    if fit.least_squares:
        return fit.n * _spread(fit, floor) + 2 * fit.rank
    return 2 * (fit.rank + fit.family.free_dispersion) - 2 * log_likelihood(fit)


def _change(now: PointFit, trial: PointFit, floor: float) -> float:
    """In the AIC, as drop1 and add1 give it."""
    if now.family.name == "gaussian":
        misfit = now.n * (_spread(trial, floor) - _spread(now, floor))
    else:
        misfit = (trial.deviance - now.deviance) / now.dispersion
    return misfit + 2 * (trial.rank - now.rank)
