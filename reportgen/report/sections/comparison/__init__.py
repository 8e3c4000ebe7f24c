"""The candidates side by side, and why the winner won."""

from __future__ import annotations

from dataclasses import replace

from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching
from reportgen.report.sections.comparison import plots, tables
from reportgen.report.sections.comparison.nested import nested_tests
from reportgen.report.sections.comparison.verdict import headline, verdict
from reportgen.report.sections.regression_table import regression_table

__all__ = ["build", "headline"]


def build(context: Context) -> list[Item]:
    comparison = context.analysis.comparison
    if comparison is None:
        return []
    return [
        verdict(context, comparison),
        *tables.standings(context, comparison),
        plots.error_curve(context, comparison),
        *plots.candidate_curves(context, comparison),
        *tables.fold_scores(context, comparison),
        *nested_tests(context, comparison),
        *_coefficients(context, comparison.shortlist),
    ]


def _coefficients(context: Context, names: tuple[str, ...]) -> list[Item]:
    models = scores.models_named(context, names)
    table = replace(regression_table(context, models, ()), id="model_coefficients")
    # The members of a sweep mostly repeat one another, and options for the regression table show that one instead.
    if all(model.sweep for model in models) or context.job.spec.regression_table.model_fields_set:
        return [OnRequest(table)]
    return [Teaching(context.paragraph("comparison.coefficients")), Teaching(table)]
