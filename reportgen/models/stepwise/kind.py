"""A stepwise GLM as a kind. Every fold repeats the search, so the shortcuts of least squares do not apply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import Formula, Term, deparse, quote, quote_name
from reportgen.models import glm
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.kind import KIND as GLM
from reportgen.models.glm.problem import Problem
from reportgen.models.kind import ModelKind
from reportgen.models.stepwise import sections
from reportgen.models.stepwise.results import Step, StepwiseResult
from reportgen.models.stepwise.search import search
from reportgen.report.rscript.code import call
from reportgen.resampling.partition import inner_folds
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import RCall
from reportgen.spec.keys import Spec
from reportgen.table import Table

_MOST_TERMS, _MOST_FOLDS = 200, 20


@dataclass(frozen=True, eq=False, kw_only=True)
class StepwiseFit(glm.Fit):
    """Its candidate has only the terms that were kept."""

    scope: Candidate
    terms: tuple[Term, ...]
    steps: tuple[Step, ...]


def _written_out(formula: Formula, terms: Sequence[Term]) -> Formula:
    """Read afresh, since R names an interaction's parts in the order in which they first appear."""
    return Formula.parse(formula.with_terms(terms).node, formula.columns)


class Stepwise(ModelKind[StepwiseFit]):
    noun = "a stepwise model"
    options = frozenset({"stepwise", "weights", "family", "link", "std_errors", "smearing"})
    sections = sections.SECTIONS
    families = ("gaussian", "binomial", "poisson", "gamma", "negative_binomial")

    target = staticmethod(GLM.target)
    augment = staticmethod(GLM.augment)
    term_tests = staticmethod(glm.anova)
    refuse_bad_responses = staticmethod(glm.check_responses)

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        formula, place = candidate.formula, (*candidate.key, "stepwise")
        if not formula.intercept or len(formula.terms) > _MOST_TERMS:
            raise InputError(f'needs an intercept, and at most {_MOST_TERMS} terms. Try "penalty: lasso".', place)

    def fit(self, candidate: Candidate, rows: Table, whole: StepwiseFit | None = None) -> StepwiseFit:
        problem = Problem.pose(whole.scope, rows, whole.problem.left_side) if whole else Problem.pose(candidate, rows)
        scope = problem.candidate
        terms, steps = search(problem, str(scope.options.stepwise))
        final = Problem.pose(replace(scope, formula=_written_out(scope.formula, terms)), rows, problem.left_side)
        return StepwiseFit(final, estimate(final), scope=scope, terms=terms, steps=steps)

    def summarize(self, fit: StepwiseFit, spec: Spec, *, reported: bool) -> StepwiseResult:
        wanted, found = spec.evaluation.cross_validation, []
        with suppress(InputError):  # a fold may be too small to search
            count = min(wanted.folds, _MOST_FOLDS) if wanted and isinstance(wanted.folds, int) else 10
            folds = inner_folds(spec.evaluation, fit.table, count) if reported else None
            found = [self._fit_fold(fit, folds, fold).terms for fold in folds.predicted] if folds else []
        counts = Counter(term for terms in found for term in terms)
        plain = replace(GLM.summarize(fit, spec, reported=reported), kind="stepwise", method="stepwise")
        return StepwiseResult(
            **vars(replace(plain, r_call=_r_call(fit))),
            steps=fit.steps,
            kept=tuple(term.label for term in fit.terms),
            folds=len(found),
            kept_in={term.label: counts[term] for term in fit.scope.formula.terms},
        )

    def check(self, fit: StepwiseFit, dataset: Dataset, spec: Spec) -> tuple[Diagnostics, Sequence[Finding]]:
        diagnostics, findings = GLM.check(fit, dataset, spec)
        facts = {"kept": len(fit.terms), "offered": len(fit.scope.formula.terms)}
        return diagnostics, [Finding("stepwise_selection", "warning", facts), *findings]


def _r_call(fit: StepwiseFit) -> RCall:
    options, link = fit.scope.options, quote(fit.family.link_name)
    given = {"data": "rows", "weights": fit.scope.weights and quote_name(fit.scope.weights)}
    start = call("lm", "formula", **given)
    if options.family == "negative_binomial":
        start = call("MASS::glm.nb", "formula", **given, link=link)
    elif not fit.least_squares:
        start = call("glm", "formula", family=call(fit.family.r_name, link=link), **given)
    if options.stepwise == "forward":
        none = " + ".join(["1", *map(deparse, fit.scope.formula.offsets)])
        start = f"{start.replace('formula', f'update(formula, . ~ {none})', 1)}, scope = formula"
    lines = (
        "formula <- formula(terms(formula, data = rows))",
        f'step({start}, direction = "{options.stepwise}", trace = 0)',
    )
    predict = 'predict(fit, rows, type = "response")'
    return RCall("stats", "step", lines=lines, predict=predict, shown=("fit$anova", "summary(fit)"))


KIND = Stepwise()
