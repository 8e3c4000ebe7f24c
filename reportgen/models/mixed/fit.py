"""A fitted mixed model: its fixed effects with Satterthwaite's degrees of freedom, and its predictions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, nan
from typing import Self

import numpy as np
from scipy.special import stdtrit

from reportgen import limits, tails
from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Design
from reportgen.models import glm
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.problem import Problem
from reportgen.models.mixed.effects import RandomDesign
from reportgen.models.mixed.groups import GroupingFactor, learn_groupings
from reportgen.models.mixed.likelihood import Laplace, Linear, MixedLikelihood, Point, descend, minimize
from reportgen.models.wald import WaldFit, WaldLink, find_aliases
from reportgen.results.model import Anova, AnovaRow
from reportgen.table import Table

SINGULAR = 1e-4  # as in lme4, an SD relative to the residuals'
_LINKS: dict[str, WaldLink] = {"gaussian": "identity", "binomial": "logit", "poisson": "log"}


@dataclass(frozen=True, eq=False, kw_only=True)
class MixedFit(WaldFit):
    """Contrasts are for a typical group, whose effects are zero. Predictions add the effects of a known group."""

    plain: glm.Fit  # without the random terms
    likelihood: MixedLikelihood
    best: Point
    uncertainty: Floats  # (parameters, parameters), the covariance of the variance parameters
    derivatives: Floats  # (parameters, columns, columns), of `covariance` by them; empty for z tests

    @property
    def plain_fit(self) -> glm.Fit:
        return self.plain

    @property
    def z(self) -> RandomDesign:
        return self.likelihood.z

    @property
    def n(self) -> int:
        return self.plain.n

    @property
    def df_model(self) -> float:
        return self.plain.rank + sum(len(one.free[0]) for one in self.z.groupings) + self.plain.least_squares

    @property
    def groups(self) -> dict[str, int]:
        """How many each grouping has, from the most."""
        return dict(sorted(((one.name, len(one.keys)) for one in self.z.groupings), key=lambda pair: -pair[1]))

    @property
    def singular(self) -> list[dict[str, object]]:
        """The groupings in which some combination of the effects does not vary."""
        pairs = zip(self.z.groupings, map(np.linalg.eigvalsh, self.best.conditional.sigmas), strict=True)
        return [
            {"group": one.name, "columns": one.columns, "zero": bool(variances[-1] < SINGULAR**2)}
            for one, variances in pairs
            if variances[0] < SINGULAR**2
        ]

    @cached_property
    @np.errstate(all="ignore")
    def deviance(self) -> float:
        """By maximum likelihood, since REML cannot compare fixed effects."""
        if not isinstance(self.likelihood, Linear):
            return self.best.deviance
        evaluate = partial(self.likelihood, reml=False)
        return evaluate(descend(evaluate, self.best.parameters)).deviance

    @cached_property
    def fitted_linear(self) -> Floats:
        return np.asarray(self.linear + self.z.matrix @ self.best.modes)

    @cached_property
    def working_weights(self) -> Floats:
        family = self.plain.family
        return self.likelihood.weights * family.variance(family.inverse_link(self.fitted_linear))

    @property
    @np.errstate(invalid="ignore", divide="ignore")
    def coefficient_p_values(self) -> Floats:
        pairs = zip(self.coefficients / self.coefficient_errors, self.contrast_df(np.eye(len(self.kept))), strict=True)
        return np.array([tails.f_tail(statistic**2, 1, df) for statistic, df in pairs])

    def to_response(self, eta: Floats) -> Floats:
        return self.plain.to_response(eta)

    def converted(self, design: Design, converter: Floats) -> Self:
        derivatives = converter @ self.derivatives @ converter.T if self.derivatives.size else self.derivatives
        return replace(super().converted(design, converter), derivatives=derivatives)

    def predict(self, table: Table) -> Floats:
        if table is self.table:
            return self.to_response(self.fitted_linear)
        effects = RandomDesign(self.z.groupings, table).matrix @ self.best.modes
        return self.to_response(self.linear_predictor(table) + effects)

    def error_variances(self, x: Floats, z: RandomDesign) -> Floats:
        """Of x'β + z'b as an estimate, for (rows, kept columns) in the basis of `likelihood.x` (Henderson, 1975)."""
        free, own = self.beyond_groups(x, z), self.best.dispersion * self.best.conditional.variances(z.matrix)
        return np.asarray(own + np.einsum("ij,ij->i", free @ self.best.covariance, free))

    def beyond_groups(self, x: Floats, z: RandomDesign) -> Floats:
        """What the groups' effects do not take up of such columns."""
        right = self.likelihood.x * self.working_weights[:, None]
        return np.asarray(x - z.matrix @ self.best.conditional.solve(self.z.transposed @ right)[1])

    def group_variances(self, z: RandomDesign) -> Floats:
        """(groupings, rows): how much each row's mean varies from group to group."""
        pairs = zip(z.values, self.best.conditional.sigmas, strict=True)
        return np.array([((values @ sigma) * values).sum(axis=1) * self.best.dispersion for values, sigma in pairs])

    @np.errstate(invalid="ignore", over="ignore")
    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        """A new group's mean is the typical one, and its spread widens only the interval for a single case."""
        z, matrix, plain = RandomDesign(self.z.groupings, table), self.design.matrix(table), self.plain
        eta, new = self.linear_predictor(table) + z.matrix @ self.best.modes, np.array(z.codes) < 0
        variance = self.error_variances(matrix[:, self.kept] @ plain.inverse_r_factor, z)
        spread, df = variance + (self.group_variances(z) * new).sum(axis=0), np.minimum(self.contrast_df(matrix), 1e12)
        noise = self.best.dispersion if plain.least_squares else nan
        # Satterthwaite's again: the residual variance is far better known than that of a few groups.
        df_one = (spread + noise) ** 2 / (spread**2 / df + noise**2 / max(plain.df_residual - len(self.best.modes), 1))
        mean, one = (stdtrit(own, (1 + confidence) / 2) for own in (df, np.maximum(df_one, df)))
        columns = self.interval_columns(eta, mean * np.sqrt(variance), one * np.sqrt(spread + noise))
        return columns | {"new_group": np.asarray(new.any(axis=0))}

    @np.errstate(invalid="ignore", divide="ignore")
    def contrast_df(self, matrix: Floats) -> Floats:
        """Satterthwaite's. The residual variance is profiled out, and so adds a term of its own."""
        if not self.plain.least_squares:
            return np.full(len(matrix), inf)
        slopes = ((matrix @ self.derivatives) * matrix).sum(axis=2) / ((matrix @ self.covariance) * matrix).sum(axis=1)
        slopes = np.nan_to_num(slopes)
        return np.asarray(2 / (2 / self.plain.df_residual + (self.uncertainty @ slopes * slopes).sum(axis=0)))

    def joint_df(self, matrix: Floats) -> float:
        """As lmerTest, after Fai and Cornelius (1996)."""
        variances, directions = np.linalg.eigh(matrix @ self.covariance @ matrix.T)
        each = self.contrast_df(directions[:, variances > 1e-12 * variances.max(initial=0)].T @ matrix)
        if not len(each) or np.allclose(each, each[0], rtol=1e-9):
            return float(each.min(initial=inf))
        if each.min() <= 2:
            return 2.0
        mean = float(np.mean(each / (each - 2)))
        return 2 * mean / (mean - 1)

    def term_tests(self) -> Anova:
        anova = super().term_tests()
        return replace(anova, type2=tuple(self._with_own_df(anova.type2))) if self.plain.least_squares else anova

    def _with_own_df(self, rows: Sequence[AnovaRow]) -> Iterator[AnovaRow]:
        """A Type II test is of a term's coefficients, less what they share with those of terms that contain it."""
        assign, unit = self.design.assign, np.eye(len(self.kept))
        for number, row in enumerate(rows, 1):
            containing = list(self.design.formula.containing(number))
            own, theirs = (np.isin(assign, numbers) & self.kept for numbers in (number, containing))
            shared = np.linalg.solve(self.covariance[theirs][:, theirs], self.covariance[theirs][:, own])
            df = self.joint_df(unit[own] - shared.T @ unit[theirs]) if row.df else nan
            yield replace(row, df_residual=df, p_value=tails.f_tail(row.statistic, row.df, df))


