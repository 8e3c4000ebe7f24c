"""Models that do not compete: their table, the tests between nested ones, and the checks that they fail."""

from __future__ import annotations

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text, capitalized
from reportgen.report import findings
from reportgen.report.context import Context, Item, tabular
from reportgen.report.names import finding_names
from reportgen.report.sections.regression_table import regression_table
from reportgen.report.sections.table_terms import column_names
from reportgen.results.common import Finding
from reportgen.results.regression import SideBySide

_TESTS = {"F": "F", "likelihood_ratio": "likelihood-ratio", "wald": "Wald"}


def title(context: Context[SideBySide]) -> Text:
    responses = {context.analysis.alone(model.name).data.response for model in context.analysis.models}
    return context.say("titles.report" if len(responses) == 1 else "titles.several")


def build(context: Context[SideBySide]) -> list[Item]:
    analysis = context.analysis
    return [regression_table(context, analysis.models, analysis.nested), *_nested_tests(context)]


def _nested_tests(context: Context[SideBySide]) -> list[Tabular]:
    analysis, numbers = context.analysis, context.numbers
    if not analysis.nested:
        return []
    models, names = {model.name: model for model in analysis.models}, column_names(analysis.models)
    squares = all(models[test.larger].least_squares for test in analysis.nested)
    letters = dict.fromkeys(test.letter for test in analysis.nested)
    rows = []
    for test in analysis.nested:
        fit = models[test.larger].fit
        row = {"Smaller model": names[test.smaller], "Larger model": names[test.larger]}
        if context.job.spec.report.preset == "coursework":
            row["Residual df"] = f"{numbers.df(models[test.smaller].fit.df_residual)} to {numbers.df(fit.df_residual)}"
            ends = (numbers.number(one) for one in (models[test.smaller].fit.deviance, fit.deviance))
            row["RSS" if squares else "Deviance"] = " to ".join(ends)
            row["Sum of squares" if squares else "Fall"] = numbers.number(test.sum_sq)
        row["df"] = numbers.df(test.df, test.df_residual)
        row[" or ".join(letters)] = numbers.number(test.statistic)
        rows.append(row | {"p": numbers.p_value(test.p_value)})
    tests = list(dict.fromkeys(_TESTS.get(test.test, test.test) for test in analysis.nested))
    caption = context.say("side_by_side.nested", tests=[capitalized(tests[0]), *tests[1:]])
    return [tabular("nested_tests", caption, list(rows[0]), (list(row.values()) for row in rows), text_columns=2)]


def failed_checks(context: Context[SideBySide]) -> list[Text]:
    """One line for each check, however many models fail it. The details are the last model's."""
    analysis, names = context.analysis, column_names(context.analysis.models)
    by_code: dict[str, dict[str, Finding]] = {}
    for found in analysis.findings:
        if found.severity != "note" and found.model:
            by_code.setdefault(found.code, {})[found.model] = found
    lines = []
    for code, own in by_code.items():
        failed = [name for name in names if name in own]
        details = [findings.summary(Context(analysis.alone(name), context.job), own[name]) for name in failed]
        lead = context.say(
            "side_by_side.failed" if len(set(details)) == 1 else "side_by_side.failed_variously",
            check=capitalized(finding_names(context.prose, [code])[0]),
            names=[names[name] for name in failed],
            every=len(failed) == len(names),
            total=len(names),
        )
        lines.append((*lead, " ", *details[-1]))
    return lines
