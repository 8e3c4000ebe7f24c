"""What the script prints of the chosen model: its summary, its intervals and its predictions for new rows."""

from __future__ import annotations

from math import isfinite

from reportgen.formula import quote
from reportgen.report.rscript.code import call, column
from reportgen.report.rscript.models import RModel
from reportgen.results.regression import Regression
from reportgen.table import number_text


def inference(analysis: Regression, model: RModel, frame: str) -> list[str]:
    result, level = analysis.reported, _level(analysis)
    if result.r_call:
        return list(result.r_call.shown)
    lines = ["summary(fit)"]
    if model.smooth:
        return lines
    if result.intervals == "bootstrap":
        lines.append("# The report's intervals are from the bootstrap, so those below differ.")
    if result.std_errors == "classical":
        profiled = model.least_squares or analysis.finding("separation") is None
        return lines + [call("confint", "fit", level=level)] * (profiled and bool(result.coefficients))
    if cluster := model.candidate.cluster:
        covariance = f'sandwich::vcovCL(fit, factor({column(frame, cluster)}), type = "HC1")'
    else:
        covariance = f"sandwich::vcovHC(fit, type = {quote(result.std_errors)})"
    df = number_text(result.df_test) if isfinite(result.df_test) else "Inf"
    return [
        *lines,
        f"(robust <- lmtest::coeftest(fit, {covariance}, df = {df}))",
        call("confint", "robust", level=level),
    ]


def predictions(analysis: Regression, model: RModel, predict: str, *, unseen: bool) -> list[str]:
    """Base R has these intervals only for least squares with classical errors."""
    result = analysis.reported
    if unseen or not model.least_squares or result.std_errors != "classical" or result.smearing or "$" in model.inverse:
        return [f"(predictions <- cbind(fit = {predict}(fit, new)))"]
    level = _level(analysis)
    mean = call("predict", "fit", "new", interval='"confidence"', level=level)
    single = call("predict", "fit", "new", interval='"prediction"', level=level, weights=result.weights and "1")
    table = f"cbind({mean}, {single}[, -1, drop = FALSE])"
    if model.inverse == "p":
        return [f"(predictions <- {table})"]
    return [f"p <- {table}", f"(predictions <- {model.inverse})"]


def _level(analysis: Regression) -> str | None:
    return None if analysis.confidence == 0.95 else number_text(analysis.confidence)
