"""How good the model is, for page one: a sentence and the key figures."""

from __future__ import annotations

from math import isfinite, nan

from reportgen.document.text import Text
from reportgen.report import scores
from reportgen.report.context import Context, sentences
from reportgen.report.sections.performance.validation import corrected_score
from reportgen.report.sections.performance.verdict import is_lucky, passage_facts

_FEW_EVENTS = 15
_SHARES = {"log": "R², log scale", "transformed": "R², transformed scale", "about_mean": "R² about the mean"}
_SHARES |= dict.fromkeys(("deviance", "beyond_offset"), "Share of deviance")


def headline(context: Context) -> Text:
    analysis, performance = context.analysis, context.analysis.performance
    if new := scores.leading_new_scores(context):
        return scores.on_new_rows(context, new)
    if performance.basis == "train" and (corrected := corrected_score(context)):
        return corrected
    if analysis.plan.target == "classes" and performance.basis == "train" and analysis.interpretation.effects:
        return ()  # nobody asked how well it predicts
    facts = passage_facts(context)
    # Where one class is the likeliest throughout, only the log loss shows what the model has learnt.
    if analysis.plan.target == "classes" and performance.scores.accuracy > performance.baseline.accuracy + 1e-9:
        return context.say("performance.headline_classes", **facts)
    if analysis.plan.target not in ("number", "binary"):
        return context.say("performance.against_baseline", **facts)
    if performance.basis == "train":
        if analysis.winner.fit.df_residual == 0 and not analysis.winner.least_squares:
            return context.say("performance.saturated")
        scale, share = _explained(context)
        # Smeared predictions are not those of the fit on the log scale.
        facts["rmse_log"] = performance.scores.rmse_log if isfinite(performance.r_squared_log) else None
        return context.say(f"performance.explained_{scale}", **facts, share=share) if share > 0 else ()
    if analysis.plan.binary:
        # A study of risk chooses its threshold for the costs of errors, so accuracy is not what it is after.
        # Accuracy says little of a model that ranks risks well but cannot beat guessing the commoner outcome.
        telling = performance.scores.accuracy > performance.baseline.accuracy
        passage = "headline_binary" if telling and context.job.spec.report.preset != "prediction" else "headline_risk"
        passage = passage if isfinite(performance.scores.auc) else "against_baseline"
    elif performance.offset_only or not isfinite(performance.rmse_to_sd):
        passage = "against_baseline"
    else:
        passage = "headline_logged" if performance.r_squared_log > 0 else "headline_number"
    lucky = context.say("performance.lucky", **facts) if is_lucky(context) else ()
    return sentences([context.say(f"performance.{passage}", **facts), _few_events(context) or lucky]).text


def _few_events(context: Context) -> Text:
    performance = context.analysis.performance
    if performance.basis not in ("test", "validation") or not performance.classification:
        return ()
    cells = performance.classification.confusion
    rarer = min(cells.true_positive + cells.false_negative, cells.true_negative + cells.false_positive)
    return context.say("performance.few_events", rarer=rarer) if 0 < rarer < _FEW_EVENTS and rarer % 1 == 0 else ()


def key_figures(context: Context) -> list[tuple[str, str]]:
    """The size of the fit, and its main scores on the rows that the headline speaks of."""
    analysis, performance, new = context.analysis, context.analysis.performance, scores.leading_new_scores(context)
    own, rows = (new, "new") if new else (performance.scores, performance.basis)
    fitted, logged = rows == "train", isfinite(performance.r_squared_log) and not new
    left_out = {"mae", "brier", "rmse_log"} - {analysis.plan.metric}
    left_out |= {"sd", "r_squared", "auc"} if not fitted and own.n < scores.FEWEST_FOR_SPREAD else set()
    left_out |= {"r_squared"} if fitted or logged else set()
    metrics = ["rmse_log"] if fitted and logged else [m for m in scores.metrics_shown(context) if m not in left_out]
    figures = [("Rows fitted", context.numbers.count(analysis.reported.fit.n))]
    for metric in (metric for metric in metrics if isfinite(own.of(metric))):
        name = scores.heading(metric, None if fitted else rows)
        figures.append((name, scores.amount(context, metric, own.of(metric))))
    scale, share = _explained(context) if fitted else ("log", performance.r_squared_log if logged else nan)
    return [*figures, (_SHARES.get(scale, "R²"), context.numbers.bounded(share))] if isfinite(share) else figures


def _explained(context: Context) -> tuple[str, float]:
    """What the predictors account for in the fitted rows, and the share of it. An offset gets no credit."""
    model, performance = context.analysis.winner, context.analysis.performance
    fit, intercept = model.fit, model.has_intercept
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
