"""What the script prints of the chosen model: its summary, its intervals and its predictions for new rows."""

from __future__ import annotations

from math import isfinite

from reportgen.formula import quote, quote_name
from reportgen.report.rscript.code import call, column, confidence_level
from reportgen.report.rscript.models import RModel
from reportgen.results.model import ModelResult
from reportgen.results.regression import Regression
from reportgen.table import number_text

_NOT_CORRECTED = "# The report's corrected intervals and tests are not repeated here."


def inference(analysis: Regression, model: RModel, frame: str) -> list[str]:
    result, level = analysis.reported, confidence_level(analysis.confidence)
    lines = list(result.r_call.shown) if result.r_call else ["summary(fit)"]
    if result.r_call or model.smooth:
        return [*lines, _NOT_CORRECTED] if result.corrected else lines
    if result.intervals == "bootstrap":
        lines.append("# The report's intervals are from the bootstrap, so those below differ.")
    if result.std_errors == "classical":
        profiled = model.least_squares or analysis.finding("separation") is None
        lines += [call("confint", "fit", level=level)] if profiled and result.coefficients else []
    if result.corrected and result.corrected.cluster:
        return [*lines, _NOT_CORRECTED, "# Name the column of their clusters under std_errors, and they will be."]
    if result.corrected:
        lines.append("# The report's corrected intervals and tests:")
    if result.quoted.family != result.family:
        family, weights = call(result.quoted.family, link=quote(result.link)), result.weights
        refit = call("glm", "formula(fit)", family, frame, weights=weights and quote_name(weights))
        limits = call("lmtest::coefci", "corrected", level=level, df="df.residual(corrected)")
        lines += [f"corrected <- {refit}", "summary(corrected)", limits]
    elif result.quoted.std_errors != "classical":
        errors, df = covariance(result.quoted, "fit", frame), df_of_tests(result.quoted)
        lines += [f"(robust <- lmtest::coeftest(fit, {errors}, df = {df}))", call("confint", "robust", level=level)]
    return lines


def predictions(analysis: Regression, model: RModel, predict: str, *, unseen: bool) -> list[str]:
    """Base R has these intervals only for least squares with classical errors."""
    result = analysis.reported
    if unseen or not model.least_squares or result.std_errors != "classical" or result.smearing or "$" in model.inverse:
        return [f"(predictions <- cbind(fit = {predict}(fit, new)))"]
    level = confidence_level(analysis.confidence)
    mean = call("predict", "fit", "new", interval='"confidence"', level=level)
    single = call("predict", "fit", "new", interval='"prediction"', level=level, weights=result.weights and "1")
    table = f"cbind({mean}, {single}[, -1, drop = FALSE])"
    if model.inverse == "p":
        return [f"(predictions <- {table})"]
    return [f"p <- {table}", f"(predictions <- {model.inverse})"]


def covariance(model: ModelResult, fit: str, frame: str) -> str:
    if model.cluster:
        return f'sandwich::vcovCL({fit}, factor({column(frame, model.cluster)}), type = "HC1")'
    if model.std_errors == "classical":
        return f"vcov({fit}, complete = FALSE)"
    return f"sandwich::vcovHC({fit}, type = {quote(model.std_errors)})"


def df_of_tests(model: ModelResult) -> str:
    return number_text(model.df_test) if isfinite(model.df_test) else "Inf"
