"""The tests that sentences quote: that a predictor matters at all, and that its part varies with its partners.

Usually they are tests of whole terms, and repeat the Type II table. That fails where a term's margins are missing:
in `0 + g` or `g / x`, coefficients of zero are not what "no difference" means. There the contrasts are tested.
"""

from __future__ import annotations

from itertools import combinations
from math import nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.effects.conditions import Condition
from reportgen.effects.groups import Group
from reportgen.effects.predictor import own_grid
from reportgen.effects.reference_grid import ReferenceGrid
from reportgen.effects.steps import spaced
from reportgen.models.wald import WaldFit
from reportgen.results.effects import Effect, Entangled, TermTest
from reportgen.results.model import Anova
from reportgen.tails import f_tail

_MOST_ROWS = 2000
_ENTANGLED = 0.5  # a correlation of two estimates


def overall_test(
    reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition], anova: Anova | None
) -> TermTest:
    terms = reference.inputs.terms[name]
    if len(groups) < 2 or not reference.inputs.categorical(name) or _has_margins(reference, terms):
        return _of_terms(reference, terms, anova)
    return differences_test(reference, name, groups, conditions)


def differences_test(reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition]) -> TermTest:
    moves = _moves(reference, name, groups, conditions)
    return _of_contrasts(reference, moves, moves)


def entangled_pair(reference: ReferenceGrid, effects: list[Effect]) -> Entangled | None:
    """Of the unclear slopes, only the two whose estimates are most correlated are tested, so chance has one try."""
    inputs, level = reference.inputs, 1 - reference.confidence
    unclear = [e for e in effects if e.column in inputs.terms and e.test.p_value >= level and not e.partners]
    places = {one.column: own[0] for one in unclear if len(own := inputs.columns(inputs.terms[one.column])) == 1}
    if reference.exact or len(places) < 2:
        return None
    unit, correlations = np.eye(len(inputs.fit.kept)), {}
    for (first, one), (second, other) in combinations(places.items(), 2):
        a, b, both = inputs.fit.contrast(np.array([unit[one], unit[other], unit[one] + unit[other]]))[1]
        if abs(correlation := (both**2 - a**2 - b**2) / (2 * a * b)) >= _ENTANGLED:
            correlations[first, second] = abs(correlation)
    if not correlations:
        return None
    names = max(correlations, key=correlations.__getitem__)
    _, df, p_value = inputs.fit.joint_test(np.array([places[name] for name in names]))
    return Entangled(names, TermTest(df, p_value)) if p_value < level else None


def main_effect_test(reference: ReferenceGrid, name: str, anova: Anova | None) -> TermTest:
    """The Type II test of the one term that a predictor does not share, where there is such a test."""
    inputs = reference.inputs
    own = [number for number in inputs.terms[name] if number not in inputs.shared_terms(name)]
    if len(own) == 1 and anova and anova.type2 and _has_margins(reference, own):
        return _of_terms(reference, own, anova)
    return TermTest(nan, nan)


def interaction_test(
    reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition], anova: Anova | None
) -> TermTest | None:
    inputs = reference.inputs
    if not (shared := inputs.shared_terms(name)):
        return None
    products = all(len(inputs.formula.terms[number - 1].variables) > 1 for number in shared)
    if products and _has_margins(reference, shared):
        return _of_terms(reference, shared, anova)
    if products and len(inputs.partners(name)) > 1:
        return TermTest(nan, nan)  # the contrasts may cover only one partner, and would pass for a test of all
    moves = _moves(reference, name, groups, conditions)
    return _of_contrasts(reference, moves[1:] - moves[:1], moves)


def additive(reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition]) -> bool:
    """Whether a predictor shares a term with its partner and yet does not interact with it, as in `I(x + z)`."""
    terms = (reference.inputs.formula.terms[number - 1] for number in reference.inputs.shared_terms(name))
    if any(len(term.variables) > 1 for term in terms):
        return False
    moves = _moves(reference, name, groups, conditions)
    return bool((np.abs(moves - moves[:1]) <= 1e-9 * np.abs(moves).max(axis=(0, 1), initial=0)).all())


def _has_margins(reference: ReferenceGrid, numbers: list[int]) -> bool:
    formula = reference.inputs.formula
    present = {frozenset(term.variables) for term in formula.terms}
    if formula.intercept:
        present.add(frozenset())
    chosen = (frozenset(formula.terms[number - 1].variables) for number in numbers)
    return all(term - {variable} in present for term in chosen for variable in term)


def _of_terms(reference: ReferenceGrid, numbers: list[int], anova: Anova | None) -> TermTest:
    label = reference.inputs.formula.terms[numbers[0] - 1].label
    rows = [row for row in anova.type2 if row.term == label] if anova and len(numbers) == 1 else []
    df, p = (rows[0].df, rows[0].p_value) if rows else reference.fit.joint_test(reference.inputs.columns(numbers))[1:]
    return TermTest(float(df), nan if reference.exact else float(p))


def _moves(reference: ReferenceGrid, name: str, groups: list[Group], conditions: list[Condition]) -> Floats:
    """By condition, how the design row changes from the predictor's first value to each of the others."""
    if groups:
        x = np.array([reference.inputs.stored(group.setting) for group in groups])
    else:
        x = spaced(own_grid(reference, name, conditions[0], whole=True), max(2, min(30, _MOST_ROWS // len(conditions))))
    rows = np.array([reference.along(name, x, condition.where) for condition in conditions])
    return rows[:, 1:] - rows[:, :1]


def _of_contrasts(reference: ReferenceGrid, contrasts: Floats, moves: Floats) -> TermTest:
    """The Wald test that all the estimable ones are zero. `moves` gives the size against which rounding is judged."""
    fit = reference.fit
    rows, sizes = (part.reshape(-1, part.shape[-1]) for part in (contrasts, moves))
    rows = rows[np.isfinite(reference.estimate(rows)[0])] if len(rows) else rows
    if not len(rows):
        return TermTest(nan, nan)
    if isinstance(fit, WaldFit):
        return TermTest(*fit.wald_test(rows[:, :-1])[1:])
    rows, sizes = (fit.kept_columns(np.nan_to_num(part[:, :-1])) @ fit.inverse_r_factor for part in (rows, sizes))
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    hypothesis = directions[lengths > 1e-8 * np.linalg.norm(sizes)]
    df = len(hypothesis)
    return TermTest(
        df, f_tail(fit.covariance.wald(hypothesis) / df, df, fit.df_test) if df and not reference.exact else nan
    )
