"""The names and units of scores, shared by the sections that quote them."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite
from typing import Any

from markupsafe import Markup

from reportgen.document.text import Text, capitalized
from reportgen.report.context import Context
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.quantities import difference_unit, with_unit
from reportgen.results.common import Estimate
from reportgen.results.data import Variable
from reportgen.results.model import Coefficient, ModelResult
from reportgen.results.scores import HIGHER_IS_BETTER, Metrics, Scores, SetName

METRIC_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r_squared": "R²",
    "rmse_relative": "relative RMSE",
    "rmse_log": "RMSE of logs",
    "log_loss": "log loss",
    "auc": "AUC",
    "accuracy": "accuracy",
    "brier": "Brier score",
    "concordance": "concordance",
    "sd": "SD",
}
SET_NAMES = {
    "train": "Training",
    "validation": "Validation",
    "cv": "Cross-validated",
    "test": "Test",
    "new": "New rows’",
}
ROW_NAMES = SET_NAMES | {"cv": "Cross-validation", "new": "New rows"}
FORMULAS = {
    "rmse": r"\mathrm{RMSE} = \sqrt{\frac{1}{n}\sum_{i=1}^{n}(y_i - \hat{y}_i)^2}",
    "mae": r"\mathrm{MAE} = \frac{1}{n}\sum_{i=1}^{n}|y_i - \hat{y}_i|",
    "r_squared": r"R^2 = 1 - \frac{\sum_{i}(y_i - \hat{y}_i)^2}{\sum_{i}(y_i - \bar{y})^2}",
    "rmse_relative": r"\text{relative RMSE} = \sqrt{\frac{1}{n}\sum_{i=1}^{n}(1 - \hat{y}_i / y_i)^2}",
    "rmse_log": r"\text{RMSE of logs} = \sqrt{\frac{1}{n}\sum_{i=1}^{n}(\log y_i - \log \hat{y}_i)^2}",
    "log_loss": r"\text{log loss} = -\frac{1}{n}\sum_{i=1}^{n}[y_i \log \hat{p}_i + (1 - y_i)\log(1 - \hat{p}_i)]",
    "brier": r"\text{Brier score} = \frac{1}{n}\sum_{i=1}^{n}(y_i - \hat{p}_i)^2",
}

_IN_UNITS = ("rmse", "mae", "sd")
SHARES = ("accuracy", "rmse_relative")
FEWEST_FOR_SPREAD = 5  # rows that can have an SD, an R² or an AUC worth quoting
MOST_CLASSES_SHOWN = 10  # as the columns of a table
_FEWEST_BESIDE_HELD_OUT = 20
_FAMILIES = {
    "gaussian": "least squares",
    "quasibinomial": "quasi-binomial",
    "poisson": "Poisson",
    "quasipoisson": "quasi-Poisson",
    "negative_binomial": "negative binomial",
}


def heading(metric: str, rows: str | None = None) -> str:
    """Such as "Log loss" or "Test log loss"."""
    name = METRIC_NAMES[metric]
    return f"{SET_NAMES[rows]} {name}" if rows else capitalized(name)


def outcome(context: Context) -> Variable:
    """What the scores are about: the response, or a left side that cannot be undone."""
    scale = context.analysis.plan.scale
    return Variable(scale, "number", scale) if scale else context.variable(context.analysis.data.response)


def outcome_label(context: Context) -> str:
    return context.analysis.plan.scale or context.axis_label(context.analysis.data.response)


def unit_of(context: Context, metric: str) -> str | None:
    return difference_unit(outcome(context).unit) if metric in _IN_UNITS else None


def cell(context: Context, metric: str, value: float) -> str:
    numbers = context.numbers
    if metric in SHARES:
        return numbers.percent(value, numbers.digits)
    if metric.startswith("calibration") and isfinite(value):  # an ideal intercept is 0, which has no digits to count
        return numbers.fixed(value, numbers.digits - 1)
    return numbers.bounded(value) if metric in HIGHER_IS_BETTER else numbers.number(value)


def column(context: Context, metric: str, values: Iterable[float]) -> list[str]:
    if metric in SHARES or metric in HIGHER_IS_BETTER:
        return [cell(context, metric, value) for value in values]
    return context.numbers.column(values)


def amount(context: Context, metric: str, value: float, digits: int | None = None, *, unit: bool = True) -> str:
    """A score for a sentence."""
    if metric in _IN_UNITS:
        return with_unit(context.numbers.rough(value, digits), unit_of(context, metric), unit)
    return context.numbers.number(value, digits) if digits and metric not in SHARES else cell(context, metric, value)


def ends(context: Context, metric: str, found: Estimate) -> tuple[str, str]:
    return cell(context, metric, found.low), cell(context, metric, found.high)


def bracketed(context: Context, metric: str, found: Estimate) -> str:
    span = context.numbers.span(*ends(context, metric, found))
    return span if context.numbers.apa else f"({span})"


def interval(context: Context, own: Scores, metric: str) -> Markup:
    """To follow a score in a sentence, with its leading space. Empty where the score has none."""
    if (found := own.interval(metric)) is None:
        return Markup()
    low, high = (amount(context, metric, end, unit=False) for end in (found.low, found.high))
    return " " + context.prose.markup("validation.interval", low=low, high=high)


def main_score(context: Context) -> str:
    """The one whose interval a short report gives."""
    plan = context.analysis.plan
    return "auc" if plan.binary and not context.job.spec.evaluation.select.metric else plan.metric


def by_set(context: Context) -> dict[str, Scores]:
    """The winner's scores, and last those of the new rows where they are judged as a test set is."""
    new = context.analysis.new_performance
    sets = {str(name): one for name, one in metrics_of(context.analysis.winner).sets.items()}
    return sets | ({"new": new.scores} if new else {})


