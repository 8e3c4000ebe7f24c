"""A fitted model of classes, and the likelihood-ratio tests that refit it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from reportgen.arrays import Bools, Floats, Ints
from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula import Design, deparse
from reportgen.metrics.classes import Classes
from reportgen.models.classes.likelihood import ClassLikelihood, Cumulative, Maximum, maximize
from reportgen.models.glm.left_side import prior_weights
from reportgen.models.glm.problem import matrix_blocks
from reportgen.models.likelihood_ratios import likelihood_ratio, term_rows
from reportgen.models.wald import WaldFit, find_aliases
from reportgen.results.model import Anova, NestedTest
from reportgen.table import Table

_MOST_PARAMETERS = 1000
_REFITTED_CELLS = 2e10  # terms by rows by parameters squared; with more, terms are tested by Wald's method
_CLASSES_DRAWN = 10
_NUDGE = 1e-5


@dataclass(frozen=True, eq=False)
class ClassFit:
    candidate: Candidate
    table: Table
    design: Design
    classes: Classes
    seen: Ints  # the places of the fitted rows' classes, in the model's order; any other has a probability of zero
    weights: Floats | None
    kept: Bools
    null_space: Floats
    likelihood: ClassLikelihood  # of the kept columns, and the rows with some weight
    best: Maximum
    scale: str | None = None

    @property
    def levels(self) -> list[str]:
        return [self.classes.levels[place] for place in self.seen]

    @property
    def df_model(self) -> int:
        return int(self.best.root.shape[-1])

    def predict(self, table: Table) -> Floats:
        logits = np.empty((len(table), len(self.seen) - 1))
        for rows, matrix in matrix_blocks(self.design, table):
            logits[rows] = matrix[:, self.kept] @ self.best.coefficients.T
        if (offset := self.design.offset(table)) is not None:
            logits += offset[:, None]
        known, probabilities = np.isfinite(logits.sum(axis=1)), np.zeros((len(table), len(self.classes.levels)))
        probabilities[np.ix_(known, self.seen)] = self.likelihood.probabilities(logits[known])
        return np.where(known[:, None], probabilities, np.nan)

    def intervals(self, table: Table, confidence: float) -> dict[str, Floats]:
        return {}

    @cached_property
    def logits(self) -> dict[str, WaldFit]:
        """Each as a logistic regression, by its outcome: a class against the first, or a class and all above it."""
        fits, spread = {}, np.eye(len(self.kept))[:, self.kept]
        for level, values, root in zip(self.levels[1:], self.best.coefficients, self.best.root, strict=True):
            fits[level] = WaldFit(
                candidate=self.candidate,
                table=self.table,
                design=self.design,
                coefficients=np.where(self.kept, spread @ values, np.nan),
                covariance=spread @ root @ root.T @ spread.T,
                null_space=self.null_space,
                link="logit",
                weights=self.weights,
                class_bands=self._bands,
            )
        return fits

    @cached_property
    def by_outcome(self) -> dict[str, WaldFit]:
        """Those that the report words, the strongest first. Of logits with the same slopes, the evenest split."""
        if isinstance(self.likelihood, Cumulative):
            shares = np.cumsum(self.likelihood.counts)[:-1] / self.likelihood.weights.sum()
            level = self.levels[1 + int(np.abs(shares - 0.5).argmin())]
            return {level: self.logits[level]}
        slopes = self.design.assign > 0
        return dict(sorted(self.logits.items(), key=lambda pair: -np.nan_to_num(pair[1].joint_test(slopes)[0])))

    def _bands(self, rows: Floats, critical: float) -> dict[str, tuple[Floats, Floats, Floats]]:
        """Each class's probability, with limits by the delta method on its logit. Rows end with their offset."""
        x, probabilities = rows[:, :-1][:, self.kept], self.likelihood.probabilities
        logits, noise = x @ self.best.coefficients.T + rows[:, -1:], x @ self.best.root
        nudges = _NUDGE * np.eye(len(noise))
        slopes = np.array([probabilities(logits + one) - probabilities(logits - one) for one in nudges]) / (2 * _NUDGE)
        p = np.clip(probabilities(logits), 1e-12, 1 - 1e-12)
        margin = critical * np.linalg.norm(np.einsum("jrk,jrp->rkp", slopes, noise), axis=2) / (p * (1 - p))
        low, high = expit(logit(p) - margin), expit(logit(p) + margin)
        commonest = np.sort(np.argsort(-self.likelihood.counts, kind="stable")[:_CLASSES_DRAWN])
        return {self.levels[k]: (p[:, k], low[:, k], high[:, k]) for k in commonest}

    def with_columns(self, columns: Bools) -> Maximum:
        """The fit of only these among the kept columns."""
        return self.best if columns.all() else maximize(replace(self.likelihood, x=self.likelihood.x[:, columns]))


