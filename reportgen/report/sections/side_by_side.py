"""Models that do not compete: their coefficients in one table, and the tests between nested ones."""

from __future__ import annotations

import math

from reportgen.document.blocks import Tabular
from reportgen.document.text import Text
from reportgen.report import meaning
from reportgen.report.context import Context, Item, tabular
from reportgen.report.term_names import reader_name
from reportgen.results.regression import SideBySide


def title(context: Context[SideBySide]) -> Text:
    responses = {own.analysis.data.response for own in _each(context)}
    return context.say("titles.report" if len(responses) == 1 else "titles.several")


def finding(context: Context[SideBySide]) -> list[Text]:
    """By custom the last model is the fullest."""
    last = _each(context)[-1]
    if not (said := meaning.headline(last, 2)):
        return []
    first, *rest = said
    return [(*context.say("titles.of_model", name=last.analysis.selected), " ", *first), *rest]


def build(context: Context[SideBySide]) -> list[Item]:
    return [_regression_table(context), *_nested_tests(context)]


def _each(context: Context[SideBySide]) -> list[Context]:
    return [Context(context.analysis.alone(model.name), context.job) for model in context.analysis.models]


def _regression_table(context: Context[SideBySide]) -> Tabular:
    number, models = context.numbers.number, context.analysis.models
    labels = {
        row.term: reader_name(own, row.term) for own in _each(context) for row in own.analysis.winner.coefficients
    }
    rows = []
    for term, label in labels.items():
        found = [next((row for row in model.coefficients if row.term == term), None) for model in models]
        rows.append([label, *(number(row.estimate) if row else "" for row in found)])
        rows.append(["", *(f"({number(row.std_error)})" if row else "" for row in found)])
    rows.append(["N", *(context.numbers.count(model.fit.n) for model in models)])
    if any(math.isfinite(model.fit.r_squared) for model in models):
        rows.append(["R²", *(number(model.fit.r_squared) for model in models)])
    caption = context.say("side_by_side.table")
    return tabular("regression_table", caption, ["", *(model.name for model in models)], rows)


def _nested_tests(context: Context[SideBySide]) -> list[Tabular]:
    numbers = context.numbers
    rows = [
        [
            test.smaller,
            test.larger,
            numbers.exact(test.df),
            numbers.number(test.statistic),
            numbers.p_value(test.p_value),
        ]
        for test in context.analysis.nested
    ]
    headers = ["Smaller model", "Larger model", "df", "Statistic", "p"]
    return [tabular("nested_tests", context.say("side_by_side.nested"), headers, rows, text_columns=2)] if rows else []
