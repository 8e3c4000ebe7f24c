"""What a Cox model's report has in place of a regression's: follow-up, survival curves and its own check."""

from __future__ import annotations

from collections.abc import Callable
from math import isnan

import numpy as np

from reportgen.document.blocks import Equation, Figure, Tabular
from reportgen.document.plots import Axis, Band, Ink, Layer, Line, Panel, Plot, Points, Rule
from reportgen.document.text import Text
from reportgen.models.cox.results import CoxDiagnostics, CoxResult, KaplanMeier, SurvivalGroup
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.meaning.quantities import with_unit
from reportgen.report.sections import data, diagnostics, model, summary
from reportgen.report.term_names import coefficient_name, reader_name

_BANDED_CURVES = 3
_GENERAL_FORM = r"h_i(t) = h_{}(t) \exp(\beta_1 x_{{i1}} + \cdots + \beta_k x_{{ik}})"


def _reported(context: Context) -> tuple[CoxResult, KaplanMeier]:
    reported = context.analysis.reported
    assert isinstance(reported, CoxResult) and reported.kaplan_meier
    return reported, reported.kaplan_meier


def _page_one(context: Context) -> list[Item]:
    return [*(item for item in summary.build(context) if not isinstance(item, Figure)), _curves(context)]


def _data(context: Context) -> list[Item]:
    opening, *tables = data.build(context)
    return [opening, sentences(_follow_up(context)), _survival_table(context), *tables]


def _follow_up(context: Context) -> list[Text]:
    curves, unit = _reported(context)[1], context.variable(context.analysis.data.response).unit
    facts = {"curves": curves, "time": lambda value: with_unit(context.numbers.number(value), unit)}
    said = [context.say("models/cox.events", **facts, training=context.analysis.interpretation.training_only)]
    if not isnan(curves.follow_up):
        said.append(context.say("models/cox.follow_up", **facts))
    said.append(
        context.say("models/cox.no_median" if isnan(curves.overall.median.value) else "models/cox.median", **facts)
    )
    if curves.by and curves.log_rank:
        differ = curves.log_rank.p_value < 1 - context.analysis.confidence
        passage = "models/cox.curves_differ" if differ else "models/cox.curves_unclear"
        said.append(context.say(passage, test=curves.log_rank, name=context.variable(curves.by).label))
    return said


def _group_name(context: Context, curves: KaplanMeier, group: SurvivalGroup) -> str:
    return "All" if curves.by is None or group.level is None else context.variable(curves.by).level_label(group.level)


def _curves(context: Context) -> Figure:
    curves = _reported(context)[1]
    groups = curves.groups or (curves.overall,)
    layers: list[Layer] = []
    for number, group in enumerate(groups):
        steps = group.curve
        ink: Ink = number if curves.groups else "fit"
        if len(groups) <= _BANDED_CURVES:
            layers.append(Band(steps.x, steps.low, ink, y_end=steps.high, stepped=True))
        name = _group_name(context, curves, group) if curves.groups else None
        layers.append(Line(steps.x, steps.y, ink, name, prominent=True, stepped=True))
    time = Axis(context.axis_label(context.analysis.data.response))
    panel = Panel(time, Axis("Survival", "percent", limits=(0, 1.02)), tuple(layers))
    plot = Plot((panel,), row_height=2.5, legend_title=context.heading(curves.by) if curves.by else "")
    name = context.variable(curves.by).label if curves.by else None
    return context.figure("kaplan_meier", plot, "models/cox.curves", name=name, banded=len(groups) <= _BANDED_CURVES)


def _survival_table(context: Context) -> Tabular:
    curves, numbers = _reported(context)[1], context.numbers

    def row(group: SurvivalGroup) -> list[str]:
        median = group.median
        value, low, high = (
            "NR" if isnan(one) else numbers.exact(one) for one in (median.value, median.low, median.high)
        )
        counts = [numbers.count(count) for count in (group.n, group.events, *group.at_risk[1:])]
        return [_group_name(context, curves, group), *counts[:2], value, numbers.span(low, high), *counts[2:]]

    groups = (*curves.groups, curves.overall)
    headers = [context.heading(curves.by) if curves.by else "Group", "n", "Events", "Median", f"{context.level} CI"]
    headers += [f"At {numbers.exact(time)}" for time in curves.landmarks[1:]]
    unreached = any(isnan(group.median.high) for group in groups)
    note = context.say("models/cox.table_note", unreached=unreached)
    return tabular("survival", context.say("models/cox.table"), headers, map(row, groups), note=note)


def _model(context: Context) -> list[Item]:
    baseline = "{0s}" if _reported(context)[0].strata else "0"
    equation = Equation((_GENERAL_FORM.format(baseline),), "general_form")
    return [Teaching(context.paragraph("model.general")), Teaching(equation), *model.estimates(context)]


def _diagnostics(context: Context) -> list[Item]:
    found = context.analysis.reported.diagnostics
    assert isinstance(found, CoxDiagnostics)
    items = diagnostics.verdicts(context, found)
    if found.schoenfeld:
        doubted = context.analysis.finding("non_proportional_hazards")
        figure, table = _schoenfeld(context, found), _tests_by_term(context, found)
        items += [table if doubted and len(table.rows) > 2 else OnRequest(table), figure]
    return items


def _tests_by_term(context: Context, found: CoxDiagnostics) -> Tabular:
    tests = {reader_name(context, term): test for term, test in found.proportional_hazards_by_term.items()}
    if found.proportional_hazards:
        tests["All terms"] = found.proportional_hazards
    numbers = context.numbers
    rows = [
        (name, numbers.number(t.statistic), numbers.df(t.df), numbers.p_value(t.p_value)) for name, t in tests.items()
    ]
    return tabular("proportional_hazards", context.say("models/cox.tests"), ("Term", "χ²", "df", "p"), rows)


def _schoenfeld(context: Context, found: CoxDiagnostics) -> Figure:
    time, panels = Axis(context.axis_label(context.analysis.data.response)), []
    for residuals in found.schoenfeld:
        layers: list[Layer] = [Points(residuals.points.x, residuals.points.y, "muted"), Rule(y=residuals.estimate)]
        if residuals.trend and np.isfinite(residuals.trend.y).all():
            layers.append(Line(residuals.trend.x, residuals.trend.y, "fit", prominent=True))
        title = coefficient_name(context, context.analysis.reported.layouts[residuals.coefficient])
        panels.append(Panel(time, Axis("Log hazard ratio"), tuple(layers), title))
    plot = Plot(tuple(panels), 2 if len(panels) == 4 else min(len(panels), 3), 1.8)
    return context.figure("schoenfeld", plot, "models/cox.schoenfeld")


SECTIONS: dict[str, Callable[[Context], list[Item]]] = {
    "summary": _page_one,
    "data": _data,
    "model": _model,
    "diagnostics": _diagnostics,
}
