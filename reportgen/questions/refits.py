"""The model fitted again: with each predictor alone, in subgroups, and with other rows, terms or errors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import nan

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.data import Dataset, variants
from reportgen.data.guards import refuse_misspelt_matches
from reportgen.data.rows import verdicts
from reportgen.effects.unadjusted import with_only
from reportgen.errors import InputError, blame
from reportgen.formula import Name, Node, Term, as_factor, check_finite, column_or_name, deparse, evaluate
from reportgen.formula.natural_order import shown_order
from reportgen.formula.variables import Categorical
from reportgen.metrics.survival import SurvivalTarget
from reportgen.metrics.targets import BinaryTarget
from reportgen.models import kind_of
from reportgen.models.glm import Fit
from reportgen.models.kind import FittedModel
from reportgen.models.wald import WaldFit
from reportgen.results.model import COUNT_FAMILIES, Coefficient, Count, FocusEstimate, ModelResult, NestedTest
from reportgen.spec.keys import Spec
from reportgen.spec.keys.model import REFIT_KEYS
from reportgen.table import Column, Table

_MOST_GROUPS = 12
_MOST_FOCUS_LEVELS = 5
_DIVERGED = 10.0  # a ratio of over 22,000
_GROUP = "(subgroup)"


def count(fit: FittedModel, rows: Table) -> Count:
    """The cases and events in some rows. Whole binomial weights count cases, as trials do."""
    candidate = fit.candidate
    if not isinstance(fit, Fit | WaldFit) or not len(rows):
        return Count(len(rows), None)
    target = kind_of(candidate).target(fit, rows, 0.5)
    if isinstance(target, SurvivalTarget):
        return Count(len(rows), int(target.events.sum()))
    if isinstance(target, BinaryTarget):
        weights = rows[candidate.weights].values if candidate.weights else np.ones(len(rows))
        cases = target.mass if (weights % 1).any() else target.mass * weights
        return Count(round(cases.sum()), round(np.nansum(cases * target.values)))
    counted = candidate.options.family in COUNT_FAMILIES and not candidate.weights
    return Count(len(rows), int(target.values.sum()) if counted and not (target.values % 1).any() else None)


@np.errstate(all="ignore")
def refitted(model: ModelResult, fit: FittedModel, dataset: Dataset, spec: Spec) -> ModelResult:
    """`model`, which holds the tables of `fit`, with what the other fits give."""
    options = fit.candidate.options
    if not (asked := [key for key in REFIT_KEYS if getattr(options, key)]) and not options.impute:
        return model
    if not isinstance(fit, Fit | WaldFit) or (asked and not fit.design.formula.intercept):
        raise InputError("needs a model with an intercept and one set of coefficients.", (*fit.candidate.key, asked[0]))
    rows = dataset.table.assign(dataset.further.columns if dataset.further is not None else {})
    refits = _Refits(model, fit, rows.take(np.isin(rows.rows, fit.table.rows)), spec)
    with blame(*fit.candidate.key, "unadjusted"):
        model = replace(model, unadjusted=tuple(refits.unadjusted() if options.unadjusted else ()))
    model = replace(model, counts=dict(refits.counts()))
    return refits.of_focus(model) if options.subgroups or options.sensitivity else model


class _Refits:
    def __init__(self, model: ModelResult, fit: Fit | WaldFit, rows: Table, spec: Spec) -> None:
        self.model, self.main, self.rows, self.spec = model, fit, rows, spec
        self.candidate, self.kind, self.formula = fit.candidate, kind_of(fit.candidate), fit.design.formula

    def _coefficients(self, fit: Fit | WaldFit, term: Term) -> list[Coefficient]:
        """Those that the main model has for a term. NaN where this fit gives one no value, or another meaning."""
        main, design = self.main.design, fit.design
        summary = self.model if fit is self.main else self.kind.summarize(fit, self.spec, reported=isinstance(fit, Fit))
        if (summary.kind, summary.response_transform) != (self.model.kind, self.model.response_transform):
            raise InputError("has a response on another scale, so its estimates cannot be compared with the model's.")
        found, rows = {row.term: row for row in summary.coefficients}, fit.table.take(slice(1000))
        if any(main.levels.get(one, ())[:1] != design.levels.get(one, ())[:1] for one in map(deparse, term.variables)):
            found = {}  # these rows lack the reference level
        names = [row.term for row in self.model.coefficients if self.model.layouts[row.term].term == term.label]
        ours, theirs = main.matrix(rows), design.matrix(rows)
        for name in found.keys() & names:
            column = theirs[:, design.names.index(name)]
            if not np.allclose(column, ours[:, main.names.index(name)]):
                raise InputError(f"would change what {term.label} means. Make it a column, under data.derive.")
            estimate = fit.contrast(np.equal(design.names, name).astype(float))[0][0]
            if np.isnan(estimate) or (summary.link != "identity" and _diverged(found[name], column)):
                del found[name]
        return [found.get(name) or _unknown(name) for name in names]

    def unadjusted(self) -> Iterator[Coefficient]:
        """A term keeps the others that use only its columns: its square, or an interaction's own main effects."""
        for term in self.formula.terms:
            own = [other.label for other in self.formula.terms if set(other.columns) <= set(term.columns)]
            yield from self._coefficients(self.kind.fit(with_only(self.candidate, own), self.rows), term)

    def counts(self) -> Iterator[tuple[str, dict[str, Count]]]:
        """By level, for each factor and each column of zeros and ones."""
        for node, variable in self.main.design.variables.items():
            if isinstance(variable, Categorical):
                codes, levels = variable.codes(self.rows).astype(float), variable.levels
            else:
                codes, levels = variable.columns(self.rows)[:, 0], ("0", "1")
            if len(levels) <= _MOST_GROUPS and np.isin(codes, range(len(levels))).all():
                groups = (self.rows.take(codes == code) for code in range(len(levels)))
                yield deparse(node), {one: count(self.main, rows) for one, rows in zip(levels, groups, strict=True)}

    def of_focus(self, model: ModelResult) -> ModelResult:
        options, columns = self.candidate.options, list(self.rows.columns)
        with blame(*self.candidate.key, "subgroups" if options.subgroups else "sensitivity"):
            term = self._focus(self.candidate)
            main = tuple(self._coefficients(self.main, term))
        estimates, tests = [FocusEstimate(main, count(self.main, self.rows), self.formula.text)], {}
        for text in dict.fromkeys(options.subgroups):
            node = variants.subgroup(self.candidate, text, columns)
            with blame(*self.candidate.key, "subgroups"):
                groups = self._groups(node, term)
                own = [self._in_subgroup(node, groups, level, term) for level in shown_order(groups.levels)]
                estimates += own
                test = self._interaction(groups, term)
                # Wald's test fails where an estimate diverges.
                whole = not any(np.isnan(row.estimate) for one in own for row in one.coefficients)
                usable = test and not np.isnan(test.p_value) and (whole or test.test != "wald")
                tests[deparse(node)] = test if usable else None
        for name in options.sensitivity:
            with blame(*self.candidate.key, "sensitivity", name):
                estimates.append(self._sensitivity(name, term))
        return replace(model, focus_estimates=tuple(estimates), interaction_tests=tests)

    def _focus(self, candidate: Candidate) -> Term:
        """The one term that holds the predictor in focus."""
        predictors = self.formula.term_columns
        name = predictors[0] if len(predictors) == 1 else column_or_name(self.spec.report.focus or "", predictors)
        if name not in predictors:
            raise InputError("needs one of the model's predictors to estimate. Name it, as in `report: {focus: x}`.")
        terms = [term for term in candidate.formula.terms if name in term.columns]
        variable = self.main.design.variables.get(terms[0].variables[0]) if terms else None
        if isinstance(variable, Categorical):
            plain = not variable.ordered and len(variable.levels) <= _MOST_FOCUS_LEVELS
        else:
            plain = variable is not None and variable.basis is None
        if not plain or terms[1:] or terms[0].variables[1:]:
            raise InputError(
                f'needs "{name}" in the same single term throughout: a slope, or an unordered factor of up to '
                f"{_MOST_FOCUS_LEVELS} levels. A curve or an interaction has no one estimate to compare."
            )
        return terms[0]

    def _groups(self, node: Node, focus: Term) -> Column:
        refuse_misspelt_matches(node, self.rows, filtering=True)
        groups, name = as_factor(evaluate(node, self.rows)), deparse(node)
        if node in focus.variables or (isinstance(node, Name) and node.name in focus.columns):
            raise InputError(f"has {name}, which is the predictor in focus. Remove it.")
        if not 2 <= len(groups.levels) <= _MOST_GROUPS:
            problem = f"needs 2 to {_MOST_GROUPS} groups, and {name} makes {len(groups.levels):,} in the fitted rows."
            raise InputError(f"{problem} Divide a number by a condition, such as x >= 65, or by cut().")
        return groups

    def _fit(self, candidate: Candidate, rows: Table) -> Fit | WaldFit:
        """Without the terms of any factor that has one level in these rows."""
        factors = (one for one in self.main.design.variables.values() if isinstance(one, Categorical))
        constant = {factor.node for factor in factors if not np.ptp(factor.codes(rows))}
        formula = candidate.formula.with_terms(t for t in candidate.formula.terms if constant.isdisjoint(t.variables))
        fit: Fit | WaldFit = self.kind.fit(replace(candidate, formula=formula), rows)
        return fit

    def _in_subgroup(self, node: Node, groups: Column, level: str, term: Term) -> FocusEstimate:
        rows = self.rows.take(groups.values == groups.levels.index(level))
        counted, lacking = count(self.main, rows), int(groups.missing.sum())
        found = FocusEstimate((), counted, "", deparse(node), level, lacking=lacking)
        try:
            fit = self._fit(self.candidate, rows)
        except InputError:  # too few rows, events or clusters
            return replace(found, coefficients=tuple(_unknown(row.term) for row in self._coefficients(self.main, term)))
        return replace(found, coefficients=tuple(self._coefficients(fit, term)), formula=fit.candidate.formula.text)

    def _interaction(self, groups: Column, focus: Term) -> NestedTest | None:
        """The model with the groups, against the same with a separate effect of the focus in each."""
        rows, group = self.rows.assign({_GROUP: groups}).take(~groups.missing), Name(_GROUP)
        smaller = (*self.formula.terms, Term((group,)))
        formulas = map(self.formula.with_terms, (smaller, (*smaller, Term((*focus.variables, group)))))
        try:
            return self.kind.nested_test(*(self._fit(replace(self.candidate, formula=one), rows) for one in formulas))
        except InputError:
            return None

    def _sensitivity(self, name: str, term: Term) -> FocusEstimate:
        (candidate, condition), rows = variants.sensitivity(self.candidate, name, list(self.rows.columns)), self.rows
        self._focus(candidate)
        self.kind.refuse_unsupported(candidate)
        if kind_of(candidate) is not self.kind:
            raise InputError(f"is another kind of model than {self.formula.text}. Make it a model of its own.")
        met = np.ones(len(rows))
        if condition is not None:
            refuse_misspelt_matches(condition, rows, filtering=True)
            met = verdicts(rows, condition)
        gaps = np.logical_or.reduce([np.isnan(met), *(rows[column].missing for column in candidate.columns)])
        if not len(rows := rows.take((met == 1) & ~gaps)):
            raise InputError(f"leaves none of the {len(met):,} fitted rows. Check its filter and its columns.")
        check_finite(candidate.formula, rows)
        fit = self._fit(candidate, rows)
        found = FocusEstimate(tuple(self._coefficients(fit, term)), count(fit, rows), fit.candidate.formula.text)
        return replace(found, sensitivity=name, lacking=int((gaps & (met != 0)).sum()))


def _diverged(row: Coefficient, column: Floats) -> bool:
    """Whether a log ratio has run off towards infinity, as it does when one group has no events."""
    if np.isin(column, (0, 1)).all():
        return abs(row.estimate) > _DIVERGED
    return bool(abs(row.estimate) * np.ptp(column) > _DIVERGED and row.p_value > 0.9)


def _unknown(name: str) -> Coefficient:
    return Coefficient(name, nan, nan, nan, nan, nan, nan)
