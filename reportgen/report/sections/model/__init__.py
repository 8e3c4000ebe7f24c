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


def build(context: Context) -> list[Item]:
    words = Phrases(context)
    summary = Verbatim(words.model.summary, "r_summary")
    short = len(words.model.coefficients) <= _SUMMARY_ROWS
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
