"""A model with one linear predictor, given its coefficients and their covariance. The rest follows by Wald's method."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isinf, nan
from typing import Literal, Protocol, Self, runtime_checkable

import numpy as np
from scipy.special import expit

from reportgen import tails
from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.formula import Design
from reportgen.models.glm import Fit
from reportgen.models.glm.prediction import interval_ends
from reportgen.models.glm.problem import matrix_blocks
from reportgen.models.glm.qr import column_norms, r_factor, solve
from reportgen.models.likelihood_ratios import term_rows
from reportgen.results.model import Anova, Coefficient, without_noise
from reportgen.table import Table

_NEGLIGIBLE = 1e-7
WaldLink = Literal["identity", "log", "logit"]


@dataclass(frozen=True, eq=False, kw_only=True)
class WaldFit:
    """With one of these, a kind gets the tables, sentences and plots of a regression's effects.

    A model with no intercept of its own, such as Cox's, keeps the design's: see `about_means`.
    """

    candidate: Candidate
    table: Table
    design: Design
    coefficients: Floats  # (columns,), NaN where aliased
    covariance: Floats  # (columns, columns), zero where aliased
    null_space: Floats | None = None  # (columns, aliased), as `find_aliases` gives it
    link: WaldLink = "identity"
    df_test: float = inf  # of t tests; infinite for z tests
    weights: Floats | None = None
    scale: str | None = None
    # Where it is one logit of a model of classes: from design rows that end with their offset, and a critical value,
    # each class's probabilities and their limits.
    class_bands: Callable[[Floats, float], dict[str, tuple[Floats, Floats, Floats]]] | None = None

    @property
    def plain_fit(self) -> Fit | None:
        """A GLM of the same response on the same scale, if there is one."""
        return None

    @property
    def kept(self) -> Bools:
        return ~np.isnan(self.coefficients)

    @property
    def n(self) -> int:
        return len(self.table)

    @property
    def df_model(self) -> float:
        return int(self.kept.sum())

    @property
    def df_residual(self) -> float:
        return self.n - self.df_model

    @property
    def coefficient_errors(self) -> Floats:
        return np.asarray(np.sqrt(self.covariance.diagonal().clip(0)))

    @property
    @np.errstate(invalid="ignore", divide="ignore")
    def coefficient_p_values(self) -> Floats:
        return tails.two_sided(self.coefficients / self.coefficient_errors, self.df_test)

    @cached_property
    def linear(self) -> Floats:
        return self.linear_predictor(self.table)

    def linear_predictor(self, table: Table) -> Floats:
        """As in R, an aliased column counts for nothing."""
        eta = np.empty(len(table))
        for rows, matrix in matrix_blocks(self.design, table):
            eta[rows] = matrix @ np.nan_to_num(self.coefficients)
        offset = self.design.offset(table)
        return eta if offset is None else eta + offset

    @np.errstate(over="ignore")
    def to_response(self, eta: Floats) -> Floats:
        if self.link == "identity":
            return eta
        return np.asarray(np.exp(eta) if self.link == "log" else expit(eta))

    def predict(self, table: Table) -> Floats:
        return self.to_response(self.linear_predictor(table))

    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        errors = np.empty(len(table))
        for rows, matrix in matrix_blocks(self.design, table):
            errors[rows] = self._combine(matrix)[1]
        return self.interval_columns(self.linear_predictor(table), self.critical(confidence) * errors, nan * errors)

    def interval_columns(self, eta: Floats, of_mean: Floats, of_one: Floats) -> dict[str, Floats]:
        """From the linear predictor, and its margins for a mean and for one case."""
        ends = (end for margin in (of_mean, of_one) for end in interval_ends(self.to_response, eta, margin))
        names = ("fit", "conf_low", "conf_high", "pred_low", "pred_high")
        return dict(zip(names, (self.to_response(eta), *ends), strict=True))

    def converted(self, design: Design, converter: Floats) -> Self:
        """Its coefficients and their tests for another design, whose columns times `converter` are its own."""
        coefficients = np.where(self.kept, converter @ np.nan_to_num(self.coefficients), nan)
        covariance = converter @ self.covariance @ converter.T
        return replace(self, design=design, coefficients=coefficients, covariance=covariance)

    def critical(self, confidence: float) -> float:
        return tails.critical(confidence, self.df_test)

    def joint_df(self, matrix: Floats) -> float:
        """The residual degrees of freedom in a test of `matrix` @ b, for (rows, columns)."""
        return self.df_test

    def _combine(self, matrix: Floats) -> tuple[Floats, Floats]:
        variances = np.einsum("ij,ij->i", matrix @ self.covariance, matrix)
        return matrix @ np.nan_to_num(self.coefficients), np.sqrt(np.maximum(variances, 0))

    def contrast(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The estimates and standard errors of `matrix` @ b, for (rows, columns). NaN for a row not estimable."""
        matrix = np.atleast_2d(matrix)
        estimates, errors = self._combine(matrix)
        null = np.eye(len(self.kept))[:, ~self.kept] if self.null_space is None else self.null_space
        aliased = (np.abs(matrix @ null) > _NEGLIGIBLE * (np.abs(matrix) @ np.abs(null))).any(axis=1)
        return np.where(aliased, nan, estimates), np.where(aliased, nan, errors)

    def wald_test(self, matrix: Floats) -> tuple[float, float, float]:
        """That `matrix` @ b = 0, for (rows, columns): F (a chi-squared over df, for z tests), df and the p-value."""
        estimates, errors = self._combine(matrix)
        if not (known := errors > 0).any():
            return nan, 0, nan
        rows = matrix[known] / errors[known, None]  # so that the rank does not depend on units
        correlation, z = rows @ self.covariance @ rows.T, estimates[known] / errors[known]
        df = int(np.linalg.matrix_rank(correlation, rtol=1e-10, hermitian=True))
        statistic = float(z @ np.linalg.pinv(correlation, rtol=1e-10, hermitian=True) @ z) / df
        return statistic, df, tails.f_tail(statistic, df, self.joint_df(matrix[known]))

    def joint_test(self, columns: Ints | Bools) -> tuple[float, float, float]:
        return self.wald_test(np.eye(len(self.coefficients))[columns])

    def tidy(self, confidence: float) -> tuple[Coefficient, ...]:
        return coefficient_rows(self.design.names, self.coefficients, self.coefficient_errors, self.df_test, confidence)

    def term_tests(self) -> Anova:
        """Type II, as car::Anova gives them by Wald's method: each term after all that do not contain it."""

        def without(numbers: frozenset[int]) -> tuple[float, float]:
            statistic, df, _ = self.joint_test(np.isin(self.design.assign, list(numbers)))
            return statistic * df if df else 0.0, df

        rows = term_rows(self.design.formula, without, self.df_test, deviances=False)
        return Anova("wald", (), rows, "chi_squared" if isinf(self.df_test) else "F")


