"""The tests that sentences quote: that a predictor matters at all, and that its part varies with its partners.

Usually they are tests of whole terms, and repeat the Type II table. That fails where a term's margins are missing:
in `0 + g` or `g / x`, coefficients of zero are not what "no difference" means. There the contrasts are tested.
"""

from __future__ import annotations

from math import nan

import numpy as np

from reportgen.analysis.effects.conditions import Condition
from reportgen.analysis.effects.groups import Group
from reportgen.analysis.effects.predictor import own_grid
from reportgen.analysis.effects.probe import Probe
from reportgen.analysis.effects.steps import spaced
from reportgen.arrays import Floats
from reportgen.fitting.covariance import wald
from reportgen.fitting.tails import f_tail
from reportgen.results.effects import TermTest
from reportgen.results.model import Anova

_MOST_ROWS = 2000


def overall_test(
    probe: Probe, name: str, groups: list[Group], conditions: list[Condition], anova: Anova | None
) -> TermTest:
    terms = probe.inputs.terms[name]
    if len(groups) < 2 or not probe.inputs.categorical(name) or _has_margins(probe, terms):
        return _of_terms(probe, terms, anova)
    moves = _moves(probe, name, groups, conditions)
    return _of_contrasts(probe, moves, moves)


def interaction_test(
    probe: Probe, name: str, groups: list[Group], conditions: list[Condition], anova: Anova | None
) -> TermTest | None:
    inputs = probe.inputs
    if not (shared := inputs.shared_terms(name)):
        return None
    products = all(len(inputs.formula.terms[number - 1].variables) > 1 for number in shared)
    if products and _has_margins(probe, shared):
        return _of_terms(probe, shared, anova)
    moves = _moves(probe, name, groups, conditions)
    return _of_contrasts(probe, moves[1:] - moves[:1], moves)


def additive(probe: Probe, name: str, groups: list[Group], conditions: list[Condition]) -> bool:
    """Whether a predictor shares a term with its partner and yet does not interact with it, as in `I(x + z)`."""
    terms = (probe.inputs.formula.terms[number - 1] for number in probe.inputs.shared_terms(name))
    if any(len(term.variables) > 1 for term in terms):
        return False
    moves = _moves(probe, name, groups, conditions)
    return bool((np.abs(moves - moves[:1]) <= 1e-9 * np.abs(moves).max(axis=(0, 1), initial=0)).all())


def _has_margins(probe: Probe, numbers: list[int]) -> bool:
    formula = probe.inputs.formula
    present = {frozenset(term.variables) for term in formula.terms}
    if formula.intercept:
        present.add(frozenset())
    chosen = (frozenset(formula.terms[number - 1].variables) for number in numbers)
    return all(term - {variable} in present for term in chosen for variable in term)


def _of_terms(probe: Probe, numbers: list[int], anova: Anova | None) -> TermTest:
    label = probe.inputs.formula.terms[numbers[0] - 1].label
    rows = [row for row in anova.type2 if row.term == label] if anova and len(numbers) == 1 else []
    df, p = (rows[0].df, rows[0].p_value) if rows else probe.fit.joint_test(probe.inputs.columns(numbers))[1:]
    return TermTest(float(df), nan if probe.exact else float(p))


def _moves(probe: Probe, name: str, groups: list[Group], conditions: list[Condition]) -> Floats:
    """By condition, how the design row changes from the predictor's first value to each of the others."""
    if groups:
        x = np.array([probe.inputs.stored(group.setting) for group in groups])
    else:
        x = spaced(own_grid(probe, name, conditions[0], whole=True), max(2, min(30, _MOST_ROWS // len(conditions))))
    rows = np.array([probe.along(name, x, condition.where) for condition in conditions])
    return rows[:, 1:] - rows[:, :1]


def _of_contrasts(probe: Probe, contrasts: Floats, moves: Floats) -> TermTest:
    """The Wald test that all the estimable ones are zero. `moves` gives the size against which rounding is judged."""
    fit = probe.fit
    rows, sizes = (part.reshape(-1, part.shape[-1]) for part in (contrasts, moves))
    rows = rows[np.isfinite(probe.estimate(rows)[0])] if len(rows) else rows
    if not len(rows):
        return TermTest(nan, nan)
    rows, sizes = (fit.kept_columns(np.nan_to_num(part[:, :-1])) @ fit.inverse_triangle for part in (rows, sizes))
    _, lengths, directions = np.linalg.svd(rows, full_matrices=False)
    hypothesis = directions[lengths > 1e-8 * np.linalg.norm(sizes)]
    df = len(hypothesis)
    return TermTest(df, f_tail(wald(fit, hypothesis) / df, df, fit.df_test) if df and not probe.exact else nan)