def fit_classes(
    form: type[ClassLikelihood], candidate: Candidate, rows: Table, classes: Classes, fold: bool
) -> ClassFit:
    formula, codes, weights = candidate.formula, classes.codes(rows), prior_weights(candidate, rows)
    used = (codes >= 0) if weights is None else (codes >= 0) & (weights > 0)
    order = np.array([classes.levels.index(level) for level in classes.order])
    ranks, y = np.unique(np.argsort(order)[codes[used]], return_inverse=True)
    seen = order[ranks]
    if len(seen) < 2:
        raise InputError(
            f'the response "{deparse(formula.response)}" does not vary among the rows fitted, so there is nothing to '
            "estimate. Check the filter, the split and any weights."
        )
    # The thresholds stand for an intercept, so factors are coded as if there were one.
    design = Design.learn(replace(formula, intercept=True) if form is Cumulative else formula, rows, fold=fold)
    if (size := len(design.names) * (1 if form is Cumulative else len(seen) - 1)) > _MOST_PARAMETERS:
        raise InputError(f"has {size:,} coefficients, and the limit is {_MOST_PARAMETERS:,}. Merge rare levels.")
    matrix, offset = design.matrix(rows)[used], design.offset(rows)
    kept, null_space = find_aliases(design, matrix)
    if not kept.any():
        raise InputError("has nothing to estimate. Keep the intercept, or add a term.")
    cases = np.ones(len(y)) if weights is None else weights[used]
    likelihood = form(matrix[:, kept], y, cases, np.zeros(len(y)) if offset is None else offset[used])
    return ClassFit(candidate, rows, design, classes, seen, weights, kept, null_space, likelihood, maximize(likelihood))


def wald_statistic(estimates: Floats, root: Floats) -> tuple[float, int]:
    """That all of (...) are zero, given a root of their covariance, (..., any), and on how many degrees of freedom."""
    root = root.reshape(estimates.size, root.shape[-1])
    errors = np.linalg.norm(root, axis=1)
    nearest, _, df, _ = np.linalg.lstsq(root / errors[:, None], estimates.ravel() / errors, rcond=1e-10)
    return float(nearest @ nearest), int(df)


def term_tests(fit: ClassFit) -> Anova:
    formula, assign, best = fit.design.formula, fit.design.assign[fit.kept], fit.best
    refitted = len(formula.terms) * len(fit.table) * fit.df_model**2 <= _REFITTED_CELLS

    def without(numbers: frozenset[int]) -> tuple[float, int]:
        absent = np.isin(assign, list(numbers))
        if not refitted:
            return wald_statistic(best.coefficients[:, absent], best.root[:, absent])
        smaller = fit.with_columns(~absent)
        return 2 * (best.value - smaller.value), fit.df_model - smaller.root.shape[-1]

    rows = term_rows(formula, without, deviances=refitted)
    return Anova("likelihood_ratio" if refitted else "wald", (), rows, "chi_squared")


def compare_nested(smaller: ClassFit, larger: ClassFit) -> NestedTest | None:
    small, large = smaller.likelihood, larger.likelihood
    if not all(map(np.array_equal, (small.y, small.weights, small.offset), (large.y, large.weights, large.offset))):
        return None
    return likelihood_ratio(smaller, larger, small.x, large.x, 2 * (larger.best.value - smaller.best.value))