def metrics_shown(context: Context) -> list[str]:
    """The scores that suit the target. The SD and R² would give the model the credit for an offset."""
    plan, performance = context.analysis.plan, context.analysis.performance
    if plan.binary:
        metrics = ["log_loss", "brier", "auc", "accuracy"]
    elif plan.target != "number":
        metrics = list(METRIC_NAMES)
    elif performance.offset_only:
        metrics = ["rmse", "mae"]
    else:
        metrics = ["rmse", "mae", "sd", "r_squared"]
    if context.analysis.winner.response_transform == "log":
        metrics.append("rmse_log")
    first = next(iter(metrics_of(context.analysis.winner).sets.values()))
    return [metric for metric in dict.fromkeys([*metrics, plan.metric]) if isfinite(first.of(metric))]


def main_loss(context: Context) -> str:
    """The score by which the model is held against its baseline."""
    plan, own = context.analysis.plan, context.analysis.performance.scores
    if plan.binary:
        return "log_loss" if isfinite(own.log_loss) else "brier"
    return {"number": "rmse", "classes": "log_loss"}.get(plan.target, plan.metric)


def leading_new_scores(context: Context) -> Scores | None:
    """The scores of the new rows, where they say more than those of the rows that were fitted or held out."""
    summary = context.analysis.prediction_summary
    fewest = 2 if context.analysis.performance.basis == "train" else _FEWEST_BESIDE_HELD_OUT
    return summary.scores if summary and summary.scores and summary.scores.n >= fewest else None


def on_new_rows(context: Context, new: Scores) -> Text:
    target = context.analysis.plan.target
    train = metrics_of(context.analysis.winner).train  # a learner has none
    spread = "auc" if target == "binary" else "sd"
    counted = target == "binary" and new.n >= FEWEST_FOR_SPREAD and not context.analysis.exploration.cases
    share = new.events / new.n if counted and not context.analysis.plan.weights else 0
    return context.say(
        f"predictions.scored_{target if target in ('number', 'binary', 'classes') else 'other'}",
        **facts(context),
        scores=new,
        score=lambda metric: amount(context, metric, new.of(metric)),
        guess=0 < share < 1 and amount(context, "accuracy", max(share, 1 - share)),
        fitted=train and amount(context, "rmse", train.rmse),
        interval=lambda metric: interval(context, new, metric),
        spread=new.n >= FEWEST_FOR_SPREAD and spread in metrics_shown(context) and isfinite(new.of(spread)),
    )


def family_name(family: str, link: str | None = None) -> str:
    """With its link, unless that goes without saying."""
    name = _FAMILIES.get(family, family)
    usual = link is None or (family, link) == ("gaussian", "identity")
    if family == "gaussian" and not usual:
        name = "Gaussian"
    return name if usual else f"{name}, {link} link"


def facts(context: Context) -> dict[str, Any]:
    """What any passage about scores may use."""
    plan, comparison = context.analysis.plan, context.analysis.comparison
    return {
        "plan": plan,
        "outcome": outcome(context),
        "metric": METRIC_NAMES[plan.metric],
        "best_is": _best_is(plan.metric, len(context.analysis.models)),
        "split": len(plan.sizes) > 1,
        "basis": SET_NAMES[plan.basis or "train"].lower(),
        "partial": comparison and len(comparison.shortlist) < len(comparison.standings),
        "winner": context.analysis.selected,
        "event": Phrases(context).event() if plan.binary else None,
    }


def _best_is(metric: str, candidates: int) -> str:
    words = ("higher", "highest") if metric in HIGHER_IS_BETTER else ("lower", "lowest")
    return words[0] if candidates == 2 else words[1]


def listable(context: Context, coefficients: Iterable[Coefficient]) -> tuple[list[Coefficient], list[str]]:
    """Those that a table of several fits has room for, and the factors whose many levels it leaves out."""
    factor_of, coefficients = context.analysis.crowded, list(coefficients)
    factors = dict.fromkeys(factor_of[one.term] for one in coefficients if one.term in factor_of)
    return [one for one in coefficients if one.term not in factor_of], list(factors)


def metrics_of(model: ModelResult) -> Metrics:
    assert model.metrics is not None
    return model.metrics


def compared_sets(context: Context) -> list[SetName]:
    """Those on which every candidate is scored."""
    each = [metrics_of(model).sets for model in context.analysis.models]
    return [rows for rows in each[0] if rows != "test" and all(rows in own for own in each)]


def models_named(context: Context[Any], names: Iterable[str]) -> list[ModelResult]:
    by_name = {model.name: model for model in context.analysis.models}
    return [by_name[name] for name in names]
