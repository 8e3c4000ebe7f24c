"""Penalized least squares on an R factor, with each smooth's penalty chosen by restricted maximum likelihood."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import Solution, absorb, back_solve, solve

REACH = 20.0  # how far a log penalty may go from the size of its columns: straight, or as good as unpenalized
LONGEST_STEP = 4.0


@dataclass(frozen=True, eq=False)
class Smoothed(Solution):
    """`r_factor` includes the penalties, and `sse` does not."""

    smoothing: Floats  # the multiplier of each penalty
    shrinkage: Floats  # (X'X + S)^-1 X'X over the kept columns; its diagonal is their effective degrees of freedom


@dataclass(frozen=True, eq=False)
class _Trial:
    logs: Floats
    solution: Solution
    rows: Floats  # the scaled penalties, over the kept columns
    score: float


class _Criterion:
    """Minus twice the restricted log likelihood, less constants, as a function of the log multipliers."""

    def __init__(self, problem: Problem, upper: Floats, tolerances: Floats) -> None:
        self.upper, self.tolerances = upper, tolerances
        penalties = problem.design.penalties
        self.ranks = np.array([np.linalg.matrix_rank(penalty.matrix) for penalty in penalties])
        self.owner = np.repeat(np.arange(len(penalties)), [len(penalty.matrix) for penalty in penalties])
        self.members = np.eye(len(penalties))[:, self.owner]
        self.roots = np.zeros((len(self.owner), len(upper)))
        for number, penalty in enumerate(penalties):
            self.roots[self.owner == number, penalty.columns] = penalty.matrix
        sizes = [np.square(upper[:, p.columns]).sum() / np.square(p.matrix).sum() for p in penalties]
        self.centre = np.log(np.maximum(sizes, 1e-300))
        self.free = max(problem.n - problem.width + self.ranks.sum(), 1) if problem.family.free_dispersion else 0
        self.floor = 1e-24 * np.square(upper[:, -1]).sum() + 1e-300  # a perfect fit has no logarithm

    def at(self, logs: Floats) -> _Trial:
        logs = np.clip(logs, self.centre - REACH, self.centre + REACH)
        rows = self.roots * np.exp(logs / 2)[self.owner, None]
        solution = solve(absorb(self.upper, rows), self.tolerances)
        misfit = self.free * np.log(solution.sse + self.floor) if self.free else solution.sse
        score = misfit + 2 * np.log(np.abs(solution.r_factor.diagonal())).sum() - self.ranks @ logs
        return _Trial(logs, solution, rows[:, :-1][:, solution.kept], float(score))

    def newton_step(self, trial: _Trial) -> Floats:
        solution, members = trial.solution, self.members
        whitened = back_solve(solution.r_factor, trial.rows.T, transposed=True).T
        roughness = trial.rows @ solution.coefficients[solution.kept]
        pulls = (members * roughness) @ whitened
        slope = members @ roughness**2
        curvature = np.diag(slope) - 2 * pulls @ pulls.T
        if self.free:
            total = solution.sse + self.floor
            curvature = self.free * (curvature / total - np.outer(slope / total, slope / total))
            slope = self.free * slope / total
        traces = members @ np.square(whitened).sum(axis=1)
        slope = slope + traces - self.ranks
        curvature += np.diag(traces) - members @ np.square(whitened @ whitened.T) @ members.T
        # A penalty that presses on its bound stays there, and must not hold the others back.
        moving = ~((np.abs(trial.logs - self.centre) > REACH - 1e-9) & (slope * (trial.logs - self.centre) < 0))
        sizes, axes = np.linalg.eigh(curvature[np.ix_(moving, moving)])
        step = np.zeros(len(slope))
        step[moving] = -axes @ np.clip(axes.T @ slope[moving] / (np.abs(sizes) + 1e-12), -LONGEST_STEP, LONGEST_STEP)
        return step


def smooth(problem: Problem, upper: Floats, tolerances: Floats, last: Smoothed | None = None) -> Smoothed:
    """Minimize |y - X b|^2 + the sum of lambda_j b'S_j b, given the R factor of [X y], (columns + 1, columns + 1).

    Newton's method finds the log lambdas of greatest restricted likelihood (Wood, 2011), from `last` if given.
    """
    criterion = _Criterion(problem, upper, tolerances)
    starts = [np.log(last.smoothing)] if last else [criterion.centre + shift for shift in (-8, -4, 0, 4, 8)]
    best = min(map(criterion.at, starts), key=lambda trial: trial.score)
    for _ in range(100):
        step = criterion.newton_step(best)
        trials = (criterion.at(best.logs + step / 2**halving) for halving in range(12))
        better = next((trial for trial in trials if trial.score < best.score - 1e-11), None)
        if better is None:
            break
        best = better
    solution, penalty = best.solution, best.rows.T @ best.rows
    shrunk = back_solve(solution.r_factor, back_solve(solution.r_factor, penalty, transposed=True))
    sse = float(np.square(upper[:, :-1] @ solution.filled - upper[:, -1]).sum())
    shrinkage = np.eye(solution.rank) - shrunk
    return Smoothed(**vars(replace(solution, sse=sse)), smoothing=np.exp(best.logs), shrinkage=shrinkage)


def least_penalized(solution: Smoothed, columns: Ints) -> Floats:
    """The hypothesis, (rows, rank), that a smooth is zero in the directions in which it is free to vary.

    The other directions would add degrees of freedom and no evidence (Wood, 2013).
    """
    hypothesis, shrinkage = solution.coefficient_rows(columns), solution.shrinkage
    inside = np.isin(np.flatnonzero(solution.kept), columns)
    df = (2 * shrinkage.diagonal() - np.einsum("ij,ji->i", shrinkage, shrinkage))[inside].sum()
    gram = (solution.r_factor.T @ solution.r_factor @ shrinkage)[np.ix_(inside, inside)]  # X'X, without the penalty
    _, axes = np.linalg.eigh(hypothesis.T @ gram @ hypothesis)
    return axes[:, ::-1][:, : int(np.clip(np.ceil(df - 0.05), 1, len(hypothesis)))].T
