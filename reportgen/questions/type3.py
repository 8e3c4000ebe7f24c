"""Type III tests, as car::Anova(type = 3) gives them under sum-to-zero contrasts, and partial eta squared."""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations
from math import isfinite, nan, prod

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects.equation import lay_out
from reportgen.formula import Design
from reportgen.models.glm import Fit
from reportgen.models.wald import WaldFit
from reportgen.questions.wald import quadratic_form, wald_test
from reportgen.results.model import AnovaRow, ModelResult
from reportgen.results.questions import EffectSize
from reportgen.tails import ratio

MOST_COLUMNS = 500


def type3_tests(fit: Fit | WaldFit, names: Collection[str]) -> tuple[AnovaRow, ...]:
    """`names` are those in the table of coefficients. There are none where R's would fail or depend on the coding."""
    design = fit.design
    if len(design.names) > MOST_COLUMNS or design.penalties or not fit.kept.all() or not _has_margins(design):
        return ()
    matrix, rows = _averaged_coefficients(design), []
    for number, label in enumerate(["(Intercept)", *(term.label for term in design.formula.terms)]):
        if number == 0 and label not in names:
            continue
        own, sum_sq = matrix[design.assign == number], nan
        if isinstance(fit, Fit) and fit.least_squares:
            root = own @ fit.inverse_r_factor
            sum_sq = quadratic_form(own @ fit.coefficients, root @ root.T)
        df_residual = fit.joint_df(own) if isfinite(fit.df_test) else nan
        rows.append(AnovaRow(label, len(own), sum_sq, *wald_test(fit, own), df_residual))
    if isinstance(fit, Fit) and fit.least_squares:
        rows.append(AnovaRow("Residuals", fit.df_residual, fit.deviance, nan, nan))
    return tuple(rows)


def _has_margins(design: Design) -> bool:
    """Whether each term that has a factor is also in the model without that factor."""
    present = design.formula.term_sets
    return all(term - {factor.node} in present for term in present for factor in design.factors)


def _averaged_coefficients(design: Design) -> Floats:
    """(columns, columns): each coefficient, averaged over the levels of the factors that it interacts with.

    An ordered factor's trends sum to zero already, and add nothing.
    """
    parts = [frozenset(layout.factors) for layout in lay_out(design)]
    places = {part: place for place, part in enumerate(parts)}
    matrix = np.eye(len(parts))
    for column, part in enumerate(parts):
        dummies = [factor for factor in part if factor.level is not None]
        for dropped in (some for count in range(len(dummies)) for some in combinations(dummies, count + 1)):
            cells = prod(len(design.levels[factor.expression]) for factor in dropped)
            matrix[places[part.difference(dropped)], column] = 1 / cells
    return matrix


def effect_sizes(model: ModelResult, type3: tuple[AnovaRow, ...]) -> tuple[EffectSize, ...]:
    if model.kind != "glm" or not model.least_squares or model.anova is None:
        return ()

    def share(sum_sq: float) -> float:
        return ratio(sum_sq, sum_sq + model.fit.deviance)

    third = {row.term: row.sum_sq for row in type3}
    return tuple(
        EffectSize(row.term, share(row.sum_sq), share(third.get(row.term, nan))) for row in model.anova.type2[:-1]
    )
