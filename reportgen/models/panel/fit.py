"""A candidate fitted on what its absorbed factors leave of each column (Frisch, Waugh and Lovell)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reportgen import limits
from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError, blame
from reportgen.formula import Design, as_factor, check_finite, recode
from reportgen.models.glm.covariance import LEVERAGE_POWERS
from reportgen.models.glm.problem import Problem, check_sizes
from reportgen.models.glm.qr import column_norms
from reportgen.models.panel.least_squares import Errors, LeastSquares
from reportgen.models.panel.stages import Stages, endogenous_terms
from reportgen.models.wald import WaldFit, find_aliases
from reportgen.table import Table

if TYPE_CHECKING:
    from reportgen.models.panel.absorbing import Absorber


@dataclass(frozen=True, eq=False, kw_only=True)
class PanelFit(WaldFit):
    """With absorbed factors the intercept is the mean of their effects, so contrasts describe an average level."""

    problem: Problem
    core: LeastSquares  # on the rows with any weight
    stages: Stages | None
    levels: Mapping[str, tuple[str, ...]]  # of each absorbed column, the one with most first
    absorber: Absorber | None
    effects: Floats  # (levels, 1 + columns): each level's part in the response and in each column, about their means

    @property
    def n(self) -> int:
        return self.problem.n

    @property
    def df_model(self) -> float:
        return self.n - self.core.df_residual

    def to_response(self, eta: Floats) -> Floats:
        transform = self.problem.left_side.transform
        return transform.inverse(eta) if transform else eta

    def _codes(self, table: Table) -> list[Ints]:
        return [recode(table[name], levels) for name, levels in self.levels.items()]

    def _parts(self, table: Table, columns: Floats) -> Floats:
        """The levels' parts in these combinations of the response and the columns, (rows, combinations)."""
        if self.absorber is None:
            return np.zeros((len(table), columns.shape[1]))
        return self.absorber.expand(self.effects @ columns, self._codes(table))

    def _eta(self, table: Table) -> Floats:
        slopes, offset = self.core.solution.filled, self.design.offset(table)
        eta = self.design.matrix(table) @ slopes + self._parts(table, np.r_[1, -slopes][:, None])[:, 0]
        return np.where(np.isinf(eta), np.nan, eta if offset is None else eta + offset)

    @cached_property
    def linear(self) -> Floats:
        return self._eta(self.table)

    def predict(self, table: Table) -> Floats:
        return self.to_response(self.linear if table is self.table else self._eta(table))

    @np.errstate(invalid="ignore", over="ignore")
    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        """The variance of the levels' own effects is the classical one, whatever the errors of the slopes."""
        eta, matrix, noise = self._eta(table), self.design.matrix(table), self.core.dispersion
        if self.absorber:
            matrix -= self._parts(table, np.eye(len(self.kept) + 1)[:, 1:]) + self.means(self.core.x)
        variance = self._combine(matrix)[1] ** 2
        if self.absorber:
            variance += noise * self.absorber.variances(self._codes(table))
        critical = self.critical(confidence)
        return self.interval_columns(eta, critical * np.sqrt(variance), critical * np.sqrt(variance + noise))

    def means(self, values: Floats) -> Floats:
        """Of the core's weighted columns, the first of which must be the intercept."""
        roots = self.core.x[:, 0]
        return np.asarray(roots @ values / (roots @ roots))

    def centred(self, values: Floats) -> Floats:
        return np.asarray(values - np.multiply.outer(self.core.x[:, 0], self.means(values)))


@np.errstate(divide="ignore", invalid="ignore")
def fit_panel(candidate: Candidate, rows: Table, whole: PanelFit | None = None) -> PanelFit:
    formula = replace(candidate.formula, intercept=candidate.formula.intercept or bool(candidate.absorbed))
    problem = Problem.pose(replace(candidate, formula=formula), rows, whole.problem.left_side if whole else None)
    design, width = problem.design, problem.width
    if not width:
        raise InputError("has nothing to estimate. Add a predictor.")
    places: Ints | slice = slice(None) if problem.weights is None else np.flatnonzero(problem.weights)
    used, designs = rows.take(places), [design]
    weights = np.ones(len(rows)) if problem.weights is None else problem.weights[places]
    if candidate.instruments:
        with blame(*candidate.key, "instruments"):
            check_finite(candidate.instruments, used)
            excluded = replace(candidate.instruments, intercept=formula.intercept)
            designs.append(Design.learn(excluded, used, fold=whole is not None))
    values = np.vstack([problem.target()[places], *(one.matrix(used).T for one in designs)]).T
    check_sizes(["the response", *(name for one in designs for name in one.names)], np.abs(values).max(axis=0))
    errors = Errors(str(candidate.options.std_errors), None)
    if problem.clusters:
        errors = Errors("cluster", problem.clusters.codes[places])
    factors = [(name, as_factor(used[name])) for name in candidate.absorbed]
    factors.sort(key=lambda one: -len(one[1].levels))
    absorber, effects = None, np.zeros((0, width + 1))
    if factors:
        from reportgen.models.panel.absorbing import Absorber  # scipy.sparse is slow to import

        absorber = Absorber([factor.values for _, factor in factors], weights)
        errors, effects = _with_levels(errors, absorber), _absorb(absorber, values)[:, : width + 1]
    values *= np.sqrt(weights)[:, None]
    x = values[:, 1 : width + 1]
    core, stages = LeastSquares(values[:, 0], x, x, design.tolerances, errors), None
    if candidate.instruments:
        endogenous: Bools = np.isin(design.assign, endogenous_terms(candidate))
        stages = Stages(core, design, endogenous, designs[1], values[:, width + 1 :])
        core = stages.second
    kept, root = core.solution.kept, core.covariance.root
    covariance = np.zeros((width, width))
    covariance[np.ix_(kept, kept)] = root @ root.T
    return PanelFit(
        candidate=candidate,
        table=rows,
        design=design,
        coefficients=core.solution.coefficients,
        covariance=covariance,
        null_space=None if kept.all() else find_aliases(design, x)[1],
        df_test=core.covariance.df,
        weights=problem.weights,
        scale=problem.left_side.expression,
        problem=problem,
        core=core,
        stages=stages,
        levels={name: factor.levels for name, factor in factors},
        absorber=absorber,
        effects=effects,
    )


def _absorb(absorber: Absorber, values: Floats) -> Floats:
    """Leave in each column its mean and what the factors do not explain. Returns their effects, (levels, columns)."""
    means = absorber.weights @ values / absorber.weights.sum()
    values -= means
    before, effects = column_norms(values), absorber.effects(values)
    values -= absorber.expand(effects, absorber.codes)
    values[:, column_norms(values) <= 1e-8 * before] = 0  # rounding error must not pass for variation
    values += means
    return effects


def _with_levels(errors: Errors, absorber: Absorber) -> Errors:
    """The intercept is among the columns, so its part is left out."""
    errors = replace(errors, rank=absorber.rank - 1)
    if errors.kind not in LEVERAGE_POWERS:
        return errors
    if not absorber.direct:
        raise InputError(
            f"absorbs over {limits.ABSORBED_DIRECTLY:,} levels beside those of its largest factor, too many for "
            f"{errors.kind} errors. Use `std_errors: HC1`, or cluster."
        )
    weights = absorber.weights
    return replace(errors, leverage=weights * (absorber.variances(absorber.codes) - 1 / weights.sum()))
