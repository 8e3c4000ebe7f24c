"""Scoring on held-out rows, and choosing among the candidates."""

from __future__ import annotations

import re

from reportgen.formula import Call, quote
from reportgen.report.rscript.code import call, column, function, strings, within
from reportgen.report.rscript.models import RModel
from reportgen.report.rscript.plan import Finder, training
from reportgen.results.evaluation import Plan
from reportgen.results.regression import Regression
from reportgen.results.scores import HIGHER_IS_BETTER

_METRICS = {
    "rmse": "sqrt(mean((y - p)^2))",
    "mae": "mean(abs(y - p))",
    "r_squared": "1 - mean((y - p)^2) / mean((y - mean(y))^2)",
    "rmse_relative": "sqrt(mean((1 - p / y)^2))",
    "rmse_log": "sqrt(mean(log(y / p)^2))",
    "log_loss": "-mean(y * log(p) + (1 - y) * log(1 - p))",
    "brier": "mean(y * (1 - p)^2 + (1 - y) * p^2)",
    "accuracy": "mean(ifelse(p > {threshold}, y, 1 - y))",
    "auc": "(sum(y * rank(round(p, 12))) / sum(y) - (sum(y) + 1) / 2) / sum(1 - y)",
}
_WEIGHTED_AUC = "sum(yes * (cumsum(no) - no / 2)) / sum(yes) / sum(no)"
SCORE_KNOWN = "score_known <- function(p, rows) score(p[!is.na(p)], rows[!is.na(p), ])"


def can_score(plan: Plan) -> bool:
    """Whether the metric is one of a number or of a single probability."""
    return plan.metric in _METRICS and (plan.binary or plan.metric.startswith(("rmse", "mae", "r_squared")))


def scorer(plan: Plan, model: RModel, find: Finder) -> list[str]:
    """The definition of `score(p, rows)`."""
    weights = [column("rows", find(plan.weights))] if plan.weights else []
    outcome = model.outcome
    if isinstance(outcome, Call) and outcome.function == "cbind":
        trials = within("rows", Call("+", outcome.children))
        body = [f"y <- {within('rows', outcome.children[0])} / pmax({trials}, 1)"]
        weights.append(trials)
    else:
        coded = model.result.event not in (None, "TRUE", "1") or model.rewrite.kind(outcome) in ("text", "factor")
        coded |= isinstance(outcome, Call) and outcome.function in ("factor", "as.factor", "relevel")
        body = [f"y <- {within('rows', outcome)}" + (f" == {quote(model.result.event or '')}" if coded else "")]
    names = ("log_loss", "auc", "accuracy") if plan.binary else ("rmse", "r_squared")
    metrics = {name: _METRICS[name].format(threshold=plan.threshold) for name in (plan.metric, *names)}
    if weights:
        body += [f"w <- {' * '.join(weights)}", "average <- function(x) weighted.mean(x, w)"]
        metrics = {name: re.sub(r"\bmean\(", "average(", code) for name, code in metrics.items()}
        if plan.binary:
            body += ["yes <- rowsum(w * y, round(p, 12))", "no <- rowsum(w * (1 - y), round(p, 12))"]
            metrics["auc"] = _WEIGHTED_AUC
    return function("score", "p, rows", [*body, call("c", *(f"{name} = {code}" for name, code in metrics.items()))])


def held_out(analysis: Regression, predict: str, *, unseen: bool) -> list[str]:
    """Validation and cross-validation scores: a vector for one model, a row for each of several."""
    plan, several = analysis.plan, len(analysis.models) > 1
    frame, lines = training(plan), []
    rivals = [m.name for m in analysis.models if m.metrics and (m.metrics.cv or m.metrics.validation)]
    among = f"[{strings(rivals)}]" if len(rivals) < len(analysis.models) else ""
    gaps = unseen or plan.folds_kind == "rolling"
    if plan.basis and several:
        scored = "t(apply(p[known, , drop = FALSE], 2, score, rows[known, ]))"
        body = ["known <- complete.cases(p)", scored] if gaps else ["t(apply(p, 2, score, rows))"]
        lines += function("compare", "p, rows", body)
    if "validation" in plan.sizes:
        one = score_rows("validation", predict, unseen=unseen)
        scores = f"compare(sapply(fits{among}, {predict}, validation), validation)" if several else one
        lines.append(f"(validation_scores <- {scores})")
    if plan.folds_kind:
        lines += _out_of_fold(plan, predict)
        if several:
            scores = f"compare(sapply(models{among}, out_of_fold, fold), {frame})"
        else:
            scores = _score("out_of_fold(model, fold)", frame, gaps)
        if plan.repeats > 1:
            each = f"apply(folds, 2, function(fold) {scores}, simplify = FALSE)"
            scores = f"Reduce(`+`, {each}) / {plan.repeats}"
        lines.append(f"(cv_scores <- {scores})")
    return lines


def score_rows(frame: str, predict: str, *, unseen: bool) -> str:
    return _score(f"{predict}(fit, {frame})", frame, unseen)


def _score(predictions: str, frame: str, gaps: bool) -> str:
    return f"{'score_known' if gaps else 'score'}({predictions}, {frame})"


def _out_of_fold(plan: Plan, predict: str) -> list[str]:
    frame = training(plan)
    folds, others = (f"1:{plan.folds}", "<") if plan.folds_kind == "rolling" else ("unique(fold)", "!=")
    body = [
        f"p <- rep(NA, nrow({frame}))",
        f"for (k in {folds})",
        f"  p[fold == k] <- {predict}(model({frame}[fold {others} k, ]), {frame}[fold == k, ])",
        "p",
    ]
    return function("out_of_fold", "model, fold", body)


def selection(analysis: Regression, *, unseen: bool) -> list[str]:
    """The definition of `best`. Where the choice rested on more than the scores shown, the winner is named."""
    plan, comparison, named = analysis.plan, analysis.comparison, f"best <- {quote(analysis.selected)}"
    if plan.rule == "named" or comparison is None:
        return [named]
    scores = f"{plan.basis}_scores[, {quote(plan.metric)}]"
    loss, which = (f"-{scores}", "which.max") if plan.metric in HIGHER_IS_BETTER else (scores, "which.min")
    if plan.rule == "best":
        level = [s for s in comparison.standings if s.gap <= 1e-8 * abs(s.score) + 1e-12]
        return [f"(best <- names({which}({scores})))" if len(level) == 1 else f"{named}  # the simplest of the best"]
    foreign = any(model.r_call for model in analysis.models)  # these may have no df.residual()
    if plan.folds_kind not in ("random", "column") or plan.repeats > 1 or unseen or foreign:
        return [f"{named}  # the simplest within one standard error of the best"]
    frame = training(plan)
    return [
        f"loss <- {loss}",
        "p <- out_of_fold(models[[which.min(loss)]], fold)",
        f"by_fold <- mapply(score, split(p, fold), split({frame}, fold))[{quote(plan.metric)}, ]",
        "near <- loss <= min(loss) + sd(by_fold) / sqrt(length(by_fold))",
        "(best <- names(which.max(sapply(fits[near], df.residual))))  # the simplest of these",
    ]
