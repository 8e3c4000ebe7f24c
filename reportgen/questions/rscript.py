"""The lines of R that repeat a model's hypotheses, means, marginal effects and Type III tests."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite

from reportgen.formula import Call, parse, quote, quote_name, walk
from reportgen.formula.catalogue import SUMMARIES
from reportgen.questions.marginal_effects import STEP
from reportgen.report.context import asks_for
from reportgen.report.rscript.code import call, column, strings, vector
from reportgen.report.rscript.results import covariance, df_of_tests
from reportgen.results.model import ModelResult
from reportgen.results.questions import MarginalEffect
from reportgen.spec.keys import Spec
from reportgen.table import number_text

_MARGINAL = """\
# The average prediction with one column set, followed by its gradient for the delta method.
average <- function(name, values, w) {
  used[[name]] <- values
  shape <- delete.response(terms(fit))
  x <- model.matrix(shape, model.frame(shape, used, xlev = fit$xlevels))[, colnames(V)]
  eta <- predict(fit, used)
  c(sum(w * family(fit)$linkinv(eta)), colSums(w * family(fit)$mu.eta(eta) * x))
}
marginal <- function(name, from, to, step = 1) {
  w <- if (is.null(weights(fit))) rep(1, nrow(used)) else weights(fit)
  change <- average(name, to, w / sum(w) / step) - average(name, from, w / sum(w) / step)
  c(estimate = change[[1]], std_error = sqrt(drop(change[-1] %*% V %*% change[-1])))
}
slope <- function(name, x = used[[name]]) {
  h <- STEP * if (min(x) > 0) pmin(as.numeric(x), sd(x)) else sd(x)
  marginal(name, x - h, x + h, 2 * h)
}""".replace("STEP", number_text(STEP))


def question_lines(model: ModelResult, spec: Spec) -> list[str]:
    """For after the lines that leave the model in `fit`, and all the rows in `d`."""
    if model.kind != "glm":
        return []
    lines = [*_hypotheses(model), *_means(model, spec.report.confidence), *_marginal_effects(model)]
    if model.anova_type3 and asks_for(spec, "anova_type3"):
        lines += _type3(model)
    if not lines:
        return []
    functions = {node.function for node in walk(parse(model.formula)) if isinstance(node, Call)}
    if awkward := sorted(functions & {"cut", "s", *SUMMARIES}):
        # R would learn these again from each made-up row, or has other columns for them.
        return [f"# With {awkward[0]}() in the formula, the report's further tests and means are not repeated here."]
    return ["used <- d[rownames(model.frame(fit)), ]", f"V <- {covariance(model, 'fit', 'used')}", *lines]


def _test(model: ModelResult) -> dict[str, str]:
    if isfinite(model.df_test):
        return {"test": '"F"', "error_df": number_text(model.df_test)}
    return {"test": '"Chisq"'}


def _hypotheses(model: ModelResult) -> Iterator[str]:
    """As matrices, since car misreads some names. It takes only the coefficients that are not aliased."""
    kept = "" if all(isfinite(row.estimate) for row in model.coefficients) else "[, !is.na(coef(fit)), drop = FALSE]"
    if model.hypotheses:
        yield "hypotheses <- list()"
    for name, test in model.hypotheses.items():
        matrix = call("rbind", *(vector(map(number_text, row)) for row in test.weights)) + kept
        values = vector(map(number_text, test.values))
        options = {"vcov_": "V", **_test(model), "singular_ok": "TRUE" if kept else None}
        tested = call("car::linearHypothesis.default", "fit", matrix, values, **options)
        yield f"(hypotheses[[{quote(name)}]] <- {tested})"


def _means(model: ModelResult, confidence: float) -> Iterator[str]:
    if model.means:
        yield "means <- list()"
    for name, means in model.means.items():
        grid = call(
            "emmeans::emmeans",
            "fit",
            strings(means.factors),
            by=strings(means.by) if means.by else None,
            data="used",
            vcov_="V",
            df=df_of_tests(model),
            level=number_text(confidence),
            type='"response"',
        )
        yield f"(means[[{quote(name)}]] <- {grid})"
        if means.pairs:
            pairs = call("pairs", f"means[[{quote(name)}]]", reverse="TRUE")
            yield call("summary", pairs, infer="TRUE", level=number_text(confidence))


def _marginal_effects(model: ModelResult) -> Iterator[str]:
    own = [effect for effect in model.marginal_effects if not effect.carries]
    if len(own) < len(model.marginal_effects):
        yield "# The marginal effect of a column that others are derived from is not repeated here."
    if own:
        yield from _MARGINAL.splitlines()
        yield f"(marginal_effects <- {call('rbind', *(f'{quote_name(one.term)} = {_effect(one)}' for one in own))})"


def _effect(effect: MarginalEffect) -> str:
    if effect.rows is None:
        return call("slope", quote(effect.column))
    return call("marginal", quote(effect.column), *(f"{column('used', effect.column)}[{row}]" for row in effect.rows))


def _type3(model: ModelResult) -> list[str]:
    test = call("car::Anova", "summed", type="3")
    if not model.least_squares or model.std_errors != "classical":
        options = _test(model)
        options["test_statistic"] = options.pop("test")
        by_wald = 'getS3method("Anova", "default", envir = asNamespace("car"))'
        test = call(by_wald, "summed", type="3", vcov_=covariance(model, "summed", "used"), **options)
    return [
        'usual <- options(contrasts = c("contr.sum", "contr.poly"))',
        "summed <- update(fit, data = used)",
        f"(anova_type3 <- {test})",
        "options(usual)",
    ]
