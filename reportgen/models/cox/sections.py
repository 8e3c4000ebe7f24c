"""What a Cox model's report has in place of a regression's: follow-up, survival curves and its own check."""

from __future__ import annotations

from math import ceil, isnan, log10

import numpy as np

from reportgen.document.blocks import Equation, Figure, Paragraph, Tabular
from reportgen.document.plots import Axis, Band, Ink, Layer, Line, Panel, Plot, Points, Rule, grid_columns
from reportgen.document.text import Text, plain
from reportgen.models.cox.results import CoxDiagnostics, CoxResult, KaplanMeier, SurvivalGroup
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences, tabular
from reportgen.report.quantities import range_text, value_text, with_unit
from reportgen.report.sections import data, diagnostics, model, summary
from reportgen.report.term_names import coefficient_name, term_name
from reportgen.results.common import Estimate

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
    assert isinstance(opening, Paragraph)
    rates = _rates(context) if context.analysis.reported.unadjusted else OnRequest(_rates(context))
    return [sentences([opening.text, *_follow_up(context)]), *tables, _survival_table(context), rates]


def _follow_up(context: Context) -> list[Text]:
    curves, unit = _reported(context)[1], context.variable(context.analysis.data.response).unit
    facts = {"curves": curves, "time": lambda value: with_unit(_time(context, value), unit)}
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


def _time(context: Context, value: float) -> str:
    whole = np.all(_reported(context)[1].overall.curve.x % 1 == 0)
    return context.numbers.count(value) if whole and value.is_integer() else context.numbers.number(value)


def _group_name(context: Context, curves: KaplanMeier, group: SurvivalGroup) -> str:
    if curves.by is None or group.level is None:
        return "All"
    if group.span is None:
        return context.variable(curves.by).level_label(group.level)
    low, high = group.span
    return value_text(context, curves.by, low) if low == high else range_text(context, curves.by, low, high)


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
    panel = Panel(time, Axis(plain(context.say("models/cox.curve_axis")), "percent", limits=(0, 1.02)), tuple(layers))
    plot = Plot((panel,), row_height=2.5, legend_title=context.heading(curves.by) if curves.by else "")
    name = context.variable(curves.by).label if curves.by else None
    facts = {"banded": len(groups) <= _BANDED_CURVES, "training": context.analysis.interpretation.training_only}
    return context.figure("kaplan_meier", plot, "models/cox.curves", name=name, **facts)


def _survival_table(context: Context) -> Tabular:
    curves, numbers = _reported(context)[1], context.numbers
    groups = (*curves.groups, curves.overall)

    def time(value: float) -> str:
        return "NR" if isnan(value) else _time(context, value)

    columns = {"n": [numbers.count(g.n) for g in groups], "Events": [numbers.count(g.events) for g in groups]}
    if medians := any(not isnan(group.median.value) for group in groups):
        columns["Median"] = [time(group.median.value) for group in groups]
        columns[f"{context.level} CI"] = [numbers.span(time(g.median.low), time(g.median.high)) for g in groups]
    for place, landmark in enumerate(curves.landmarks[1:], 1):
        columns[f"At {numbers.exact(landmark)}"] = [numbers.count(group.at_risk[place]) for group in groups]
    names = [_group_name(context, curves, group) for group in groups]
    note = context.say("models/cox.table_note", unreached=medians and any(isnan(g.median.high) for g in groups))
    headers = [context.heading(curves.by) if curves.by else "Group", *columns]
    caption = context.say("models/cox.table", medians=medians)
    return tabular("survival", caption, headers, zip(names, *columns.values(), strict=True), note=note)


