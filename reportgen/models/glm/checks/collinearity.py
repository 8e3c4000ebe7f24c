"""Generalized variance inflation factors (Fox and Monette, 1992)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.arrays import Bools, Floats, Ints
from reportgen.formula import names_in, parse
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.verdicts import CheckResult
from reportgen.models.glm.qr import absorb, invert
from reportgen.results.diagnostics import Inflation, Verdict

# The usual limits for a VIF, applied to the square of a term's widening.
_HIGH, _TOO_HIGH = 5.0, 10.0


@dataclass
class _Group:
    labels: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # of the data
    numbers: list[int] = field(default_factory=list)  # of its terms


def check(evidence: Evidence) -> CheckResult | None:
    fit, numbers = evidence.fit, evidence.terms
    terms = {term.label: np.flatnonzero(numbers == i) for i, term in enumerate(fit.design.formula.terms, 1)}
    terms = {label: own for label, own in terms.items() if len(own)}
    separation = evidence.results.get("separation")
    if len(terms) < 2 or (separation and separation.facts.get("complete")):
        return None
    as_written = _inflations(fit.r_factor, np.flatnonzero(numbers == 0), terms)
    triangle, constant = _with_constant(evidence)
    groups = {" + ".join(group.labels): group for group in _groups(evidence)}
    members = {
        label: np.setdiff1d(np.flatnonzero(np.isin(numbers, group.numbers)), constant)
        for label, group in groups.items()
    }
    if len(groups) < 2:
        return CheckResult(None, stored={"vif": as_written})
    grouped = _inflations(triangle, constant, members)
    high = sorted((item for item in grouped if item.widening**2 >= _HIGH), key=lambda item: -item.widening)
    worst = max(grouped, key=lambda item: item.widening)
    facts: dict[str, object] = {
        "term": worst.term,
        "vif": worst.widening**2,
        "widening": worst.widening,
        "df": worst.df,
        "products": sum(len(group.labels) for group in groups.values()) < len(terms),
    }
    verdict: Verdict = "passed"
    if high:
        verdict = "failed" if worst.widening**2 >= _TOO_HIGH else "borderline"
        facts |= {
            "terms": [item.term for item in high],
            "columns": list(dict.fromkeys(name for item in high for name in groups[item.term].columns)),
            "partner": groups[_partner(triangle, constant, members, worst.term)].labels[0],
            "jointly": _jointly(evidence, [np.isin(fit.design.assign, groups[item.term].numbers) for item in high]),
            "focus": evidence.spec.report.focus in groups[worst.term].columns,
        }
    return CheckResult(verdict, facts, stored={"vif": as_written, "collinearity": grouped})


def _jointly(evidence: Evidence, terms: list[Bools]) -> float | None:
    """The p-value of overlapping terms together, where that is clear and none of them is clear alone."""
    fit, level = evidence.fit, 1 - evidence.spec.report.confidence
    together = fit.joint_test(np.logical_or.reduce(terms) & fit.kept)[2]
    return together if together < level <= min(fit.joint_test(own & fit.kept)[2] for own in terms) else None


def _inflations(r_factor: Floats, constant: Ints, terms: Mapping[str, Ints]) -> tuple[Inflation, ...]:
    """A term's GVIF is the product of the determinants of its blocks in the centred X'X and in the inverse of that."""
    centred = _centred(r_factor, constant, np.concatenate(list(terms.values())))
    inverse, start, found = invert(centred), 0, []
    for label, own in terms.items():
        block = slice(start, start := start + len(own))
        gvif = np.exp(_log_volume(centred[:, block]) + _log_volume(inverse[block].T))
        found.append(Inflation(label, max(float(gvif), 1.0), len(own)))
    return tuple(found)


def _centred(r_factor: Floats, constant: Ints, columns: Ints) -> Floats:
    """The triangle of these columns, once centred and scaled to length 1."""
    upper = absorb(None, r_factor[:, np.concatenate([constant, columns])])[len(constant) :, len(constant) :]
    return np.asarray(upper / np.hypot.reduce(upper, axis=0))


def _log_volume(columns: Floats) -> float:
    return 2 * float(np.log(np.abs(absorb(None, columns).diagonal())).sum())


def _with_constant(evidence: Evidence) -> tuple[Floats, Ints]:
    """The triangle and its constant column. In `y ~ 0 + group + x`, the columns of `group` add up to one."""
    design, triangle = evidence.fit.design, evidence.fit.r_factor
    for number, term in enumerate(() if design.formula.intercept else design.formula.terms, 1):
        own = np.flatnonzero(evidence.terms == number)
        if len(own) > 1 and len(own) == len(design.levels.get(term.label, ())):
            triangle = triangle.copy()
            triangle[:, own[0]] = triangle[:, own].sum(axis=1)
            return triangle, own[:1]
    return triangle, np.flatnonzero(evidence.terms == 0)


def _groups(evidence: Evidence) -> list[_Group]:
    """Terms made from the same columns are one group. A product of other groups is left out.

    Powers and products overlap with their own ingredients only through the choice of origin, which does no harm.
    """
    sources: dict[str, frozenset[str]] = {}
    for name, expression in evidence.dataset.definitions(evidence.spec).items():
        sources[name] = frozenset().union(*(sources.get(used, {used}) for used in names_in(parse(expression))))
    groups: dict[frozenset[str], _Group] = {}
    for number, term in enumerate(evidence.fit.design.formula.terms, 1):
        if number in evidence.terms:
            group = groups.setdefault(frozenset().union(*(sources.get(c) or {c} for c in term.columns)), _Group())
            group.labels.append(term.label)
            group.columns.extend(term.columns)
            group.numbers.append(number)
    alone = {name for key in groups if len(key) == 1 for name in key}
    crossed = {i for i, term in enumerate(evidence.fit.design.formula.terms, 1) if len(term.variables) > 1}
    return [
        group
        for key, group in groups.items()
        if len(key) == 1 or not (key <= alone or (key & alone and crossed.issuperset(group.numbers)))
    ]


def _partner(r_factor: Floats, constant: Ints, members: Mapping[str, Ints], term: str) -> str:
    """The other group that, alone, overlaps most with this one."""

    def overlap(other: str) -> float:
        return _inflations(r_factor, constant, {term: members[term], other: members[other]})[0].gvif

    return max((other for other in members if other != term), key=overlap)
