"""Models that are set side by side and do not compete: `evaluation: none`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen import limits
from reportgen.analyses.kind import AnalysisKind
from reportgen.analyses.regression import kind as regression
from reportgen.analyses.regression.nesting import nested_tests
from reportgen.analyses.regression.study import study
from reportgen.candidates import predictors_of
from reportgen.data import Dataset
from reportgen.document.text import Text
from reportgen.errors import InputError
from reportgen.formula import column_or_name
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context, Item
from reportgen.report.sections import cohort, imputation, questions, side_by_side, subgroups
from reportgen.report.sections.side_by_side_finding import finding
from reportgen.results.common import most_severe_first
from reportgen.results.regression import SideBySide
from reportgen.spec.job import Job
from reportgen.spec.keys import Spec


def run(spec: Spec, dataset: Dataset) -> SideBySide:
    if len(dataset.each) > limits.SIDE_BY_SIDE:
        problem = f"sets {len(dataset.each):,} models side by side, and the limit is {limits.SIDE_BY_SIDE}."
        raise InputError(f"{problem} Use fewer, or let them compete.", ("models",))
    studies = {name: study(_spec_of(spec, dataset, own), own) for name, own in dataset.each.items()}
    each = {name: one.results() for name, one in studies.items()}
    fits = [one.selection.winner for one in studies.values()]
    named = len(each) > 1
    findings = (replace(f, model=name) if named else f for name, one in each.items() for f in one.findings)
    return SideBySide(
        data=dataset.summary,
        confidence=spec.report.confidence,
        models=tuple(one.winner for one in each.values()),
        selected=None,
        nested=nested_tests(fits),
        findings=most_severe_first(findings),
        predictions={name: one.predictions for name, one in each.items() if one.predictions is not None} or None,
        same_rows=all(np.array_equal(fit.table.rows, fits[0].table.rows) for fit in fits),
        alone=each.__getitem__,
    )


def _spec_of(spec: Spec, dataset: Dataset, own: Dataset) -> Spec:
    """A focus that only the other models have is no fault."""
    focus = spec.report.focus and column_or_name(spec.report.focus, dataset.table.columns)
    if focus in predictors_of(dataset.candidates) and focus not in predictors_of(own.candidates):
        return spec.model_copy(update={"report": spec.report.model_copy(update={"focus": None})})
    return spec


def chapter(context: Context[SideBySide]) -> Chapter:
    models = regression.model_chapters(context)
    if len(models) == 1:
        (only,) = models.values()
        return only()
    sections = {"data": cohort.build, "comparison": side_by_side.build, "model": _answers}
    main = [*cohort.main(context), ["regression_table"], ["nested_tests"], *questions.MAIN]
    main += [
        [f"{name}.{id}"] for name in _refitted(context) for id in ("unadjusted", "subgroups", "forest", "imputation")
    ]
    return Chapter(context, side_by_side.title, _finding, sections, main, models)


def _finding(context: Context[SideBySide]) -> list[Text]:
    said = [*finding(context), *questions.Answers(context, context.analysis.models).sentences()]
    for name in _refitted(context):
        alone = Context(context.analysis.alone(name), context.job)
        if own := [*subgroups.finding(alone), *imputation.finding(alone)]:
            said += [context.say("questions.of_model", name=name), *own]
    return imputation.marked(context, context.analysis.models, said)


def _refitted(context: Context[SideBySide]) -> list[str]:
    return [one.name for one in context.analysis.models if one.unadjusted or one.focus_estimates or one.imputation]


def _answers(context: Context[SideBySide]) -> list[Item]:
    return questions.Answers(context, context.analysis.models).items()


def r_code(job: Job, analysis: SideBySide, printed: bool) -> str:
    return "\n".join(regression.r_code(job, analysis.alone(model.name), printed) for model in analysis.models)


KIND = AnalysisKind(regression.needs, run, chapter, r_code)
