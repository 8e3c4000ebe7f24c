"""The candidates' coefficients in one table, a column for each."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.sections.comparison.names import short_names
from reportgen.report.term_names import reader_name
from reportgen.results.evaluation import Comparison
from reportgen.results.model import Coefficient

_MOST_TERMS = 24
_MOST_MODELS_WITH_ERRORS = 4
# A polynomial's first columns are the same whatever its degree, so they share their rows.
_DEGREE = re.compile(r"(\bpoly\([^,]+, )(?:degree = )?\d+")
_SPLINE = re.compile(r"(?:^|:)(?:ns|bs|s)\(")


def side_by_side(context: Context, comparison: Comparison) -> list[Item]:
    models = scores.models_named(context, comparison.shortlist)
    listed, factors = scores.listable(context, (c for model in models for c in model.coefficients))
    names = {c.term for c in listed}
    merge = len({match.group() for name in names if (match := _DEGREE.search(name))}) > 1
    columns = [
        {
            _merged(c.name) if merge else c.name: c
            for c in model.coefficients
            if c.term in names and not _SPLINE.search(c.term)
        }
        for model in models
    ]
    terms = list(dict.fromkeys(term for column in columns for term in column))
    if len(terms) < 2:
        return []
    errors = len(models) <= _MOST_MODELS_WITH_ERRORS and any(model.std_errors != "none" for model in models)
    title, labels = short_names(context, comparison)
    facts = {
        "swept": title,
        "errors": errors,
        "factors": factors,
        "merged": merge,
        "splines": any(map(_SPLINE.search, names)),
        "more": max(len(terms) - _MOST_TERMS, 0),
        "mixed_scales": len({(model.response_transform, model.link) for model in models}) > 1,
        "shown": len(models),
        "candidates": len(comparison.standings),
        "split": len(context.analysis.plan.sizes) > 1,
    }
    table = tabular(
        "model_coefficients",
        context.say("comparison.coefficients_caption", **facts),
        ["Term", *(labels[model.name] for model in models)],
        (
            [
                reader_name(context, term).replace(", ", ",\u00a0"),
                *(_cell(context, column.get(term), errors) for column in columns),
            ]
            for term in terms[:_MOST_TERMS]
        ),
        note=context.say("comparison.coefficients_note", **facts),
    )
    if not errors:  # aligning the points of numbers of all sizes would double the width
        table = replace(table, columns=(table.columns[0], *(replace(c, align="right") for c in table.columns[1:])))
    # The members of an orthogonal sweep only repeat one another.
    repeats = all(len({_cell(context, one[term], False) for one in columns if term in one}) == 1 for term in terms)
    return [OnRequest(table) if repeats and title else Teaching(table)]


def _merged(term: str) -> str:
    """R gives the one column of a first degree no number."""
    return re.sub(r"(\bpoly\([^,]+, d[^)]*\))(?!\d)", r"\g<1>1", _DEGREE.sub(r"\1d", term))


def _cell(context: Context, coefficient: Coefficient | None, with_error: bool) -> str:
    if coefficient is None:
        return ""
    if math.isnan(coefficient.estimate):
        return MISSING
    estimate = context.numbers.rough(coefficient.estimate)
    shown = with_error and not math.isnan(coefficient.std_error)
    return f"{estimate}\u00a0({context.numbers.rough(coefficient.std_error, 2)})" if shown else estimate