@np.errstate(all="ignore")
def fit_mixed(candidate: Candidate, rows: Table, whole: MixedFit | None = None) -> MixedFit:
    problem = Problem.pose(candidate, rows, whole.plain.problem.left_side if whole else None)
    plain = glm.Fit(problem, estimate(problem))
    weights = np.ones(len(rows)) if plain.weights is None else plain.weights
    groupings = learn_groupings(candidate.formula, rows, weights if plain.least_squares else np.sign(weights))
    _refuse_unidentified(plain, groupings)
    z, to_columns = RandomDesign(groupings, rows), np.eye(len(plain.kept))[:, plain.kept] @ plain.inverse_r_factor
    try:
        likelihood = Linear(plain, z) if plain.least_squares else Laplace(plain, z)
        best, uncertainty, derivatives = minimize(likelihood, likelihood.start)
    except np.linalg.LinAlgError:
        raise InputError(
            "did not converge, as when the response hardly varies within groups, or the random terms ask too much "
            "of the data. Simplify them, as in (1 | g), or model one row for each group."
        ) from None
    if isinstance(likelihood, Laplace):  # as in glmer, the standard errors allow for the estimated variances
        own = uncertainty[-plain.rank :, -plain.rank :]
        best = replace(best, covariance=likelihood.units @ own @ likelihood.units.T)
    fit = MixedFit(
        candidate=candidate,
        table=rows,
        design=plain.design,
        coefficients=plain.coefficients + to_columns @ best.change,
        covariance=to_columns @ best.covariance @ to_columns.T,
        null_space=None if plain.kept.all() else find_aliases(plain.design, plain.design.matrix(rows)[weights > 0])[1],
        link=_LINKS[plain.family.name],
        weights=plain.weights,
        scale=plain.scale,
        plain=plain,
        likelihood=likelihood,
        best=best,
        uncertainty=uncertainty,
        derivatives=to_columns @ derivatives @ to_columns.T if plain.least_squares else np.empty(0),
    )
    # Where one number must serve every contrast, it is the most cautious.
    return replace(fit, df_test=float(fit.contrast_df(np.eye(len(fit.kept))[fit.kept]).min()))


