"""How well the model predicts, in the sentences of its section."""

from __future__ import annotations

from functools import partial
from math import isfinite
from typing import Any

from reportgen.document.blocks import Paragraph
from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context, sentences
from reportgen.report.outcomes import outcomes
from reportgen.results.evaluation import Gain
from reportgen.results.model import COUNT_FAMILIES
from reportgen.results.scores import HIGHER_IS_BETTER

_FEW_ROWS = 20
_LUCKY = 0.8


def verdict(context: Context, on_page_one: Text = ()) -> Paragraph:
    analysis, performance, plan = context.analysis, context.analysis.performance, context.analysis.plan
    own, facts = performance.scores, passage_facts(context)
    against_sd = plan.target == "number" and not performance.offset_only and isfinite(performance.rmse_to_sd)
    logged = against_sd and isfinite(performance.r_squared_log)
    confusion = performance.classification and performance.classification.confusion
    flagged = confusion and confusion.true_positive + confusion.false_positive > 0
    fitted_only = performance.basis == "train"
    chose = analysis.comparison and plan.rule != "named" and performance.basis == plan.basis
    explained = against_sd and not logged and own.r_squared > 0 and not (fitted_only and context.summarised)
    wanted = {
        "against_sd": against_sd and not explained,
        "r_squared": explained,
        "r_squared_negative": against_sd and not logged and own.r_squared < 0 and not fitted_only,
        "log_scale": logged,
        "against_baseline": not against_sd,
        "ranking": plan.binary and isfinite(own.auc),
        "likeliest": plan.target == "classes",
        "threshold": flagged,
        "never_predicted": confusion and not flagged,
        "relative": plan.metric == "rmse_relative",
        "gain": gain_matters(context) and not plan.binary,  # of events, it would say what the AUC has said
    }
    caveats = {
        "medians": performance.back_transformed == "median",
        "smeared": performance.back_transformed == "mean",
        "unpredicted": own.unpredicted and performance.basis != plan.basis,
        "fitted_rows": fitted_only,
        "leave_one_out": performance.leave_one_out and against_sd,
        "chosen_here": chose,
        "lucky": not context.summarised and is_lucky(context),
        "few_rows": performance.basis in ("test", "validation") and own.n < _FEW_ROWS,
        "before_refit": analysis.refit,
    }

    def said(passages: dict[str, Any]) -> list[Text]:
        return [context.say(f"performance.{name}", **facts) for name, applies in passages.items() if applies]

    parts = [*said(wanted), _fold_range(context, facts), *said(caveats)]
    return sentences([part for part in parts if part != on_page_one] or parts)


def _fold_range(context: Context, facts: dict[str, Any]) -> Text:
    cv = scores.metrics_of(context.analysis.winner).cv if context.analysis.performance.basis == "cv" else None
    values = [fold.of(context.analysis.plan.metric) for fold in cv.folds or ()] if cv else []
    if len(values) < 2 or not all(map(isfinite, values)):
        return ()
    return context.say("performance.fold_range", **facts, low=min(values), high=max(values))


def is_lucky(context: Context) -> bool:
    """Whether a model does so much better on its test rows than on its own that they must have been easy ones."""
    analysis, loss = context.analysis, scores.main_loss(context)
    train = scores.metrics_of(analysis.winner).train
    if analysis.performance.basis != "test" or train is None or loss in HIGHER_IS_BETTER:
        return False
    return analysis.performance.scores.of(loss) < _LUCKY * train.of(loss)


def gain_of(context: Context) -> Gain | None:
    performance = context.analysis.performance
    return performance.rate_gain if performance.rates else performance.gain


def gain_matters(context: Context) -> bool:
    """Whether a reader would ask where the total lies: for events and counts, on held-out rows."""
    analysis = context.analysis
    counted = analysis.plan.binary or analysis.winner.family in COUNT_FAMILIES
    return counted and gain_of(context) is not None and analysis.performance.basis != "train"


def baseline_kind(context: Context) -> str:
    performance = context.analysis.performance
    if performance.offset_only:
        return "rate" if performance.rates else "offset"
    return {"number": "mean", "binary": "share", "classes": "shares"}.get(context.analysis.plan.target, "other")


def passage_facts(context: Context) -> dict[str, Any]:
    analysis, performance, markup = context.analysis, context.analysis.performance, context.prose.markup
    own, loss = performance.scores, scores.main_loss(context)
    ranked = "observations" if analysis.exploration.cases else "rows"
    return scores.facts(context) | {
        "performance": performance,
        "scores": own,
        "baseline": performance.benchmark,
        "without_model": markup(f"performance.baseline_{baseline_kind(context)}"),
        "rows": markup(f"performance.rows_{performance.basis}", n=own.n),
        "loss": loss,
        "loss_name": scores.METRIC_NAMES[loss],
        "sd": "weighted SD" if analysis.plan.weights else "SD",
        "gain": gain_of(context),
        "ranked": "exposure" if performance.rates else ranked,
        "outcomes": outcomes(context) if analysis.plan.binary else None,
        "interval": partial(scores.interval, context, own),
        "unit": scores.unit_of(context, "rmse"),
        "score": lambda metric, value: scores.amount(context, metric, value),
    }
