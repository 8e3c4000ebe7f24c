"""How good the model is, in sentences and in the key figures of page one."""

from __future__ import annotations

from math import isfinite
from typing import Any

from reportgen.document.blocks import Block, Equation, Paragraph
from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context, sentences

_LONGEST_SYMBOL = 8
_CONCENTRATED = 1 / 3  # of the total, in the largest fifth of the outcomes


def headline(context: Context) -> Text:
    kind = "binary" if context.analysis.plan.binary else "numeric"
    return context.say(f"performance.headline_{kind}", **passage_facts(context))


def key_figures(context: Context) -> list[tuple[str, str]]:
    analysis, performance = context.analysis, context.analysis.performance
    rows = None if performance.basis == "train" else performance.basis
    metrics = ["log_loss", "auc", "accuracy"] if analysis.plan.binary else ["rmse", "sd", "r_squared"]
    figures = [("Rows used", context.numbers.count(analysis.data.rows_used))]
    if analysis.comparison:
        figures.append(("Selected model", analysis.selected))
    for metric in dict.fromkeys([*metrics, analysis.plan.metric]):
        if isfinite(value := performance.scores.of(metric)):
            name = scores.heading(metric, rows)
            if metric == "sd" and rows in (None, "cv"):
                name = "SD of response"
            elif metric == "r_squared" and rows is None and performance.back_transformed:
                name = "R², original scale"
            figures.append((name, scores.amount(context, metric, value, unit=_is_symbol(context))))
    return figures


def verdict(context: Context) -> list[Paragraph]:
    analysis, performance, facts = context.analysis, context.analysis.performance, passage_facts(context)
    transformed, binary = performance.back_transformed, analysis.plan.binary
    wanted = {
        "numeric": not binary,
        "explained": not binary and isfinite(performance.scores.r_squared),
        "binary": binary,
        "ranking": binary and isfinite(performance.scores.auc),
        "threshold": performance.classification,
        "medians": transformed == "median",
        "smeared": transformed == "mean",
        "relative": (transformed or analysis.plan.metric in ("rmse_relative", "rmse_log"))
        and isfinite(performance.scores.rmse_relative),
        "gain": gain_matters(context),
        "not_held_out": performance.basis == "train",
        "chosen_here": analysis.comparison
        and analysis.plan.rule != "named"
        and performance.basis == analysis.plan.basis,
        "few_rows": performance.basis in ("test", "validation") and performance.scores.n < 20,
        "before_refit": analysis.refit,
    }
    return [sentences(context.say(f"performance.{name}", **facts) for name, applies in wanted.items() if applies)]


def explanations(context: Context) -> list[Block]:
    analysis, facts = context.analysis, passage_facts(context)
    blocks: list[Block] = [context.paragraph(f"performance.why_{'binary' if analysis.plan.binary else 'numeric'}")]
    if not analysis.plan.binary:
        blocks.append(Equation((scores.FORMULAS["r_squared"],), "r_squared_formula"))
    if analysis.performance.back_transformed == "median":
        blocks.append(context.paragraph("performance.why_medians", **facts))
    if analysis.performance.gain and analysis.performance.basis != "train":
        quoted = () if gain_matters(context) else context.say("performance.gain", **facts)
        blocks.append(sentences([context.say("performance.why_gain"), quoted]))
    return blocks


def gain_matters(context: Context) -> bool:
    """Whether a reader would ask where the total lies: for events, counts and skewed amounts, on held-out rows."""
    performance = context.analysis.performance
    gain = performance.gain
    if gain is None or gain.floor or performance.basis == "train":
        return False
    return context.analysis.winner.family != "gaussian" or gain.ideal_top_share >= _CONCENTRATED


def _is_symbol(context: Context) -> bool:
    """Whether the unit is short enough to stand among the key figures."""
    return len(scores.unit_of(context, "rmse") or "") <= _LONGEST_SYMBOL


def passage_facts(context: Context) -> dict[str, Any]:
    analysis, performance = context.analysis, context.analysis.performance
    return scores.facts(context) | {
        "performance": performance,
        "scores": performance.scores,
        "baseline": performance.baseline,
        "rows": context.prose.markup("performance.rows", performance=performance, plan=analysis.plan),
        "transform": performance.back_transformed and analysis.winner.response_transform,
        "known": isfinite,
        "unit": scores.unit_of(context, "rmse"),
        "near_one": lambda value: scores.near_one(context, value),
        "amount": lambda value: scores.amount(context, "rmse", value),
        "cell": lambda metric, value: scores.cell(context, metric, value),
    }
