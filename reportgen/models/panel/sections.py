"""What these models add to a regression's report: what the estimates rest on, the first stage, and their checks."""

from __future__ import annotations

from math import isnan

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule
from reportgen.models.panel.results import PanelDiagnostics, PanelResult
from reportgen.report.context import Context, Item, Teaching, sentences, tabular
from reportgen.report.numbers import MISSING
from reportgen.report.sections import diagnostics, model
from reportgen.report.term_names import reader_name


def _reported(context: Context) -> tuple[PanelResult, PanelDiagnostics]:
    reported = context.analysis.reported
    assert isinstance(reported, PanelResult) and isinstance(reported.diagnostics, PanelDiagnostics)
    return reported, reported.diagnostics


def _model(context: Context) -> list[Item]:
    """An equation that left out the absorbed effects would not give the predictions."""
    reported, found = _reported(context)
    items = model.estimates(context) if reported.absorbed else model.build(context)
    if reported.absorbed:
        items.insert(0, context.paragraph("models/fixed_effects.levels"))
        items.append(Teaching(_absorbed_tests(context, reported)))
    if not reported.first_stages:
        return items
    said = [context.say("models/instrumental_variables.first_stage")]
    if (test := found.wu_hausman) and not isnan(test.p_value) and not context.analysis.finding("weak_instruments"):
        verdict = "differs" if test.p_value < 1 - context.analysis.confidence else "may_agree"
        said.append(context.say(f"models/instrumental_variables.{verdict}", test=test))
    return [*items, sentences(said), _first_stages(context, reported)]


def _absorbed_tests(context: Context, reported: PanelResult) -> Tabular:
    numbers, tests = context.numbers, reported.absorbed_tests
    rows = [
        [context.heading(one.term), numbers.df(one.df, one.df_residual) or MISSING, numbers.number(one.statistic),
         numbers.p_value(one.p_value)]
        for one in tests
    ]  # fmt: skip
    facts = {"model": reported, "untested": any(isnan(one.p_value) for one in tests)}
    caption, note = (context.say(f"models/fixed_effects.{name}", **facts) for name in ("tests", "tests_note"))
    return tabular("absorbed_tests", caption, ["Fixed effects", "df", "F", "p"], rows, note=note)


def _first_stages(context: Context, reported: PanelResult) -> Tabular:
    stages, numbers = reported.first_stages, context.numbers
    rows = []
    for row in zip(*(stage.coefficients for stage in stages), strict=True):
        rows.append([reader_name(context, row[0].term), *(numbers.number(one.estimate) for one in row)])
        if not isnan(row[0].estimate):
            rows.append(["", *(f"({numbers.number(one.std_error)})" for one in row)])
    rows.append(["F of the instruments", *(numbers.number(stage.test.statistic) for stage in stages)])
    rows.append(["p", *(numbers.p_value(stage.test.p_value) for stage in stages)])
    if len(stages) > 1:
        rows.append(["Conditional F", *(numbers.number(stage.conditional_f) for stage in stages)])
    rows.append(["Partial R²", *(numbers.bounded(stage.partial_r_squared) for stage in stages)])
    caption, note = (context.say(f"models/instrumental_variables.{name}") for name in ("table", "table_note"))
    return tabular(
        "first_stage", caption, ["Instrument", *(reader_name(context, s.term) for s in stages)], rows, note=note
    )


def _diagnostics(context: Context) -> list[Item]:
    found = _reported(context)[1]
    items = diagnostics.verdicts(context, found)
    if found.residuals:
        items += [context.paragraph("models/fixed_effects.untested"), _residuals(context, found)]
    return items


def _residuals(context: Context, found: PanelDiagnostics) -> Figure:
    assert found.residuals
    reported = context.analysis.reported
    layers: list[Layer] = [Points(found.residuals.x, found.residuals.y, "muted"), Rule(y=0)]
    if found.trend:
        layers.append(Line(found.trend.x, found.trend.y, "fit", prominent=True))
    panel = Panel(Axis("Fitted value"), Axis("Weighted residual" if reported.weights else "Residual"), tuple(layers))
    shown = len(found.residuals.x)
    plot = Plot((panel,), row_height=2.0)
    return context.figure("residual_plots", plot, "models/fixed_effects.residuals", shown=shown)


SECTIONS = {"model": _model, "diagnostics": _diagnostics}
