"""Which of a model's conclusions another fit would change. A p-value that only drifts across the line changes none."""

from __future__ import annotations

from collections.abc import Collection

from reportgen.formula import Term
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.shifts import interpreted, is_straight

_DECISIVE = 5.0  # the ratio of two p-values


def p_values(evidence: Evidence, apart_from: Collection[str] = ()) -> dict[str, float]:
    """Of the coefficients that are each the whole claim about a column, other than these columns."""
    fit, terms = evidence.fit, evidence.fit.design.formula.terms
    uses = [name for term in terms for name in term.columns]

    def is_claim(term: Term) -> bool:
        name = term.columns[0] if term.columns else ""
        plain = term.label in fit.design.levels or is_straight(evidence.fit, name)
        return plain and len(term.columns) == uses.count(name) == 1 and name not in apart_from

    alone = [False, *map(is_claim, terms)]
    rows = zip(fit.design.names, fit.coefficient_p_values.tolist(), fit.design.assign, interpreted(fit), strict=True)
    return {name: p_value for name, p_value, term, read in rows if read and alone[term]}


def conclusions_changed(
    before: Evidence, after: Evidence, apart_from: Collection[str] = ()
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The coefficients whose direction becomes clear, and those whose direction becomes unclear."""
    level, old, new = 1 - before.spec.report.confidence, p_values(before, apart_from), p_values(after, apart_from)
    return clear_only_in(new, old, level), clear_only_in(old, new, level)


def clear_only_in(one: dict[str, float], other: dict[str, float], level: float) -> tuple[str, ...]:
    """Of two fits' p-values, by coefficient."""
    shared = (name for name in one if name in other and other[name] > _DECISIVE * one[name])
    return tuple(name for name in shared if one[name] < level <= other[name])
