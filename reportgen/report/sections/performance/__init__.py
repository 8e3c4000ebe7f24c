"""How well the selected model predicts."""

from __future__ import annotations

from reportgen.report import scores
from reportgen.report.context import Context, Item, Teaching
from reportgen.report.sections.performance import plots, tables
from reportgen.report.sections.performance.verdict import explanations, headline, key_figures, verdict

__all__ = ["build", "headline", "key_figures"]


def build(context: Context) -> list[Item]:
    held_out = context.analysis.performance.basis != "train"
    table = tables.scores_by_set(context)
    unseen = context.analysis.finding("unseen_levels")
    codes = ["no_better_than_mean", "overfitting", *(["unseen_levels"] if unseen and unseen.facts["held_out"] else [])]
    return [
        *verdict(context),
        *scores.warnings(context, codes),
        *map(Teaching, explanations(context)),
        table if held_out else Teaching(table),
        *plots.figures(context),
        *tables.confusion(context),
        *tables.folds(context),
    ]
