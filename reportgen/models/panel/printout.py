"""The model in the layout of R's `summary`, and the R code that fits it."""

from __future__ import annotations

from math import isnan

from reportgen.formula import quote, quote_name
from reportgen.models.glm.printout import tables
from reportgen.models.glm.printout.numbers import compact, p_values
from reportgen.models.panel.fit import PanelFit
from reportgen.models.panel.results import PanelResult
from reportgen.models.panel.stages import endogenous_terms
from reportgen.results.model import RCall


def _right_sides(fit: PanelFit) -> tuple[list[str], str]:
    """The absorbed factors as terms, and every instrument, the exogenous terms too."""
    candidate = fit.candidate
    factors = [f"factor({quote_name(name)})" for name in candidate.absorbed]
    if not candidate.instruments:
        return factors, ""
    endogenous = endogenous_terms(candidate)
    terms = [term for number, term in enumerate(candidate.formula.terms, 1) if number not in endogenous]
    labels = [term.label for term in (*terms, *candidate.instruments.terms)]
    return factors, " + ".join(factors + labels if fit.problem.intercept else ["0", *factors, *labels])


def r_call(fit: PanelFit) -> RCall:
    """The factors come first, so that it is a predictor that R leaves out where they absorb it."""
    (factors, instruments), candidate = _right_sides(fit), fit.candidate
    formula = f"update(formula, . ~ {' + '.join(factors)} + . + 1)" if factors else "formula"
    data = f"data = rows, weights = {quote_name(candidate.weights)}" if candidate.weights else "data = rows"
    lines = [f"fit <- lm({formula}, {data})"]
    if instruments:
        lines = [
            f"fit <- ivreg({formula}, ~ {instruments}, {data}, x = TRUE)",
            "fit$xlevels <- .getXlevels(terms(fit), fit$model)",
        ]
    kind = fit.core.errors.kind
    covariance = "vcov" if kind == "classical" else f"function(m) sandwich::vcovHC(m, type = {quote(kind)})"
    if candidate.cluster:
        lines.append(f"fit$groups <- factor(rows${quote_name(candidate.cluster)})")
        covariance = 'function(m) sandwich::vcovCL(m, fit$groups, type = "HC1")'
    shown = [f"errors <- {covariance}", f"tests <- lmtest::coeftest(fit, errors, df = {fit.df_test:.0f})"]
    hidden = ", ".join(map(quote, ["(Intercept)", *factors]))
    shown.append(f"tests[!rowSums(outer(rownames(tests), c({hidden}), startsWith)), ]" if factors else "tests")
    if factors and not instruments:
        dropped = f'drop1(fit, ~ {" + ".join(factors)}, test = "F")'
        shown.append(dropped if kind == "classical" else "# The joint tests of the factors are not repeated here.")
    if instruments and (kind == "classical" or not factors):  # else R may stop at its test of every level
        shown.append("summary(fit, vcov. = errors, diagnostics = TRUE)$diagnostics")
    if instruments and candidate.formula.offsets:
        shown.append("# ivreg leaves the offset in its residuals, so its errors and tests differ from the report's.")
    package, function = ("AER", "ivreg") if instruments else ("stats", "lm")
    # ivreg's predictions leave out offsets, and learn poly() and the like again from the new rows.
    predict = None if instruments and (fit.design.learns or candidate.formula.offsets) else "predict(fit, rows)"
    return RCall(package, function, lines=(*lines, "fit"), predict=predict, shown=tuple(shown))


def summary_text(fit: PanelFit, model: PanelResult) -> str:
    (factors, instruments), whole = _right_sides(fit), model.fit
    formula = " + ".join([model.formula, *factors]) + (f" | {instruments}" if instruments else "")
    weights = model.weights and quote_name(model.weights)
    lines = tables.call_heading("ivreg" if instruments else "lm", formula, weights=weights)
    lines += ["Weighted Residuals:" if weights else "Residuals:", *tables.quartile_lines(fit.core.residuals), ""]
    lines += ["Coefficients:", *tables.coefficient_lines(model.coefficients, "t"), ""] if model.coefficients else []
    if fit.stages:
        tests = {f"Weak instruments ({one.term})": one.test for one in model.first_stages}
        tests = {"Weak instruments": model.first_stages[0].test} if len(tests) == 1 else tests
        rows = {**tests, "Wu-Hausman": fit.stages.wu_hausman, "Sargan": fit.stages.over_identification(robust=False)}
        made = {name: test for name, test in rows.items() if test and not isnan(test.statistic)}
        columns = {
            "df1": [f"{test.df:.0f}" for test in made.values()],
            "df2": [f"{test.df2:.0f}".replace("nan", "NA") for test in made.values()],
            "statistic": tables.statistic_cells([test.statistic for test in made.values()]),
            "p-value": p_values([test.p_value for test in made.values()], tables.DIGITS - 1),
        }
        lines += ["Diagnostic tests:", *tables.grid_lines(list(made), columns), ""] if made else []
    if factors:
        lines.append("Absorbed: " + ", ".join(f"{name} ({count} levels)" for name, count in model.absorbed.items()))
    if model.std_errors != "classical":
        lines.append(f"Standard errors: {f'clustered by {model.cluster}' if model.cluster else model.std_errors}")
    lines.append(f"Residual standard error: {compact(whole.sigma)} on {whole.df_residual:.0f} degrees of freedom")
    lines.append(tables.r_squared_line(whole))
    if not isnan(whole.within_r_squared):
        lines.append(f"Within R-squared:  {compact(whole.within_r_squared)}")
    if not isnan(whole.f_p_value):
        test = f"{compact(whole.f_statistic)} on {whole.f_df:.0f} and {fit.df_test:.0f} DF"
        lines.append(f"Wald test: {test},  p-value: {p_values([whole.f_p_value], tables.DIGITS)[0]}")
    return "\n".join(line.rstrip() for line in lines)
