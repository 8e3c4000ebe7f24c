"""A model's tables that appear only on request: Type III tests, effect sizes, knots and the bootstrap."""

from __future__ import annotations

import math

from reportgen.document.blocks import Tabular
from reportgen.report.context import Context, Item, OnRequest, tabular
from reportgen.report.term_names import coefficient_name, term_name
from reportgen.results.model import ModelResult


def build(context: Context) -> list[Item]:
    tables = (make(context, context.analysis.reported) for make in (_type3, _effect_sizes, _knots, _bootstrap))
    return [OnRequest(table) for table in tables if table.rows]


def _table(context: Context, id: str, rows: list[dict[str, str]], text_columns: int = 1, /, **facts: object) -> Tabular:
    caption = context.say(f"questions.{id}", **facts) if rows else ()
    headers = list(rows[0]) if rows else []
    return tabular(id, caption, headers, (list(row.values()) for row in rows), text_columns=text_columns)


def _term_names(context: Context, model: ModelResult) -> dict[str, str]:
    layouts = {layout.term: layout for layout in model.layouts.values()}
    return {term: term_name(context, layout) for term, layout in layouts.items()}


def _type3(context: Context, model: ModelResult) -> Tabular:
    numbers, names, rows = context.numbers, _term_names(context, model), []
    robust = model.std_errors != "classical"  # and then F is no ratio of sums of squares
    squares = not robust and any(not math.isnan(test.sum_sq) for test in model.anova_type3)
    for test in (test for test in model.anova_type3 if squares or test.term != "Residuals"):
        row = {"Term": names.get(test.term, test.term), "df": numbers.df(test.df)}
        row |= {"Denominator df": numbers.df(test.df_residual)} if math.isfinite(model.df_test) and not squares else {}
        row |= {"Sum of squares": numbers.number(test.sum_sq)} if squares else {}
        tested = test.term in names
        row["F" if math.isfinite(model.df_test) else "χ²"] = numbers.number(test.statistic) if tested else ""
        rows.append(row | {"p": numbers.p_value(test.p_value) if tested else ""})
    return _table(context, "anova_type3", rows, squares=squares, robust=robust)


def _effect_sizes(context: Context, model: ModelResult) -> Tabular:
    names, rows = _term_names(context, model), []
    for size in model.effect_sizes:
        row = {"Term": names[size.term], "Partial η², Type II": context.numbers.bounded(size.partial_eta_squared)}
        if model.anova_type3:
            row["Partial η², Type III"] = context.numbers.bounded(size.partial_eta_squared_type3)
        rows.append(row)
    return _table(context, "effect_sizes", rows)


def _knots(context: Context, model: ModelResult) -> Tabular:
    rows = [
        {
            "Spline": knots.term,
            "Interior knots": "; ".join(map(context.numbers.exact, knots.interior)) or "None",
            "Boundary knots": "; ".join(map(context.numbers.exact, knots.boundary)),
        }
        for knots in model.knots
    ]
    return _table(context, "knots", rows, 3)


def _bootstrap(context: Context, model: ModelResult) -> Tabular:
    number = context.numbers.number
    rows = [
        {
            "Term": coefficient_name(context, model.layouts[row.term], unit=True),
            "Estimate": number(row.estimate),
            "Formula’s std. error": number(row.std_error),
            "Bootstrap std. error": number(model.bootstrap_std_errors[row.term]),
            f"Bootstrap {context.level} CI": context.numbers.span(number(row.conf_low), number(row.conf_high)),
        }
        for row in model.coefficients
        if row.term in model.bootstrap_std_errors
    ]
    return _table(context, "bootstrap", rows, model=model)
