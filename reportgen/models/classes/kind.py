"""What the ordinal and the multinomial kinds share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from math import log
from typing import ClassVar

import numpy as np

from reportgen.candidates import Candidate
from reportgen.formula import as_factor, evaluate
from reportgen.metrics.classes import Classes
from reportgen.metrics.targets import Target
from reportgen.models.classes import sections
from reportgen.models.classes.checks import diagnose
from reportgen.models.classes.fit import ClassFit, compare_nested, fit_classes, term_tests
from reportgen.models.classes.likelihood import ClassLikelihood
from reportgen.models.classes.results import ClassResult, ClassStatistics
from reportgen.models.glm.printout.numbers import number
from reportgen.models.glm.printout.tables import call_heading
from reportgen.models.kind import ModelKind, described
from reportgen.results.model import Coefficient, RCall
from reportgen.spec.keys import Spec
from reportgen.table import Table

_TABLED_LEVELS = 8


class ClassKind(ModelKind[ClassFit]):
    form: ClassVar[type[ClassLikelihood]]
    options = frozenset({"family", "link", "weights"})
    sections = sections.SECTIONS
    refused_functions: ClassVar[Sequence[str]] = ("s", "Pair", "cbind")
    questions = ("hypotheses",)

    check = staticmethod(diagnose)
    term_tests = staticmethod(term_tests)
    nested_test = staticmethod(compare_nested)

    @abstractmethod
    def classes(self, candidate: Candidate, rows: Table) -> Classes: ...

    @abstractmethod
    def tidy(self, fit: ClassFit, confidence: float) -> tuple[tuple[Coefficient, ...], tuple[Coefficient, ...]]:
        """The coefficients, and any thresholds."""

    @abstractmethod
    def r_call(self, fit: ClassFit) -> RCall: ...

    @abstractmethod
    def r_tables(self, coefficients: Sequence[Coefficient], thresholds: Sequence[Coefficient]) -> list[str]: ...

    def fit(self, candidate: Candidate, rows: Table, whole: ClassFit | None = None) -> ClassFit:
        classes = whole.classes if whole else self.classes(candidate, rows)
        return fit_classes(self.form, candidate, rows, classes, fold=whole is not None)

    def target(self, fit: ClassFit, rows: Table, threshold: float) -> Target:
        return fit.classes.target(rows)

    def summarize(self, fit: ClassFit, spec: Spec, *, reported: bool) -> ClassResult:
        candidate, call, statistics = fit.candidate, self.r_call(fit), _statistics(fit)
        coefficients, thresholds = self.tidy(fit, spec.report.confidence)
        lines = call_heading(call.function, candidate.formula.text, weights=candidate.weights)
        lines += self.r_tables(coefficients, thresholds)
        lines += ["", f"Residual Deviance: {number(statistics.deviance)}", f"AIC: {number(statistics.aic)}"]
        return ClassResult(
            **described(candidate, event=next(iter(fit.by_outcome))),
            kind=str(candidate.options.family),
            link="logit",
            std_errors="classical",
            summary="\n".join(lines),
            coefficients=coefficients,
            fit=statistics,
            r_call=call,
            classes=tuple(fit.levels),
            thresholds=thresholds,
            observed=_observed(fit) if reported else {},
        )


def _observed(fit: ClassFit) -> dict[str, dict[str, tuple[float, ...]]]:
    known = fit.classes.codes(fit.table) >= 0
    table = fit.table.take(np.flatnonzero(known if fit.weights is None else known & (fit.weights > 0)))
    observed: dict[str, dict[str, tuple[float, ...]]] = {}
    width = len(fit.levels)
    for term in fit.design.formula.terms:
        if len(term.columns) == 1 and 0 < len(fit.design.levels.get(term.label, ())) <= _TABLED_LEVELS:
            factor = as_factor(evaluate(term.variables[0], table))
            cells = factor.values * width + fit.likelihood.y
            counts = np.bincount(cells, fit.likelihood.weights, len(factor.levels) * width).reshape(-1, width)
            rows = zip(factor.levels, map(tuple, counts.tolist()), strict=True)
            observed[term.columns[0]] = {level: row for level, row in rows if any(row)}
    return observed


def _statistics(fit: ClassFit) -> ClassStatistics:
    """As in R, the BIC and the degrees of freedom count cases, not rows."""
    cases, deviance = float(fit.likelihood.weights.sum()), -2 * fit.best.value
    null = fit.with_columns(fit.design.assign[fit.kept] == 0)
    return ClassStatistics(
        n=len(fit.likelihood.y),
        cases=cases,
        rank=fit.df_model,
        df_residual=cases - fit.df_model,
        df_null=cases - null.root.shape[-1],
        aic=deviance + 2 * fit.df_model,
        bic=deviance + log(cases) * fit.df_model,
        deviance=deviance,
        null_deviance=-2 * null.value,
        dispersion=1.0,
        log_likelihood=fit.best.value,
    )
