"""Does the coefficient of a covariate differ among the levels of the main factor?"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula import Name, Term
from reportgen.models.glm.checks.bends import added, crossed, is_material, own_columns, robustly_tested, strongest
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.glm.checks.formulas import rewritten
from reportgen.models.glm.checks.verdicts import CheckResult, judge

_LEVELS, _COVARIATES = 8, 5
_FACTORS = 4  # after the first, each is tried only with the two strongest slopes
_BEYOND_DOUBT = 1e-6
_SMALL, _LARGE = 0.05, 0.1  # of the residual variation


def check(evidence: Evidence) -> CheckResult | None:
    """The factor is the focus, or else one of the strongest. Bonferroni's allowance is made for the pairs tried."""
    fit = evidence.fit
    if not evidence.testable or not evidence.terms.any():
        return None
    terms = strongest(evidence)
    factors = [term for term in terms if _is_factor(evidence, term)]
    if not factors:
        return None
    matrix, tests = evidence.sample_matrix, []
    for (term, factor), main in _pairs(evidence, terms, factors).items():
        x, dummies = (matrix[:, own_columns(evidence, one)] for one in (term, factor))
        if test := added(evidence, (x - x.mean()) * dummies):
            tests.append((test, term, factor, main, dummies))
    if not tests:
        return None
    test, term, factor, main, dummies = min(tests, key=lambda one: one[0].p_value)
    p_value, own, by = min(test.p_value * len(tests), 1.0), own_columns(evidence, term), factor.columns[0]
    groups, rows = np.unique(dummies, axis=0, return_index=True)
    gaps = groups @ test.step
    by_level = fit.coefficients[fit.kept][own] + gaps - np.mean(dummies @ test.step)
    by_level *= np.sign(by_level[np.argmax(np.abs(by_level))])
    extremes = [by_level.argmax(), by_level.argmin()]
    ends = evidence.positions(evidence.sample[rows[extremes]])
    facts = {
        "interaction": [term.columns[0], by],
        "product": f"{term.label}:{factor.label}",
        "levels": [fit.table[by].text(int(end)) for end in ends],  # where it is strongest, and weakest
        "coding": groups[extremes].tolist(),
        "term": evidence.names[int(own.argmax())],
        "opposed": _are_opposed(by_level),
        "p_value": p_value,
        "tests": len(tests),
        "robust": robustly_tested(evidence),
        "mains": list(dict.fromkeys(one[3].columns[0] for one in tests)),
        "share": test.share,
    }
    # Over the bulk of the data, does the main factor's estimate move by as much as its own size?
    move = np.ptp(gaps) * np.ptp(np.quantile(matrix[:, own], [0.1, 0.9]))
    size = np.ptp(np.append(fit.coefficients[fit.kept][own_columns(evidence, main)], 0))
    # Or does the term's own estimate double from one level to another?
    doubles = by_level.max() >= 2 * by_level.min() and (test.share >= _SMALL or p_value < _BEYOND_DOUBT)
    material = evidence.tabulated or bool(move >= size or doubles) or is_material(evidence, test.share, _LARGE)
    return CheckResult(judge(p_value, material=material, few=evidence.few), facts)


def _pairs(evidence: Evidence, terms: list[Term], factors: list[Term]) -> dict[tuple[Term, Term], Term]:
    """A term of one coefficient and a factor with which that may vary, each with the main factor of the two."""
    single = [term for term in terms if own_columns(evidence, term).sum() == 1]
    focus = [term for term in factors if term.columns[0] == evidence.spec.report.focus]
    first, *others = focus or factors[:_FACTORS]

    def lacks(term: Term, by: Term) -> bool:
        return term in single and not crossed(evidence.fit, *term.columns, *by.columns)

    pairs = [(first, term) if first in single and term in factors else (term, first) for term in terms]
    found = dict.fromkeys([pair for pair in pairs if lacks(*pair)][:_COVARIATES], first)
    for factor in others:
        slopes = [(term, factor) for term in terms if term not in factors and lacks(term, factor)]
        found |= dict.fromkeys(slopes[:2], factor)
    return found


def _are_opposed(slopes: Floats) -> bool:
    """A slope near zero runs neither way."""
    return bool(min(-slopes.min(), slopes.max()) > np.abs(slopes).max() / 4)


def _is_factor(evidence: Evidence, term: Term) -> bool:
    """One of a few levels, or a 0/1 column."""
    own = own_columns(evidence, term)
    if term.label in evidence.fit.design.levels:
        return bool(own.sum() < _LEVELS)
    return isinstance(term.variables[0], Name) and bool(np.isin(evidence.sample_matrix[:, own], (0, 1)).all())


def with_estimates(evidence: Evidence, result: CheckResult) -> CheckResult:
    """The coefficient at the two levels, from a fit with the product, where no other term holds its predictor."""
    fit, facts, formula = evidence.fit, result.facts, evidence.fit.candidate.formula
    if facts.get("without_rows") or sum(facts["interaction"][0] in term.columns for term in formula.terms) > 1:
        return result
    tried = evidence.refitted(replace(fit.candidate, formula=rewritten(formula, add=[facts["product"]])), fit.table)
    found = dict(zip(tried.names, tried.fit.coefficients[tried.fit.kept], strict=True)) if tried else {}
    steps = [value for name, value in found.items() if name not in evidence.names]
    if not fit.kept.all() or len(steps) != len(facts["coding"][0]) or facts["term"] not in found:
        return result
    estimates = found[facts["term"]] + np.dot(facts["coding"], steps)
    return replace(result, facts={**facts, "estimates": estimates.tolist(), "opposed": _are_opposed(estimates)})
