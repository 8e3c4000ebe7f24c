"""How the coefficients of any model with one linear predictor change when it is fitted without some rows."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula import Design, Term
from reportgen.table import Table

NOTICEABLE = 0.3  # of a slope
_MANY_COLUMNS = 5


class Estimated(Protocol):
    @property
    def design(self) -> Design: ...
    @property
    def table(self) -> Table: ...
    @property
    def kept(self) -> Bools: ...
    @property
    def coefficients(self) -> Floats: ...
    @property
    def coefficient_errors(self) -> Floats: ...
    @property
    def coefficient_p_values(self) -> Floats: ...
    def joint_test(self, columns: Ints | Bools) -> tuple[float, float, float]: ...


def interpreted(fit: Estimated) -> Bools:
    """The coefficients that a reader takes one by one: not the intercept, nor those of a term that has many."""
    assign = np.asarray(fit.design.assign)
    return np.asarray(fit.kept & (assign > 0) & (np.bincount(assign)[assign] < _MANY_COLUMNS))


def claims(fit: Estimated) -> Bools:
    """Those of them that mean something alone. One coefficient of a curve does not."""
    straight = np.array([True, *(_curve_in(fit, term) is None for term in fit.design.formula.terms)])
    return np.asarray(interpreted(fit) & ~_at_a_far_zero(fit) & straight[fit.design.assign])


def is_straight(fit: Estimated, name: str) -> bool:
    """Whether a predictor has one coefficient of its own."""
    numbers = [number for number, term in enumerate(fit.design.formula.terms, 1) if set(term.columns) == {name}]
    return int((np.isin(fit.design.assign, numbers) & fit.kept).sum()) == 1


def coefficient_change(
    before: Estimated, after: Estimated, confidence: float, among: Bools | None = None
) -> dict[str, Any] | None:
    """The coefficient that moves most, of those `among`, and those whose interval starts or ceases to exclude zero."""
    old, new, assign = before.coefficients, after.coefficients, np.asarray(before.design.assign)
    old_errors, new_errors = before.coefficient_errors, after.coefficient_errors
    if among is None:
        choices = (interpreted(before) & ~_at_a_far_zero(before), before.kept & (assign > 0), before.kept)
        among = next((choice for choice in choices if choice.any()), before.kept)
    shifts = np.where(among, np.abs(new - old) / old_errors, np.nan)
    if not np.isfinite(shifts).any():
        return None
    most, p_values = int(np.nanargmax(shifts)), after.coefficient_p_values
    was, now = before.coefficient_p_values < 1 - confidence, p_values < 1 - confidence
    names, claimed = np.array(before.design.names, dtype=object), claims(before)
    moved = (np.abs(new - old) > 0.5 * np.fmin(old_errors, new_errors)) & claimed
    matters = moved & ((was != now) | (was & (old * new < 0)))
    noticeable = was & (shifts >= 1) & (np.abs(new - old) >= NOTICEABLE * np.abs(old))
    swayed = np.flatnonzero(matters | (claimed & (noticeable | (shifts >= 2))))
    if matters.any() and not (matters[most] or noticeable[most] or shifts[most] >= 2):
        most = int(np.argmax(np.where(matters, shifts, -1)))
    term = before.design.formula.terms[assign[most] - 1] if assign[most] else None
    several_levels = term and term.label in before.design.levels and sum(assign == assign[most]) > 1
    return {
        "swayed": {names[place]: [float(one[place]) for one in (old, new, p_values)] for place in swayed},
        "tests": {
            term.label: after.joint_test((np.asarray(after.design.assign) == place) & after.kept)[2]
            for place, term in enumerate(after.design.formula.terms, 1)
            if place in assign[swayed]
        },
        "term": names[most],
        "curve": _curve_in(before, term) if term else None,
        "factor": term.label if term and several_levels else None,  # one of whose coefficients says little
        "among_terms": len(before.design.formula.predictors) > 1,
        "before": float(old[most]),
        "after": float(new[most]),
        "shift": float(shifts[most]),
        "lost": names[moved & was & ~now].tolist(),
        "gained": names[moved & ~was & now].tolist(),
        "reversed": names[moved & was & now & (old * new < 0)].tolist(),
        "matters": bool(matters.any()),
    }


def _at_a_far_zero(fit: Estimated) -> Bools:
    """The coefficients that hold only where a number that they interact with is zero, which no row comes near."""
    design, table = fit.design, fit.table
    terms = design.formula.terms
    factors = set(design.factor_columns)
    numbers = {name for term in terms if len(term.variables) > 1 for name in term.columns} - factors
    far = {name for name in numbers if not table[name].categorical and table[name].values.min() > 0}

    def is_marginal(term: Term) -> bool:
        own = set(term.variables)
        return any(own < set(other.variables) and far & (set(other.columns) - set(term.columns)) for other in terms)

    return np.array([False, *map(is_marginal, terms)])[np.asarray(design.assign)]


def _curve_in(fit: Estimated, term: Term) -> str | None:
    plain = len(term.columns) == 1 and term.label not in fit.design.levels
    return term.columns[0] if plain and not is_straight(fit, term.columns[0]) else None
