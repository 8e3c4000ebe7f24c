"""The names and units of scores, shared by the sections that quote them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from reportgen.document.blocks import Paragraph
from reportgen.document.text import capitalized
from reportgen.report import findings
from reportgen.report.context import Context, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.quantities import difference_unit, with_unit
from reportgen.results.data import Variable
from reportgen.results.model import Coefficient, ModelResult
from reportgen.results.scores import HIGHER_IS_BETTER, Metrics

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
SET_NAMES = {"train": "Training", "validation": "Validation", "cv": "Cross-validated", "test": "Test"}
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
    return near_one(context, value) if metric in HIGHER_IS_BETTER else numbers.number(value)


def near_one(context: Context, value: float) -> str:
    """A near-perfect score must not be rounded to a perfect one."""
    return context.numbers.distinct([value, 1])[0]


def amount(context: Context, metric: str, value: float, digits: int | None = None, *, unit: bool = True) -> str:
    """A score for a sentence."""
    if metric not in _IN_UNITS:
        return (
            context.numbers.number(value, digits) if digits and metric not in SHARES else cell(context, metric, value)
        )
    return with_unit(context.numbers.rough(value, digits), unit_of(context, metric) if unit else None)


def facts(context: Context) -> dict[str, Any]:
    """What any passage about scores may use."""
    plan, comparison = context.analysis.plan, context.analysis.comparison
    return {
        "plan": plan,
        "outcome": outcome(context),
        "metric": METRIC_NAMES[plan.metric],
        "best_is": "highest" if plan.metric in HIGHER_IS_BETTER else "lowest",
        "basis": SET_NAMES[plan.basis or "train"].lower(),
        "partial": comparison and len(comparison.shortlist) < len(comparison.standings),
        "winner": context.analysis.selected,
        "event": Phrases(context).event() if plan.binary else None,
    }


def listable(context: Context, coefficients: Iterable[Coefficient]) -> tuple[list[Coefficient], list[str]]:
    """Those that a table of several fits has room for, and the factors whose many levels it leaves out."""
    factor_of, coefficients = context.analysis.crowded, list(coefficients)
    factors = dict.fromkeys(factor_of[one.term] for one in coefficients if one.term in factor_of)
    return [one for one in coefficients if one.term not in factor_of], list(factors)


def metrics_of(model: ModelResult) -> Metrics:
    assert model.metrics is not None
    return model.metrics


def warnings(context: Context, codes: Iterable[str]) -> list[Paragraph]:
    """A paragraph for each of these findings that was made: what it means, and what to do."""
    made = filter(None, map(context.analysis.finding, codes))
    return [sentences([findings.summary(context, one), findings.remedy(context, one)]) for one in made]


def models_named(context: Context, names: Iterable[str]) -> list[ModelResult]:
    by_name = {model.name: model for model in context.analysis.models}
    return [by_name[name] for name in names]
