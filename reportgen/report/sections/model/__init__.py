"""The reported model: its equation, its tables, its plots and what it means."""

from __future__ import annotations

from reportgen.document.blocks import Verbatim
from reportgen.report.context import Context, Item, OnRequest, Teaching
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import reading
from reportgen.report.sections.model import anova, coefficients, lessons
from reportgen.report.sections.model.equation import equation
from reportgen.report.sections.model.plots import effect_figures
from reportgen.report.sections.model.term_plots import term_figures

_SUMMARY_ROWS = 60  # past this, R's text would only repeat pages of the table
_SUMMARY_NAME = 70  # characters; past this, R prints one column at a time


def build(context: Context) -> list[Item]:
    words = Phrases(context)
    summary = Verbatim(words.model.summary, "r_summary")
    names = [row.term for row in words.model.coefficients]
    short = len(names) <= _SUMMARY_ROWS and max(map(len, names), default=0) <= _SUMMARY_NAME
    closing: list[Item] = [context.paragraph("model.r_summary"), summary, Teaching(lessons.summary(words))]
    return [
        *equation(words),
        *map(Teaching, lessons.estimation(words)),
        *coefficients.tables(words, fold=short),
        *map(Teaching, lessons.table(words)),
        *reading(words),
        *coefficients.comparisons(words),
        *effect_figures(words),
        *term_figures(words),
        *anova.tables(words),
        *(closing if short else [OnRequest(summary)]),
    ]
