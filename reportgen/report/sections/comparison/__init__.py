"""The candidates side by side, and why the winner won."""

from __future__ import annotations

from reportgen.report.context import Context, Item
from reportgen.report.sections.comparison import coefficients, plots, tables
from reportgen.report.sections.comparison.nested import nested_tests
from reportgen.report.sections.comparison.verdict import headline, verdict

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
        *coefficients.side_by_side(context, comparison),
    ]
