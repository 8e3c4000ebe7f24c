"""The parts of `summary(lm)`, `summary(glm)` and `summary(glm.nb)`, in order."""

from __future__ import annotations

from collections.abc import Sequence
from math import floor, isfinite, isinf, isnan, log10

import numpy as np

from reportgen.formula import Name, deparse
from reportgen.models.glm.model import Fit
from reportgen.models.glm.printout import tables
from reportgen.models.glm.printout.numbers import column, compact, number, p_values, zap_small
from reportgen.models.glm.printout.tables import DIGITS
from reportgen.results.model import Coefficient, Smooth

FEW_DF = 5


def summary_text(fit: Fit, coefficients: Sequence[Coefficient], smooths: Sequence[Smooth]) -> str:
    paragraphs = [
        ["Call:", *tables.call_lines(_call(fit))],
        _residuals(fit),
        _coefficients(fit, coefficients),
        _smooths(fit, smooths),
        _errors(fit),
        _least_squares(fit) if fit.least_squares else _generalized(fit),
        _theta(fit),
    ]
    return "\n\n".join("\n".join(line.rstrip() for line in lines) for lines in paragraphs if lines)


def _call(fit: Fit) -> str:
    family, candidate = fit.family, fit.candidate
    counts = not isnan(family.theta)
    function = "glm.nb" if counts else "glm"
    if fit.smoothed:
        function = "gam"
    elif fit.least_squares:
        function = "lm"
    arguments = [f"formula = {candidate.formula.text}"]
    if function in ("glm", "gam") and not fit.least_squares:
        link = f'(link = "{family.link_name}")' if candidate.options.link else ""
        arguments.append(f"family = {'nb' if counts else family.r_name}{link}")
    arguments.append("data = data")
    if candidate.weights:
        arguments.append(f"weights = {deparse(Name(candidate.weights))}")
    if function == "glm.nb":
        arguments.append(f"link = {family.link_name}")
    if function == "gam":
        arguments.append('method = "REML"')
    return f"{function}({', '.join(arguments)})"


def _residuals(fit: Fit) -> list[str]:
    heading = "Deviance Residuals:"
    if fit.least_squares:
        heading = "Weighted Residuals:" if fit.weights is not None and np.ptp(fit.weights) > 0 else "Residuals:"
    if fit.least_squares and fit.df_residual <= 0:
        return [heading, f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"]
    residuals = fit.residuals("deviance") if fit.df_residual > 0 else np.zeros(len(fit.table))
    if fit.df_residual > FEW_DF:
        return [heading, *tables.quartile_lines(residuals, 1 if fit.least_squares else 2)]
    names = [str(row) for row in fit.table.rows]
    if fit.least_squares:
        return [heading, *tables.named_values(names, residuals.tolist())]
    return [heading, *tables.named_values(names, zap_small(residuals.tolist(), DIGITS + 1), 2)]


def _coefficients(fit: Fit, rows: Sequence[Coefficient]) -> list[str]:
    if not rows:
        return [] if fit.smoothed else ["No Coefficients"]
    heading = "Parametric coefficients:" if fit.smoothed else "Coefficients:"
    if aliased := sum(isnan(row.estimate) for row in rows):
        heading += f" ({aliased} not defined because of singularities)"
    return [heading, *tables.coefficient_lines(rows, "z" if isinf(fit.df_test) else "t")]


def _smooths(fit: Fit, rows: Sequence[Smooth]) -> list[str]:
    if not rows:
        return []
    return ["Approximate significance of smooth terms:", *tables.smooth_lines(rows, chi_squared=isinf(fit.df_test))]


def _errors(fit: Fit) -> list[str]:
    if fit.problem.clusters is not None:
        count = fit.problem.clusters.count
        return [f"Standard errors: clustered by {fit.candidate.cluster} ({count} clusters, tests on {count - 1} DF)"]
    if fit.std_errors == "classical":
        return []
    return [f"Standard errors: heteroskedasticity-consistent ({fit.std_errors})"]


def _df(value: float) -> str:
    return f"{value:.2f}".removesuffix(".00")


def _least_squares(fit: Fit) -> list[str]:
    whole = fit.fit_statistics
    sigma = number(float(f"{whole.sigma:.{DIGITS}g}"))
    lines = [f"Residual standard error: {sigma} on {_df(fit.df_residual)} degrees of freedom"]
    if not isnan(whole.f_df):
        name = "F-statistic" if fit.std_errors == "classical" else "Wald F-statistic"
        dfs = " and ".join(_df(df) if df % 1 else number(df, 15) for df in (whole.f_df, fit.df_test))
        chance = "NA" if isnan(whole.f_p_value) else p_values([whole.f_p_value], DIGITS)[0]
        test = f"{name}: {compact(whole.f_statistic)} on {dfs} DF,  p-value: {chance}"
        lines += [tables.r_squared_line(whole), test]
    return lines


def _generalized(fit: Fit) -> list[str]:
    whole = fit.fit_statistics
    family = fit.family.r_name + ("" if isnan(whole.theta) else f"({number(round(whole.theta, 4), 15)})")
    null, residual = column([whole.null_deviance, whole.deviance], DIGITS + 1)
    dfs = _df(whole.df_null), _df(whole.df_residual)
    null_df, residual_df = (df.rjust(max(map(len, dfs))) for df in dfs)
    return [
        f"(Dispersion parameter for {family} family taken to be {number(whole.dispersion)})",
        "",
        f"    Null deviance: {null}  on {null_df}  degrees of freedom",
        f"Residual deviance: {residual}  on {residual_df}  degrees of freedom",
        f"AIC: {'NA' if isnan(whole.aic) else number(whole.aic, DIGITS + 1)}",
        "",
        f"Number of Fisher Scoring iterations: {fit.estimate.rounds if len(fit.kept) else 0}",
    ]


def _theta(fit: Fit) -> list[str]:
    whole = fit.fit_statistics
    if isnan(whole.theta):
        return []
    error = whole.theta_std_error
    decimals = max(2 - floor(log10(error)), 0) if isfinite(error) else 0
    likelihood = round(2 * whole.log_likelihood, 3)
    shown = len(number(likelihood).partition(".")[2])
    return [
        "",
        f"              Theta:  {whole.theta:.{decimals}f}",
        f"          Std. Err.:  {f'{error:.{decimals}f}' if isfinite(error) else 'NA'}",
        "",
        f" 2 x log-likelihood:  {likelihood:.{max(decimals, shown)}f}",
    ]