def _rates(context: Context) -> Tabular:
    """The risk is given at the last landmark that a tenth of every group reached, since a curve's tail is noisy."""
    curves, numbers = _reported(context)[1], context.numbers
    groups, rate = (*curves.groups, curves.overall), curves.overall.rate.value
    per = 10 ** max(3, ceil(-log10(rate))) if rate > 0 else 1000
    place = min(sum(10 * left >= group.n for left in group.at_risk) for group in groups) - 1

    def cell(found: Estimate, scale: int) -> str:
        value, low, high = (numbers.number(scale * one) for one in (found.value, found.low, found.high))
        return value if isnan(found.low) else f"{value} ({numbers.span(low, high)})"

    columns = {
        context.heading(curves.by) if curves.by else "Group": [_group_name(context, curves, g) for g in groups],
        "Events": [numbers.count(group.events) for group in groups],
        "Person-time": numbers.column([group.person_time for group in groups]),
        f"Rate ({context.level} CI)": [cell(group.rate, per) for group in groups],
    }
    if place:
        columns[f"Risk, % ({context.level} CI)"] = [cell(group.risks[place], 100) for group in groups]
    time = with_unit(numbers.exact(curves.landmarks[place]), context.variable(context.analysis.data.response).unit)
    facts = {"per": per, "time": time if place else None, "training": context.analysis.interpretation.training_only}
    caption, note = (context.say(f"models/cox.{name}", **facts) for name in ("rates", "rates_note"))
    if context.job.name:  # among several analyses, no section on the data says this
        note = sentences([note, *_follow_up(context)[1:]]).text
    return tabular("rates", caption, list(columns), zip(*columns.values(), strict=True), note=note)


def _model(context: Context) -> list[Item]:
    """A hazard has no level of its own, so it is plotted only where a curve or an interaction needs a picture."""
    baseline = "{0s}" if _reported(context)[0].strata else "0"
    equation = Equation((_GENERAL_FORM.format(baseline),), "general_form")
    effects = context.analysis.interpretation.effects
    pictured = any(effect.partners or effect.form in ("curve", "unworded") for effect in effects)
    items = [OnRequest(one) if isinstance(one, Figure) and not pictured else one for one in model.estimates(context)]
    return [Teaching(context.paragraph("model.general")), Teaching(equation), *items]


def _diagnostics(context: Context) -> list[Item]:
    found = context.analysis.reported.diagnostics
    assert isinstance(found, CoxDiagnostics)
    items = diagnostics.verdicts(context, found)
    if found.schoenfeld:
        doubted = context.analysis.finding("non_proportional_hazards")
        figure, table = _schoenfeld(context, found), _tests_by_term(context, found)
        items += [
            table if doubted and len(table.rows) > 2 else OnRequest(table),
            figure if doubted else Teaching(figure),
        ]
    return items


def _tests_by_term(context: Context, found: CoxDiagnostics) -> Tabular:
    names = {layout.term: term_name(context, layout) for layout in context.analysis.interpretation.layout}
    tests = {names[term]: test for term, test in found.proportional_hazards_by_term.items()}
    if found.proportional_hazards:
        tests["All terms"] = found.proportional_hazards
    numbers = context.numbers
    rows = [
        (name, numbers.number(t.statistic), numbers.df(t.df), numbers.p_value(t.p_value)) for name, t in tests.items()
    ]
    return tabular("proportional_hazards", context.say("models/cox.tests"), ("Term", "χ²", "df", "p"), rows)


def _schoenfeld(context: Context, found: CoxDiagnostics) -> Figure:
    logged = found.schoenfeld[0].logged
    time, panels = Axis(context.axis_label(context.analysis.data.response), "log" if logged else "linear"), []
    for residuals in found.schoenfeld:
        layers: list[Layer] = [Points(residuals.points.x, residuals.points.y, "muted"), Rule(y=residuals.estimate)]
        if residuals.trend and np.isfinite(residuals.trend.y).all():
            layers.append(Line(residuals.trend.x, residuals.trend.y, "fit", prominent=True))
        title = coefficient_name(context, context.analysis.reported.layouts[residuals.coefficient])
        panels.append(Panel(time, Axis("Log hazard ratio"), tuple(layers), title))
    plot = Plot(tuple(panels), grid_columns(len(panels)), 1.8)
    return context.figure("schoenfeld", plot, "models/cox.schoenfeld")


SECTIONS = {"summary": _page_one, "data": _data, "model": _model, "diagnostics": _diagnostics}
