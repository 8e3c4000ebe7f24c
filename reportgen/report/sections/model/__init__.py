"""The reported model: its equation, its tables, its plots and what it means."""

from __future__ import annotations

from math import isfinite

from reportgen.document.blocks import Paragraph, Verbatim
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.reading import reading
from reportgen.report.sections.model import anova, coefficients, group_means, hypotheses
from reportgen.report.sections.model.equation import equation
from reportgen.report.sections.model.plots import effect_figures
from reportgen.report.sections.model.term_plots import term_figures

_SUMMARY_ROWS = 60  # past this, R's text would only repeat pages of the table
_SUMMARY_NAME = 70  # characters; past this, R prints one column at a time


def build(context: Context) -> list[Item]:
    items = [*equation(Phrases(context)), *estimates(context)]
    # Page one may have said all that there is to say of the terms.
    worded = any(isinstance(item, Paragraph) for item in items) or context.job.spec.report.preset == "coursework"
    return items if worded else [*_overall(context), *items]


def _overall(context: Context) -> list[Item]:
    model = context.analysis.reported.quoted
    if len({layout.term for layout in context.analysis.interpretation.layout if layout.factors}) == 1:
        return []  # the test of its one term has been given
    if isfinite(model.fit.f_p_value + model.fit.adj_r_squared) and not context.analysis.finding("perfect_fit"):
        return [context.paragraph("model.overall", fit=model.fit, df=model.df_test, kind=Phrases(context).test_kind)]
    return []


def estimates(context: Context) -> list[Item]:
    """All but the equation, for a kind of model that has another."""
    words = Phrases(context)
    return [
        *coefficients.tables(words),
        *reading(words),
        *group_means.table(words),
        *coefficients.comparisons(words),
        *effect_figures(words),
        *([sentences(said)] if (said := hypotheses.factorial(context)) else []),
        *anova.tables(words),
        *map(Teaching, hypotheses.tests(words)),
        *term_figures(words),
        *_listing(words),
    ]


def _listing(words: Phrases) -> list[Item]:
    summary = Verbatim(words.model.summary, "r_summary")
    names = [row.term for row in words.model.coefficients]
    if len(names) > _SUMMARY_ROWS or any(len(name) > _SUMMARY_NAME for name in names):
        return [OnRequest(summary)]
    return [Teaching(words.context.paragraph("model.r_summary")), Teaching(summary)]
