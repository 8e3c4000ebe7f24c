"""Models of one response, of which one is selected, as a kind of analysis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from reportgen.analyses.kind import AnalysisKind
from reportgen.analyses.regression.study import analyse
from reportgen.data.plan import Needs, needs_of_models
from reportgen.document.blocks import Paragraph
from reportgen.document.text import Text
from reportgen.errors import Fault, InputError, collecting
from reportgen.formula import Call, deparse, parse
from reportgen.models import kind_named, kind_of
from reportgen.questions.rscript import question_lines
from reportgen.report.chapter import Chapter
from reportgen.report.context import Context, Item, sentences
from reportgen.report.rscript import r_script, script
from reportgen.report.sections import (
    cohort,
    comparison,
    data,
    diagnostics,
    imputation,
    method,
    model,
    model_details,
    monitoring,
    performance,
    predictions,
    questions,
    regression_table,
    subgroups,
    summary,
    unadjusted,
)
from reportgen.report.sections.model.hypotheses import factorial
from reportgen.report.sections.performance import validation
from reportgen.results.regression import Models, Regression
from reportgen.spec.job import Job
from reportgen.spec.keys import Spec

SECTIONS: dict[str, Callable[[Context], list[Item]]] = {
    "summary": summary.build,
    "data": data.build,
    "method": method.build,
    "comparison": comparison.build,
    "model": model.build,
    "performance": performance.build,
    "diagnostics": diagnostics.build,
    "predictions": predictions.build,
}


def needs(spec: Spec, columns: Sequence[str], index: Sequence[str]) -> Needs:
    if spec.monitor and spec.evaluation.side_by_side:
        raise InputError('follows the selected model, and "evaluation: none" selects none. Remove one.', ("monitor",))
    found = needs_of_models(spec, columns, index)
    faults: list[Fault] = []
    for candidate in found.candidates:
        with collecting(faults):
            kind_of(candidate).refuse_unsupported(candidate)
    if faults:
        raise InputError(dict.fromkeys(faults))
    return found


def chapter(context: Context) -> Chapter:
    analysis, reported = context.analysis, context.analysis.reported
    kind = kind_named(reported.kind)
    scores = analysis.winner.metrics.sets if analysis.winner.metrics else {}
    names: dict[str, Any] = {"model": reported, "coef": reported.coefficients, "fit": reported.fit}
    sections = SECTIONS | dict(kind.sections)
    sections["summary"] = partial(monitoring.leading, partial(_with_imputation, sections["summary"]))
    sections["model"] = partial(_with_answers, sections["model"])
    sections["data"] = partial(_with_flow, sections["data"])
    table = "regression_table" if context.job.spec.regression_table.model_fields_set else "coefficients"
    studied = ("score_intervals", "optimism", "performance_plots", "decision_curve")
    validated = [[name] for name in (studied if context.job.spec.report.preset == "prediction" else ["optimism"])]
    return Chapter(
        context,
        title,
        finding,
        sections,
        main=[
            ["monitor"],
            ["worst_rows"],
            *cohort.main(context),
            ["model_scores"],
            ["rates"] if reported.unadjusted else [],
            ["unadjusted", table],
            kind.main_tables,
            kind.main_figures,
            *questions.MAIN,
            ["subgroups"],
            ["forest"],
            ["imputation"],
            ["imputed_scores"],
            *validated,
            [] if analysis.monitor else ["new_predictions"],
        ],
        further=(factorial, subgroups.finding, imputation.with_method, validation.finding),
        models=model_chapters(context),
        selected=analysis.selected,
        names=names | dict.fromkeys(("train", "validation", "cv", "test")) | {str(k): v for k, v in scores.items()},
    )


def finding(context: Context) -> list[Text]:
    newest, context = monitoring.finding(context), monitoring.of_the_fit(context)
    said = [
        *newest,
        *questions.Answers(context, [context.analysis.reported]).sentences(),
        *kind_named(context.analysis.reported.kind).finding(context),
    ]
    return imputation.marked(context, [context.analysis.reported], said)


def _with_answers(section: Callable[[Context], list[Item]], context: Context) -> list[Item]:
    answers = questions.Answers(context, [context.analysis.reported]).items()
    own = [
        *unadjusted.with_unadjusted(context, section(context)),
        *subgroups.build(context),
        *imputation.build(context),
    ]
    return [*own, *answers, *regression_table.build(context), *model_details.build(context)]


def _with_imputation(section: Callable[[Context], list[Item]], context: Context) -> list[Item]:
    """After the answer and the size of its sample."""
    items, said = section(context), imputation.finding(context)
    if not said:
        return items
    place = max(number for number, item in enumerate(items, 1) if isinstance(item, Paragraph))
    return [*items[:place], sentences([context.say("imputation.complete"), *said]), *items[place:]]


def _with_flow(section: Callable[[Context], list[Item]], context: Context) -> list[Item]:
    opening, *rest = section(context)
    return [opening, *cohort.build(context), *rest]


def model_chapters(context: Context[Models]) -> dict[str, Callable[[], Chapter]]:
    def chapter_of(name: str) -> Chapter:
        return chapter(Context(context.analysis.alone(name), context.job))

    return {model.name: partial(chapter_of, model.name) for model in context.analysis.models}


def title(context: Context[Models]) -> Text:
    """A response that is made of several columns is named whole."""
    if not isinstance(analysis := context.analysis, Regression):
        return context.say("titles.report")
    name = analysis.exploration.shown.response
    match parse(analysis.interpretation.outcome):
        case Call("cbind", (Call() as events, _)):
            name = deparse(events)
    return context.say("titles.report", response=context.variable(name))


def r_code(job: Job, analysis: Regression, printed: bool) -> str:
    main = r_script(job, analysis, printed=printed)
    lines = question_lines(analysis.reported, job.spec)
    if analysis.performance.scores.intervals or analysis.new_performance:
        main += "# The intervals of the scores are not repeated here.\n"
    if analysis.monitor:
        main += "# The checks on the newest days, such as for drift, are not repeated here.\n"
    if analysis.optimism:
        main += "# The bootstrap's correction for optimism is not repeated here.\n"
    if analysis.reported.unadjusted or analysis.reported.focus_estimates:
        main += "# The unadjusted estimates, subgroups and sensitivity analyses are not repeated here.\n"
    if analysis.reported.kind == "cox":
        main += "# The Kaplan-Meier estimates and the rates are not repeated here.\n"
    if analysis.reported.imputation:
        main += "# The multiple imputation is not repeated here. The mice package gives results close to it.\n"
    return f"{main}\n{script(lines)}" if lines else main


KIND = AnalysisKind(needs, analyse, chapter, r_code)
