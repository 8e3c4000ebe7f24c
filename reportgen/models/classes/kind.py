"""What the ordinal and the multinomial kinds share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from math import log
from typing import ClassVar

from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import Call
from reportgen.metrics.classes import Classes
from reportgen.metrics.targets import Target
from reportgen.models.classes import sections
from reportgen.models.classes.checks import diagnose
from reportgen.models.classes.fit import ClassFit, compare_nested, fit_classes, term_tests
from reportgen.models.classes.likelihood import Likelihood
from reportgen.models.classes.results import ClassResult, ClassStatistics
from reportgen.models.glm.printout.numbers import number
from reportgen.models.glm.printout.tables import call_lines
from reportgen.models.kind import ModelKind
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import Anova, Coefficient, NestedTest, RCall
from reportgen.spec.keys import Spec
from reportgen.table import Table


class ClassKind(ModelKind[ClassFit]):
    family: ClassVar[str]
    form: ClassVar[type[Likelihood]]
    options = frozenset({"family", "link", "weights"})
    sections = sections.SECTIONS

    @abstractmethod
    def classes(self, candidate: Candidate, rows: Table) -> Classes: ...

    @abstractmethod
    def tidy(self, fit: ClassFit, confidence: float) -> tuple[tuple[Coefficient, ...], tuple[Coefficient, ...]]:
        """The coefficients, and any thresholds."""

    @abstractmethod
    def r_call(self, fit: ClassFit) -> RCall: ...

    @abstractmethod
    def r_tables(self, coefficients: Sequence[Coefficient], thresholds: Sequence[Coefficient]) -> list[str]: ...

    def claims(self, candidate: Candidate) -> bool:
        return candidate.options.family == self.family

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        for key in ("means", "marginal_effects"):
            if getattr(candidate.options, key):
                raise InputError(f"does not apply to {self.noun}. Remove it.", (*candidate.key, key))
        if any(isinstance(node, Call) and node.function == "s" for node in candidate.formula.variables):
            raise InputError(f"has s(), which {self.noun} cannot take. Use a spline such as ns(x, 3).", candidate.key)
        if isinstance(left := candidate.formula.response, Call) and left.function == "cbind":
            problem = f"has cbind(), which {self.noun} cannot take."
            raise InputError(f"{problem} Give each class its own rows, with the counts as `weights`.", candidate.key)

    def fit(self, candidate: Candidate, rows: Table) -> ClassFit:
        return fit_classes(self.form, candidate, rows, self.classes(candidate, rows), fold=False)

    def refit(self, whole: ClassFit, rows: Table) -> ClassFit:
        return fit_classes(self.form, whole.candidate, rows, whole.classes, fold=True)

    def target(self, fit: ClassFit, rows: Table, threshold: float) -> Target:
        return fit.classes.target(rows)

    def summarize(self, fit: ClassFit, spec: Spec, *, reported: bool) -> ClassResult:
        candidate, call, statistics = fit.candidate, self.r_call(fit), _statistics(fit)
        coefficients, thresholds = self.tidy(fit, spec.report.confidence)
        weights = f", weights = {candidate.weights}" if candidate.weights else ""
        lines = ["Call:", *call_lines(f"{call.function}(formula = {candidate.formula.text}, data = data{weights})"), ""]
        lines += self.r_tables(coefficients, thresholds)
        lines += ["", f"Residual Deviance: {number(statistics.deviance)}", f"AIC: {number(statistics.aic)}"]
        return ClassResult(
            name=candidate.name,
            formula=candidate.formula.text,
            kind=self.family,
            family=self.family,
            link="logit",
            response_transform=None,
            weights=candidate.weights,
            std_errors="classical",
            summary="\n".join(lines),
            coefficients=coefficients,
            fit=statistics,
            event=next(iter(fit.by_outcome)),
            sweep=dict(candidate.sweep),
            r_call=call,
            classes=tuple(fit.levels),
            thresholds=thresholds,
        )

    def check(self, fit: ClassFit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        return diagnose(fit, dataset)

    def term_tests(self, fit: ClassFit) -> Anova:
        return term_tests(fit)

    def nested_test(self, smaller: ClassFit, larger: ClassFit) -> NestedTest | None:
        return compare_nested(smaller, larger)


def _statistics(fit: ClassFit) -> ClassStatistics:
    """As in R, the BIC and the degrees of freedom count cases, not rows."""
    cases, deviance, null = float(fit.likelihood.weights.sum()), -2 * fit.best.value, fit.with_terms(frozenset())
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
