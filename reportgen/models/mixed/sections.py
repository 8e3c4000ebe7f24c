"""What a mixed model's report adds to a regression's: how much the groups differ, in words, a table and a figure."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest
from math import isnan

import numpy as np

from reportgen.document.blocks import Figure, Paragraph, Tabular, Verbatim
from reportgen.document.plots import Axis, Panel, Plot, Points, Rule, Segments, grid_columns
from reportgen.document.text import Text, plain
from reportgen.models.mixed.results import MixedResult, RandomEffect
from reportgen.report.context import Context, Item, Teaching, sentences, tabular
from reportgen.report.quantities import difference_unit, with_unit
from reportgen.report.sections import method, model, summary
from reportgen.report.term_names import reader_name
from reportgen.sampling import even_rows

_NAMED_GROUPS, _DRAWN_GROUPS = 25, 50  # more intervals than these run together
_PANELS = 6


def _reported(context: Context) -> MixedResult:
    reported = context.analysis.reported
    assert isinstance(reported, MixedResult)
    return reported


def _group(context: Context, row: RandomEffect) -> str:
    inner, outer = _reported(context).nesting(row.group)
    name = " × ".join(context.variable(column).label for column in inner)
    return plain(context.say("models/mixed.within", name=name, outer=context.variable(outer).label)) if outer else name


def _heading(context: Context, row: RandomEffect) -> str:
    return " × ".join(map(context.heading, row.columns))


def _term(context: Context, term: str, first: bool = True) -> str:
    return "Intercept" if term == "(Intercept)" else reader_name(context, term, first=first)


def _page_one(context: Context) -> list[Item]:
    finding, *rest = summary.build(context)
    assert isinstance(finding, Paragraph)
    reported = _reported(context)
    shared = [row for row in reported.random if reported.fit.groups[row.group] < reported.fit.n]
    groups = dict.fromkeys(_group(context, row) for row in sorted(shared, key=lambda row: len(row.columns)))
    shares = context.say("models/mixed.shares", groups=groups, predictors=context.analysis.interpretation.predictors)
    return [finding, Paragraph(shares), *rest] if finding.text else [Paragraph(shares), *rest]


def _method(context: Context) -> list[Item]:
    analysis, (design, *rest) = context.analysis, method.build(context)
    assert isinstance(design, Paragraph)
    said = {
        "held_out": analysis.plan.split or analysis.plan.folds,
        "refitted": analysis.comparison and _reported(context).reml,
    }
    return [sentences([design.text, *(context.say(f"models/mixed.{name}") for name in said if said[name])]), *rest]


def _model(context: Context) -> list[Item]:
    items = model.build(context)
    listed = isinstance(items[-1], Teaching) and isinstance(items[-1].block, Verbatim)
    end = len(items) - 2 if listed else len(items)  # R's summary stays last
    said = [sentences(spreads)] if (spreads := list(_spreads(context))) else []
    return [*items[:end], *said, _table(context), *_figure(context), *items[end:]]


def _spreads(context: Context) -> Iterator[Text]:
    reported, number = _reported(context), context.numbers.number
    own_scale = reported.reml and not reported.response_transform
    unit = context.variable(context.analysis.data.response).unit if own_scale else None
    if not any(row.sd for row in reported.random):
        yield context.say("models/mixed.no_spread")
    elif not context.summarised:  # page one points to the table
        yield context.say("models/mixed.typical")
    for row in (row for row in reported.random[:3] if row.sd):
        facts = {"group": _group(context, row), "term": _term(context, row.term, first=False)}
        if row.term != "(Intercept)":
            yield context.say("models/mixed.slope_spread", **facts, sd=row.sd)
        elif sum(other.group == row.group for other in reported.random) == 1:  # else it holds only at zero
            passage = "ratio_spread" if reported.ratio else "level_spread"
            sd, within = (with_unit(number(one), difference_unit(unit)) for one in (row.sd, reported.fit.sigma))
            facts |= {"sd": sd, "within": within if len(reported.random) == 1 else ""}
            yield context.say(f"models/mixed.{passage}", **facts, ratio=np.exp(min(row.sd, 700)))


def _table(context: Context) -> Tabular:
    reported, numbers = _reported(context), context.numbers
    random, residual = reported.random, [reported.fit.sigma] if reported.reml else []
    columns = {
        "Grouping": [_heading(context, row) for row in random] + ["Residual"] * len(residual),
        "Term": [_term(context, row.term) for row in random],
        "Groups": [numbers.count(reported.fit.groups[row.group]) for row in random],
        "SD": numbers.column([*(row.sd for row in random), *residual]),
        "Variance": numbers.column([*(row.variance for row in random), *np.square(residual)]),
    }
    if correlated := any(row.correlations for row in random):
        values = ([value for value in row.correlations.values() if not isnan(value)] for row in random)
        columns["Correlation"] = [", ".join(numbers.fixed(value, 2) for value in own) for own in values]
    rows = zip_longest(*columns.values(), fillvalue="")
    sloped = any(row.term != "(Intercept)" for row in random)
    note = context.say("models/mixed.table_note", correlated=correlated, sloped=sloped)
    caption = context.say("models/mixed.table")
    return tabular("variance_components", caption, list(columns), rows, text_columns=2, note=note)


def _figure(context: Context) -> Iterator[Figure]:
    reported, panels = _reported(context), []
    shown = [row for row in reported.random if row.sd][:_PANELS]
    for row in shown:
        found, count = row.effects, len(row.effects.labels)
        drawn = even_rows(count, _DRAWN_GROUPS)
        places, y = drawn / max(count - 1, 1), Axis(f"Rank by {_heading(context, row)}", "percent")
        if count <= _NAMED_GROUPS:
            places = np.arange(count)[::-1].astype(float)
            y = Axis(_heading(context, row), categories=found.labels[::-1])
        centre, margin = found.estimates[drawn], found.margins[drawn]
        intervals = Segments(centre - margin, places, "muted", x_end=centre + margin, y_end=places)
        layers = (Rule(x=0), intervals, Points(centre, places))
        x = Axis(plain(context.say("models/mixed.axis")))
        panels.append(Panel(x, y, layers, _term(context, row.term)))
    if panels:
        named = max(len(panel.y.categories) for panel in panels)
        plot = Plot(tuple(panels), grid_columns(len(panels)), max(2.2, 0.8 + 0.125 * named))
        sampled = any(reported.fit.groups[row.group] > _DRAWN_GROUPS for row in shown)
        yield context.figure("group_effects", plot, "models/mixed.groups", sampled=sampled)


SECTIONS = {"summary": _page_one, "method": _method, "model": _model}
