"""A fitted model of any family."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, nan
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from reportgen import tails
from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula import Design
from reportgen.models.glm import covariance, prediction, statistics
from reportgen.models.glm.families import Family
from reportgen.models.glm.irls import Estimate
from reportgen.models.glm.problem import Problem
from reportgen.models.glm.qr import invert, row_squares
from reportgen.models.glm.smearing import Smearing
from reportgen.models.glm.smoothing import Smoothed
from reportgen.models.glm.transforms import Transform
from reportgen.results.model import FitStatistics
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.candidates import Candidate


@dataclass(frozen=True, eq=False)
class Fit:
    """Whatever takes a pass over the rows is computed when first asked for, and kept."""

    problem: Problem
    estimate: Estimate
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)  # costly results that take arguments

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
    def event(self) -> str | None:
        return self.problem.left_side.event

    @property
    def transform(self) -> Transform | None:
        return self.problem.left_side.transform

    @property
    def scale(self) -> str | None:
        """What is predicted, where the left side cannot be undone as far as a column."""
        return self.transform.scale if self.transform and not self.transform.invertible else None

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

    def columns_of(self, term: int) -> Ints:
        """Terms count from 1, and 0 is the intercept."""
        return np.flatnonzero(self.design.assign == term)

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

    @property
    def df_test(self) -> float:
        if self.clusters is not None:
            return self.clusters.count - 1
        return self.df_residual if self.family.free_dispersion else inf

    @cached_property
    def dispersion(self) -> float:
        if not self.family.free_dispersion:
            return 1.0
        if self.df_residual <= 0:
            return nan
        if self.least_squares:
            return self.deviance / self.df_residual
        return float(self.working_weights @ self.residuals("working") ** 2) / self.df_residual

    @cached_property
    def fit_statistics(self) -> FitStatistics:
        return statistics.fit_statistics(self)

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

    def residuals(self, kind: Literal["response", "pearson", "deviance", "working"] = "response") -> Floats:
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

    # Inference, always with the chosen errors

    @property
    def std_errors(self) -> str:
        chosen = self.candidate.options.std_errors
        return chosen if isinstance(chosen, str) else "cluster"

    @cached_property
    def clusters(self) -> covariance.Clusters | None:
        return covariance.clusters_of(self.problem)

    @cached_property
    def inverse_r_factor(self) -> Floats:
        return invert(self.r_factor)

    @cached_property
    def effects_root(self) -> Floats:
        """A root of the covariance of R b, the coefficients of the orthonormal columns."""
        return covariance.effects_root(self)

    @cached_property
    def covariance_root(self) -> Floats:
        return self.inverse_r_factor @ self.effects_root

    @property
    def coefficient_errors(self) -> Floats:
        """NaN where aliased."""
        errors = np.full(len(self.kept), nan)
        errors[self.kept] = np.sqrt(row_squares(self.covariance_root))
        return errors

    def contrast(self, matrix: Floats) -> tuple[Floats, Floats]:
        """Estimates and standard errors of combinations of the coefficients; NaN for one that is not estimable."""
        return covariance.contrast(self, np.atleast_2d(matrix))

    def critical(self, confidence: float) -> float:
        return tails.critical(confidence, self.df_test)

    def joint_test(self, columns: Sequence[int] | Ints | Bools | slice) -> tuple[float, float, float]:
        """That these coefficients are all zero: F (a chi-squared over df, for z tests), df and the p-value."""
        return covariance.joint_test(self, np.arange(len(self.kept))[columns])

    # Other rows

    @cached_property
    def smearing(self) -> Smearing | None:
        return Smearing.of(self)

    def linear_predictor(self, table: Table) -> Floats:
        filled = self.estimate.solution.filled
        eta = self.linear if table is self.table else prediction.linear_predictor(self.design, filled, table)
        return prediction.withhold(self, table, eta)

    def to_response(self, eta: Floats) -> Floats:
        mu = self.family.inverse_link(eta)
        if self.smearing:
            return self.smearing.mean(mu)
        return self.transform.inverse(mu) if self.transform else mu

    def predict(self, table: Table) -> Floats:
        return self.to_response(self.linear_predictor(table))

    def observed(self, table: Table) -> Floats:
        return self.problem.left_side.observed(table)

    def trials(self, table: Table) -> Floats | None:
        """How many trials each observed proportion is of, for `cbind(successes, failures)`."""
        return self.problem.left_side.trials(table)

    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        return prediction.intervals(self, table, confidence)
