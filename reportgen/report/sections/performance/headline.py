"""How good the model is, for page one: a sentence and the key figures."""

from __future__ import annotations

from math import isfinite, nan

from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context
from reportgen.report.sections.performance.validation import corrected_score
from reportgen.report.sections.performance.verdict import passage_facts
from reportgen.results.scores import Scores

_LONGEST_SYMBOL = 8  # of a unit that can stand among the key figures


def headline(context: Context) -> Text:
    analysis, performance = context.analysis, context.analysis.performance
    if new := scores.leading_new_scores(context):
        return scores.on_new_rows(context, new)
    if performance.basis == "train" and (corrected := corrected_score(context)):
        return corrected
    facts = passage_facts(context)
    # Where one class is the likeliest throughout, only the log loss shows what the model has learnt.
    if analysis.plan.target == "classes" and performance.scores.accuracy > performance.baseline.accuracy + 1e-9:
        return context.say("performance.headline_classes", **facts)
    if analysis.plan.target not in ("number", "binary"):
        return context.say("performance.against_baseline", **facts)
    if performance.basis == "train":
        scale, share = _explained(context)
        # Smeared predictions are not those of the fit on the log scale.
        facts["rmse_log"] = performance.scores.rmse_log if isfinite(performance.r_squared_log) else None
        return context.say(f"performance.explained_{scale}", **facts, share=share) if share > 0 else ()
    if analysis.plan.binary:
        passage = "headline_binary" if isfinite(performance.scores.auc) else "against_baseline"
    elif performance.offset_only or not isfinite(performance.rmse_to_sd):
        passage = "against_baseline"
    else:
        passage = "headline_logged" if performance.r_squared_log > 0 else "headline_number"
    return context.say(f"performance.{passage}", **facts)


def key_figures(context: Context) -> list[tuple[str, str]]:
    analysis, exploration, count = context.analysis, context.analysis.exploration, context.numbers.count
    figures = [("Rows used", count(analysis.reported.fit.n))]
    if exploration.cases:
        figures = [("Observations", count(exploration.cases))]
    if analysis.plan.binary and exploration.events is not None:
        figures.append(("Events", count(exploration.events)))
    if new := scores.leading_new_scores(context):
        return [*figures, ("New rows scored", count(new.n)), *_scores(context, new, "new")]
    if analysis.performance.basis == "train":
        return [*figures, *_fit(context)]
    return [*figures, *_scores(context, analysis.performance.scores, analysis.performance.basis)]


def _fit(context: Context) -> list[tuple[str, str]]:
    """How closely the model follows the rows that it was fitted to, on its own scale."""
    analysis, own = context.analysis, context.analysis.performance.scores
    if analysis.plan.binary:
        return _figures(context, own, None, ["auc"])
    scale, share = _explained(context)
    figures = []
    if isfinite(share) and scale in ("deviance", "beyond_offset"):
        figures.append(("Deviance explained", context.numbers.percent(share)))
    elif isfinite(share):
        name = {"log": "R², log scale", "transformed": "R², transformed scale", "about_mean": "R² about the mean"}
        figures.append((name.get(scale, "R²"), context.numbers.bounded(share)))
    metrics = ["rmse_log"] if isfinite(analysis.performance.r_squared_log) else _main_metrics(context)
    return figures + _figures(context, own, None, [metric for metric in metrics if metric != "r_squared"])


def _explained(context: Context) -> tuple[str, float]:
    """What the predictors account for in the fitted rows, and the share of it. An offset gets no credit."""
    model, performance = context.analysis.winner, context.analysis.performance
    fit, intercept = model.fit, any(row.term == "(Intercept)" for row in model.coefficients)
    if context.analysis.plan.target != "number" or fit.rank <= intercept:
        return "", nan
    if model.least_squares and not performance.offset_only:
        if not intercept and not model.absorbed:
            return "about_mean", performance.scores.r_squared
        if not model.back_transformed:
            return "plain", performance.scores.r_squared
        return "log" if model.response_transform == "log" else "transformed", fit.r_squared
    if not intercept or not fit.null_deviance > 0 or (model.least_squares and performance.offset_only):
        return "", nan
    return "beyond_offset" if performance.offset_only else "deviance", 1 - fit.deviance / fit.null_deviance


def _scores(context: Context, own: Scores, rows: str) -> list[tuple[str, str]]:
    performance, metrics = context.analysis.performance, _main_metrics(context)
    if own.n < scores.FEWEST_FOR_SPREAD:
        metrics = [metric for metric in metrics if metric not in ("sd", "r_squared", "auc")]
    if rows == "new" or not isfinite(performance.r_squared_log):
        return _figures(context, own, rows, metrics)
    figures = _figures(context, own, rows, [metric for metric in metrics if metric != "r_squared"])
    if "r_squared" in metrics:
        figures.append(
            (f"{scores.heading('r_squared', rows)}, log scale", context.numbers.bounded(performance.r_squared_log))
        )
    return figures


def _main_metrics(context: Context) -> list[str]:
    wanted = scores.metrics_shown(context)
    return [
        metric
        for metric in wanted
        if metric not in ("mae", "brier", "rmse_log") or metric == context.analysis.plan.metric
    ]


def _figures(context: Context, own: Scores, rows: str | None, metrics: list[str]) -> list[tuple[str, str]]:
    unit = len(scores.unit_of(context, "rmse") or "") <= _LONGEST_SYMBOL
    figures = []
    for metric in (metric for metric in metrics if isfinite(own.of(metric))):
        name = scores.heading(metric, rows)
        if metric == "sd" and context.analysis.plan.weights:
            name = "Weighted SD"
        elif metric == "sd" and rows in (None, "cv"):
            name = "SD of response"
        figures.append((name, scores.amount(context, metric, own.of(metric), unit=unit)))
    return figures