@runtime_checkable
class ByOutcome(Protocol):
    """A fit with a linear predictor for each of several outcomes. Page one is about the first."""

    @property
    def by_outcome(self) -> Mapping[str, WaldFit]: ...


@np.errstate(invalid="ignore", divide="ignore")
def coefficient_rows(
    names: Iterable[str], estimates: Floats, errors: Floats, df: float, confidence: float
) -> tuple[Coefficient, ...]:
    errors = np.where(np.isnan(estimates), nan, errors)
    estimates = without_noise(estimates, errors)
    t, margins = estimates / errors, tails.critical(confidence, df) * errors
    rows = np.column_stack([estimates, errors, t, tails.two_sided(t, df), estimates - margins, estimates + margins])
    return tuple(Coefficient(name, *row) for name, row in zip(names, rows.tolist(), strict=True))


def independent_columns(design: Design, matrix: Floats) -> Bools:
    """Those that R would keep: the columns of (rows, columns) that the earlier ones do not determine."""
    return solve(r_factor([np.column_stack([matrix, np.zeros(len(matrix))])]), design.tolerances).kept


def find_aliases(design: Design, matrix: Floats) -> tuple[Bools, Floats]:
    """The independent columns, and the combinations of columns that are zero in every row, (columns, aliased)."""
    kept = independent_columns(design, matrix)
    null_space = -np.eye(len(kept))[:, ~kept]
    if not kept.all():
        norms = column_norms(matrix)
        parts = np.linalg.lstsq(matrix[:, kept] / norms[kept], matrix[:, ~kept], rcond=None)[0]
        null_space[kept] = np.where(np.abs(parts) > _NEGLIGIBLE * norms[~kept], parts, 0) / norms[kept, None]
    return kept, null_space


def about_means(kept: Bools, means: Floats, slopes: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """A whole design's coefficients and covariance, from those of its kept columns after the intercept.

    The intercept becomes -means @ slopes, so that each prediction is a contrast with the average row.
    """
    spread = np.zeros((len(kept), len(slopes)))
    spread[kept] = np.vstack([-means, np.eye(len(slopes))])
    return np.where(kept, spread @ slopes, nan), spread @ covariance @ spread.T