def _refuse_unidentified(plain: glm.Fit, groupings: Sequence[GroupingFactor]) -> None:
    if not plain.rank:
        raise InputError("has no fixed effect. Keep the intercept, as in y ~ 1 + (1 | g).")
    if not (plain.converged and plain.estimate.settled):
        raise InputError(
            "has no finite estimates, because the predictors fix the outcome in part of the data. Fit it without "
            "the random terms to see where, then merge those levels or remove that term."
        )
    if plain.least_squares and plain.deviance <= 1e-24 * (plain.working_weights @ plain.response**2):
        raise InputError("fits exactly without its random terms, so they have nothing to explain. Remove them.")
    for grouping in groupings:
        name, most = grouping.name, len(grouping.keys) * max(len(design.names) for design in grouping.designs)
        if most > plain.n - plain.least_squares:
            raise InputError(
                f"has {most:,} random effects of {name} for {plain.n:,} rows, so they cannot be told from the errors. "
                "Group by a column whose values repeat, or remove a random slope."
            )
        if plain.family.binary and _never_varies(plain, grouping):
            raise InputError(
                f"has an outcome that never varies within a group of {name}, so their variance cannot be estimated. "
                "Model one row for each group, without that random term."
            )
        fixed = {frozenset(term.columns) for term in plain.design.formula.terms if term.label in plain.design.levels}
        if "(Intercept)" in grouping.terms and frozenset(grouping.columns) in fixed:
            raise InputError(f"has {name} both as a fixed factor and as a random intercept. Keep one of the two.")
    others = sum(grouping.size for grouping in groupings[1:])
    if others > limits.MODEL_COLUMNS or others * groupings[0].size > limits.RANDOM_CELLS:
        raise InputError(
            f"has {groupings[0].size:,} random effects of {groupings[0].name} and {others:,} others. The limits are "
            f"{limits.MODEL_COLUMNS:,} others, and {limits.RANDOM_CELLS:,} for the product. Remove a random term."
        )


def _never_varies(plain: glm.Fit, grouping: GroupingFactor) -> bool:
    codes = grouping.codes(plain.table) + 1
    events, others = (np.bincount(codes, plain.problem.weigh(share)) for share in (plain.response, 1 - plain.response))
    return not (events * others).any()
