"""What the checks share: per-row quantities, and one pass over the model matrix."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.errors import InputError
from reportgen.formula import deparse
from reportgen.models.glm import Fit, fit
from reportgen.models.glm.checks.verdicts import DETECTED, FEW_ROWS, CheckResult
from reportgen.models.glm.qr import back_solve, block_rows
from reportgen.sampling import sample_rows
from reportgen.table import Table
from reportgen.tails import f_tail

if TYPE_CHECKING:
    from reportgen.candidates import Candidate
    from reportgen.data import Dataset
    from reportgen.spec.keys import Spec

# The columns whose relation to the predictors the shared pass measures.
ONE, SQUARED_RESIDUAL, FITTED_2, FITTED_3, RESIDUAL = range(5)
SAMPLE_ROWS = 5_000
FULL_LEVERAGE = 1 - 1e-8
_FILLED, _RARE = 5, 0.2  # variances of a count
_MOST = 0.4  # of Pearson's statistic
_SWOLLEN, _ROUGH_SHARE = 3.0, 0.3
_WILD_AMONG = 40  # residual degrees of freedom


def largest(values: Floats, count: int) -> Ints:
    """The places of the largest values that are not NaN, from the top."""
    known = np.where(np.isnan(values), -np.inf, values)
    floor = np.partition(known, -count)[-count] if len(known) > count else -np.inf
    places = np.flatnonzero((known >= floor) & ~np.isnan(values))
    return places[np.argsort(-known[places], kind="stable")[:count]]


@dataclass(frozen=True, eq=False)
class Products:
    raw: Floats  # cross-products of the five columns
    left: Floats  # the same, of what the predictors leave of them
    noise: float  # below this share of `raw`, a diagonal entry of `left` is rounding error


@dataclass(frozen=True, eq=False)
class Evidence:
    """Per-row arrays leave out the rows of zero weight; `positions` leads back to the fit's table."""

    fit: Fit
    dataset: Dataset
    spec: Spec
    results: dict[str, CheckResult] = field(default_factory=dict)  # of the checks made so far

    @cached_property
    def used(self) -> Ints | slice:
        weights = self.fit.weights
        return slice(None) if weights is None or weights.all() else np.flatnonzero(weights)

    def positions(self, rows: Ints) -> Ints:
        return rows if isinstance(self.used, slice) else self.used[rows]

    @cached_property
    def residual(self) -> Floats:
        """Pearson's, which for least squares are the weighted residuals."""
        return self._all_residuals[self.used]

    @cached_property
    def _all_residuals(self) -> Floats:
        return self.fit.residuals("pearson")

    @property
    def n(self) -> int:
        return len(self.residual)

    @cached_property
    def yes_or_no(self) -> bool:
        return self.fit.family.binary and not np.any((self.fit.response > 0) & (self.fit.response < 1))

    @cached_property
    def trials(self) -> int | None:
        """The cases of a binomial model, where a row stands for several. Weights that are not whole count nothing."""
        weights = self.fit.weights
        if not self.fit.family.binary or weights is None or not np.array_equal(weights, np.round(weights)):
            return None
        if self.yes_or_no and (self.fit.family.quasi or self.errors != "classical"):
            return None  # these are the marks of survey weights
        return round(weights.sum()) if weights.max() > 1 else None

    @property
    def tabulated(self) -> bool:
        """Whether each row is a cell of a table: one outcome, and a count of the cases that had it."""
        return self.trials is not None and self.yes_or_no

    @cached_property
    def factors_only(self) -> bool:
        design = self.fit.design
        return all(deparse(node) in design.levels for term in design.formula.terms for node in term.variables)

    @property
    def df_residual(self) -> float:
        """What it would be if a table were written out with one row for each case."""
        return self.trials - self.fit.df_model if self.trials and self.tabulated else self.fit.df_residual

    @property
    def few(self) -> bool:
        return self.df_residual + self.fit.df_model < FEW_ROWS or self.df_residual < FEW_ROWS / 2

    @property
    def well_filled(self) -> bool:
        """Whether the rows are few, but count so many cases that Pearson's chi-squared is a sound test of fit."""
        fit = self.fit
        counted = fit.family.name in ("binomial", "poisson") and not self.yes_or_no and fit.family.canonical
        # Under these links, a working weight is the variance of the count.
        return counted and self.few and fit.df_residual > 0 and bool(np.median(fit.working_weights) >= _FILLED)

    @cached_property
    def excess_dispersion(self) -> float:
        """How much more counts vary than their family allows. Unheeded, it would make every row look influential."""
        if self.fit.family.free_dispersion or self.yes_or_no:
            return 1.0
        # Two wild rows must not excuse themselves by the dispersion that they alone cause.
        wildest = float(np.sum(self.residual[largest(np.abs(self.residual), 2)] ** 2))
        own = wildest if self.fit.df_residual >= _WILD_AMONG and wildest > self.squares / 2 else self.fluke
        own = max(own, self._lone_outlier)
        return max((self.squares - own) / self.fit.df_residual, 1.0)

    @property
    def _lone_outlier(self) -> float:
        """The largest squared residual, if it is an outlier by Bonferroni's test on the dispersion of the others."""
        df, square = self.fit.df_residual - 1, float(np.nanmax(self.standardized**2 * self.fit.dispersion, initial=0))
        others = (self.squares - square) / max(df, 1)
        outlier = df >= FEW_ROWS / 2 and others > 0 and self.n * f_tail(square / others, 1, df) < DETECTED
        return square if outlier and square > _MOST * self.squares else 0.0

    @cached_property
    def fluke(self) -> float:
        """The squared residual of an event where almost none was expected, if that is much of Pearson's statistic."""
        row = largest(np.abs(self.residual), 1)
        square = float(np.sum(self.residual[row] ** 2))
        rare = self.fit.family.canonical and np.all(self.fit.working_weights[self.positions(row)] < _RARE)
        return square if rare and square > self.squares / 4 else 0.0

    @cached_property
    def squares(self) -> float:
        return float(self.residual @ self.residual)

    def inflation(self, squares: float, rows: int) -> float:
        """How far outcomes that were all but ruled out swell the squared residuals of single yes-or-no rows.

        Those should average 1, and a share of a swollen sum would hide any pattern.
        """
        single = self.yes_or_no and (self.fit.weights is None or bool(np.isin(self.fit.weights, (0, 1)).all()))
        return squares / rows if single and squares > _SWOLLEN * rows else 1.0

    def deflated(self, share: float, squares: float, rows: int) -> float:
        """A share of such a sum, as one of the sum expected. That is rough, so it never passes for most of it."""
        return max(share, min(share * self.inflation(squares, rows), _ROUGH_SHARE))

    @cached_property
    def exact(self) -> bool:
        """Whether the residuals are nothing but rounding error."""
        y, fitted = self.fit.response[self.used], self.fit.fitted[self.used]
        errors = y - fitted
        if errors @ errors > (1e-26 if self.fit.least_squares else 1e-16) * (y @ y):
            return False
        # Real errors can be that small beside a response that lies very far from zero, but not beside its spread.
        return bool(np.ptp(y) == 0 or np.abs(errors).max() <= 1e-5 * np.ptp(y))

    @property
    def testable(self) -> bool:
        """Whether the residuals say anything about the model."""
        separation = self.results.get("separation")
        complete = separation is not None and separation.facts.get("complete", False)
        return self.fit.df_residual > 0 and not self.exact and not complete and bool(np.isfinite(self.squares))

    @cached_property
    def leverage(self) -> Floats:
        return self.fit.leverage[self.used]

    @cached_property
    def standardized(self) -> Floats:
        """NaN at a leverage of 1, where the fit passes through the row whatever its value."""
        values = self.residual / np.sqrt(self.fit.dispersion * (1 - self.leverage))
        values[self.leverage > FULL_LEVERAGE] = np.nan
        return values

    @cached_property
    def cooks_distance(self) -> Floats:
        parameters = self.n - self.fit.df_residual
        return self.standardized**2 * self.leverage / (parameters * (1 - self.leverage))

    @cached_property
    def sample(self) -> Ints:
        return sample_rows(self.n, size=SAMPLE_ROWS)

    def root_weights(self, positions: Ints | slice) -> Floats | None:
        plain = self.fit.least_squares and self.fit.weights is None
        return None if plain else np.sqrt(self.fit.working_weights[positions])

    def unweighted(self, rows: Ints) -> Floats:
        """The kept columns at some rows."""
        return self.fit.design.matrix(self.fit.table.take(self.positions(rows)))[:, self.fit.kept]

    def matrix(self, rows: Ints) -> Floats:
        """The same, weighted as in the fit."""
        matrix, root = self.unweighted(rows), self.root_weights(self.positions(rows))
        return matrix if root is None else matrix * root[:, None]

    @cached_property
    def sample_matrix(self) -> Floats:
        return self.unweighted(self.sample)

    @cached_property
    def sample_basis(self) -> Floats:
        """Orthonormal columns that span the model at the sampled rows, where some levels may be absent."""
        whitened = self.matrix(self.sample) @ self.fit.inverse_r_factor
        squares, directions = np.linalg.eigh(whitened.T @ whitened)
        present = squares > 1e-9 * squares.max(initial=0)
        return np.asarray(whitened @ (directions[:, present] / np.sqrt(squares[present])))

    @cached_property
    def products(self) -> Products:
        fit, linear = self.fit, self.scaled_linear()
        width, spread = len(fit.kept), np.sqrt(self.squares / self.n)
        raw, against = np.zeros((5, 5)), np.zeros((width, 5))
        for rows, block in fit.table.blocks(block_rows(width)):
            columns = np.empty((5, len(block)))
            columns[ONE] = 1 if fit.weights is None else fit.weights[rows] > 0
            columns[RESIDUAL] = self._all_residuals[rows] / spread
            columns[SQUARED_RESIDUAL] = columns[RESIDUAL] ** 2 - columns[ONE]
            root = self.root_weights(rows)
            columns[FITTED_2] = linear[rows] ** 2 if root is None else linear[rows] ** 2 * root
            columns[FITTED_3] = columns[FITTED_2] * linear[rows]
            raw += columns @ columns.T
            against += fit.design.matrix(block).T @ (columns if root is None else columns * root).T
        explained = back_solve(fit.r_factor, against[fit.kept], transposed=True)
        conditioning = np.max(np.hypot.reduce(fit.r_factor, axis=0) / np.abs(fit.r_factor.diagonal()), initial=1)
        return Products(raw, raw - explained.T @ explained, max(1e-10, 1e-14 * float(conditioning)))

    def scaled_linear(self) -> Floats:
        """Near 1 in size, so that its powers keep their digits. With an intercept, centring changes no test."""
        offset = self.fit.problem.offset
        linear = self.fit.linear if offset is None else self.fit.linear - offset
        typical = linear[self.positions(self.sample)]
        centre = typical.mean() if self.fit.design.formula.intercept else 0.0
        spread = np.sqrt(np.mean((typical - centre) ** 2))
        return (linear - centre) / spread if spread > 1e-12 * abs(centre) else np.zeros(len(linear))

    def row_name(self, row: int) -> str:
        return self.dataset.row_name(self.fit.table, int(self.positions(np.array([row]))[0]))

    @property
    def errors(self) -> str:
        """The chosen standard errors: "classical", "robust", "cluster" or "bootstrap"."""
        options = self.fit.candidate.options
        if self.fit.candidate.cluster:
            return "cluster"
        return "robust" if options.std_errors != "classical" else "bootstrap" if options.bootstrap else "classical"

    def refitted(self, candidate: Candidate, table: Table) -> Evidence | None:
        """The evidence of another fit, if that can be made."""
        try:
            again = fit(candidate, table)
        except InputError:
            return None
        return Evidence(again, self.dataset, self.spec) if again.converged else None

    @cached_property
    def terms(self) -> Ints:
        """The term of each kept column, counted from 1; 0 is the intercept."""
        return np.asarray(self.fit.design.assign, dtype=int)[self.fit.kept]

    @cached_property
    def names(self) -> list[str]:
        return [name for name, kept in zip(self.fit.design.names, self.fit.kept, strict=True) if kept]
