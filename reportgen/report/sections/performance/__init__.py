"""How well the selected model predicts. Where no rows are held out, that was not the question."""

from __future__ import annotations

from reportgen.document.blocks import Equation
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences
from reportgen.report.exhibits import block_of
from reportgen.report.sections.performance import new_rows, plots, tables, validation
from reportgen.report.sections.performance.headline import headline, key_figures
from reportgen.report.sections.performance.verdict import verdict

__all__ = ["build", "headline", "key_figures"]


def build(context: Context) -> list[Item]:
    words, table = verdict(context, headline(context) if context.summarised else ()), tables.scores_by_set(context)
    exhibits = [*plots.figures(context), *tables.confusion(context), *tables.folds(context)]
    if context.analysis.plan.target == "number":
        exhibits.append(OnRequest(Equation((scores.FORMULAS["r_squared"],), "r_squared_formula")))
    exhibits += validation.decision_curve(context)
    intervals, optimism = validation.score_intervals(context), validation.optimism(context)
    new = new_rows.build(context)
    corrected = [sentences([validation.corrected_score(context)]), *optimism] if optimism else []
    if context.analysis.performance.basis != "train" or _asked_for(context):
        return [words, *validation.calibration(context), table, *intervals, *exhibits, *corrected, *new]
    unasked = [OnRequest(block_of(item)) for item in exhibits]
    if new:
        return [Teaching(words), *corrected, new[0], table, *intervals, *new[1:], *unasked]
    return [Teaching(words), Teaching(table), *intervals, *optimism, *unasked]


def _asked_for(context: Context) -> bool:
    spec = context.job.spec
    if spec.report.preset == "prediction" and not context.analysis.new_performance:
        return True
    return "performance" in [*(spec.show or ()), *(section.use for section in spec.report.sections or ())]
