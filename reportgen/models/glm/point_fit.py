"""A model at its estimate: coefficients, fitted values and residuals, with nothing yet of their uncertainty."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import Literal

import numpy as np

from reportgen.arrays import Bools, Floats
from reportgen.candidates import Candidate
from reportgen.formula import Design
from reportgen.models.glm.families import Family
from reportgen.models.glm.irls import Estimation
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import row_squares
from reportgen.models.glm.smoothing import Smoothed
from reportgen.table import Table

Residual = Literal["response", "pearson", "deviance", "working"]


@dataclass(frozen=True, eq=False)
class PointFit:
    """Whatever takes a pass over the rows is computed when first asked for, and kept."""

    problem: Problem
    estimate: Estimation

    @property
    def candidate(self) -> Candidate:
        return self.problem.candidate

    @property
    def design(self) -> Design:
        return self.problem.design

    @property
    def table(self) -> Table:
        return self.problem.table

    @property
    def family(self) -> Family:
        return self.estimate.family

    @property
    def least_squares(self) -> bool:
        return self.family.least_squares

    @property
    def coefficients(self) -> Floats:
        return self.estimate.solution.coefficients

    @property
    def kept(self) -> Bools:
        return self.estimate.solution.kept

    @property
    def r_factor(self) -> Floats:
        """R of the weighted kept columns, stacked on their penalties if there are smooths."""
        return self.estimate.solution.r_factor

    @property
    def inverse_r_factor(self) -> Floats:
        return self.estimate.solution.inverse

    @property
    def rank(self) -> int:
        return self.estimate.solution.rank

    @property
    def deviance(self) -> float:
        return self.estimate.deviance

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def n(self) -> int:
        return self.problem.n

    @property
    def smoothed(self) -> Smoothed | None:
        return self.estimate.solution if isinstance(self.estimate.solution, Smoothed) else None

    @cached_property
    def edf(self) -> dict[str, float]:
        """Effective degrees of freedom by term label: the count of kept columns, or less for a smooth."""
        terms = self.candidate.formula.terms
        each = self.smoothed.shrinkage.diagonal() if self.smoothed else np.ones(self.rank)
        totals = np.bincount(self.design.assign[self.kept], each, len(terms) + 1)
        return {term.label: float(total) for term, total in zip(terms, totals[1:], strict=True)}

    @property
    def df_model(self) -> float:
        """The rank, less what penalties take from it."""
        return float(self.smoothed.shrinkage.trace()) if self.smoothed else self.rank

    @property
    def df_residual(self) -> float:
        return self.n - self.df_model

    @cached_property
    def dispersion(self) -> float:
        if not self.family.free_dispersion:
            return 1.0
        if self.df_residual <= 0:
            return nan
        if self.least_squares:
            return self.deviance / self.df_residual
        return float(self.working_weights @ self.residuals("working") ** 2) / self.df_residual

    # Per row

    @property
    def response(self) -> Floats:
        return self.problem.y

    @property
    def weights(self) -> Floats | None:
        return self.problem.weights

    @property
    def working_weights(self) -> Floats:
        weights = self.weights if self.least_squares else self.estimate.working_weights
        return np.broadcast_to(1.0, len(self.response)) if weights is None else weights

    @cached_property
    def linear(self) -> Floats:
        known = self.estimate.linear
        return self.problem.linear(self.estimate.solution.filled) if known is None else known

    @cached_property
    def fitted(self) -> Floats:
        return self.family.inverse_link(self.linear)

    @cached_property
    def leverage(self) -> Floats:
        squares = np.concatenate([row_squares(block) for _, block in self.whitened_blocks()])
        leverage = squares * self.working_weights
        return np.where(leverage > 1 - 1e-12, 1.0, leverage)

    def residuals(self, kind: Residual = "response") -> Floats:
        raw = self.response - self.fitted
        if kind == "response" or (self.least_squares and self.weights is None):
            return raw
        if kind == "working":
            return raw / self.family.link.slope(self.linear, self.fitted)
        if kind == "pearson" or self.least_squares:
            return raw * np.sqrt(self.problem.weigh(1 / self.family.variance(self.fitted)))
        each = self.problem.weigh(self.family.distribution.deviance(self.response, self.fitted))
        return np.sign(raw) * np.sqrt(np.maximum(each, 0))

    def whitened_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """X R^-1, whose columns are orthonormal under the working weights."""
        for rows, matrix in self.problem.blocks():
            yield rows, self.kept_columns(matrix) @ self.inverse_r_factor

    def held_problem(self) -> Problem:
        """For work of many passes: with the theta that was found, and the matrix in memory if it is small enough."""
        return replace(self.problem, family=self.family).hold()

    def kept_columns(self, matrix: Floats) -> Floats:
        return matrix if self.kept.all() else matrix[:, self.kept]
