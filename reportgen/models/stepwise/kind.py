"""A stepwise GLM as a kind. Every fold repeats the search, so the shortcuts of least squares do not apply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from reportgen.candidates import Candidate
from reportgen.data import Dataset
from reportgen.errors import InputError
from reportgen.formula import Call, Formula, Term, deparse, parse, quote, quote_name
from reportgen.models import glm
from reportgen.models.glm.estimate import estimate
from reportgen.models.glm.kind import KIND as GLM
from reportgen.models.glm.problem import Problem
from reportgen.models.kind import ModelKind
from reportgen.models.stepwise.search import Step, search
from reportgen.report.context import Context, Item, tabular
from reportgen.report.rscript.code import call
from reportgen.report.sections import model
from reportgen.report.term_names import reader_name
from reportgen.resampling.partition import inner_folds
from reportgen.results.common import Finding
from reportgen.results.diagnostics import Diagnostics
from reportgen.results.model import ModelResult, RCall
from reportgen.spec.keys import Spec
from reportgen.table import Table

_MOST_TERMS, _MOST_FOLDS, _LISTED = 200, 20, 20


@dataclass(frozen=True, kw_only=True)
class StepwiseResult(ModelResult):
    steps: tuple[Step, ...]
    kept: tuple[str, ...]  # as the whole formula labels them
    folds: int
    kept_in: Mapping[str, int]  # for each term of the whole formula, the folds whose own search kept it


@dataclass(frozen=True, eq=False, kw_only=True)
class StepwiseFit(glm.Fit):
    """Its candidate has only the terms that were kept."""

    scope: Candidate
    terms: tuple[Term, ...]
    steps: tuple[Step, ...]


def _written_out(formula: Formula, terms: Sequence[Term]) -> Formula:
    """Read afresh, since R names an interaction's parts in the order in which they first appear."""
    return Formula.parse(formula.with_terms(terms).node, formula.columns)


def _name(context: Context, term: str, first: bool = True) -> str:
    """A dropped interaction is in no fitted model, so it is named by its parts."""
    node = parse(term)
    if isinstance(node, Call) and node.function == ":" and reader_name(context, term) == term:
        return " × ".join(_name(context, deparse(part), first and not place) for place, part in enumerate(node.args))
    return reader_name(context, term, first)


def _search_section(context: Context) -> list[Item]:
    found, numbers = context.analysis.reported, context.numbers
    assert isinstance(found, StepwiseResult)
    changes = [f"{'Add' if s.added else 'Drop'} {_name(context, s.term, False)}" for s in found.steps if s.term]
    steps = [
        (change, numbers.count(step.rank), deviance, numbers.fixed(step.aic, 2))
        for change, step, deviance in zip(
            ["Start", *changes], found.steps, numbers.column(s.deviance for s in found.steps), strict=True
        )
    ]
    ranked = sorted(found.kept_in, key=lambda term: (term not in found.kept, -found.kept_in[term]))
    shown = [t for t in ranked if len(ranked) <= _LISTED or found.kept_in[t] != found.folds * (t in found.kept)]
    counts = [(_name(context, t), "Yes" if t in found.kept else "No", str(found.kept_in[t])) for t in shown]
    unsure = [reader_name(context, term, False) for term in found.kept if found.kept_in[term] < 0.8 * found.folds]
    say, misfit = context.say, "RSS" if found.least_squares else "Deviance"
    items: list[Item] = [
        context.paragraph("models/stepwise.search", unsure=unsure, refitted=context.analysis.plan.folds),
        tabular("steps", say("models/stepwise.steps"), ("Step", "Coefficients", misfit, "AIC"), steps),
    ]
    if found.folds and counts:
        headers = ("Term", "In the model", "Folds")
        note = say("models/stepwise.others", more=len(ranked) - len(shown))
        items.append(
            tabular("term_survival", say("models/stepwise.survival"), headers, counts, text_columns=2, note=note)
        )
    return [*items, *model.build(context)]


class Stepwise(ModelKind[StepwiseFit]):
    noun = "a stepwise model"
    options = frozenset({"stepwise", "weights", "family", "link", "std_errors", "smearing"})
    sections = {"model": _search_section}  # noqa: RUF012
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
