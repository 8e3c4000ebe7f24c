"""The top of page one for `monitor`: how the predictions for the newest days went."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import floor, isfinite, log10

import numpy as np

from reportgen.document.blocks import Figure, Tabular
from reportgen.document.plots import Axis, Layer, Line, Panel, Plot, Points, Rule, Segments
from reportgen.document.text import Text
from reportgen.report import findings, scores
from reportgen.report.context import Context, Item, sentences, tabular
from reportgen.report.quantities import difference_unit, with_unit
from reportgen.results.common import Records
from reportgen.results.monitoring import ALARMS, Monitoring
from reportgen.table import to_days


def of_the_fit(context: Context) -> Context:
    """For the words that follow, which need not speak of the newest days again."""
    analysis = context.analysis
    if analysis.monitor is None:
        return context
    others = tuple(one for one in analysis.findings if one.code not in (*ALARMS, "extrapolation"))
    return Context(replace(analysis, prediction_summary=None, new_performance=None, findings=others), context.job)


def finding(context: Context) -> list[Text]:
    monitor, summary = context.analysis.monitor, context.analysis.prediction_summary
    if monitor is None:
        return []
    if summary is None or not isfinite(monitor.score):
        return [context.say("monitor.unscored", monitor=monitor)]
    score, expected = (scores.amount(context, monitor.metric, value) for value in (monitor.score, monitor.expected))
    name = scores.METRIC_NAMES[monitor.metric]
    said = [context.say("monitor.score", monitor=monitor, metric=name, score=score, expected=expected)]
    if isfinite(monitor.bias):
        size, unit = abs(monitor.bias), difference_unit(scores.outcome(context).unit)
        size, unit = (100 * size, "percentage points") if context.analysis.plan.binary else (size, unit)
        bias = with_unit(context.numbers.rough(size), unit)
        said.append(context.say("monitor.bias", bias=bias, above=monitor.bias > 0))
    if isfinite(summary.coverage):
        said.append(context.say("monitor.coverage", inside=round(summary.coverage * monitor.rows), rows=monitor.rows))
    if left_out := summary.rows - monitor.rows:
        said.append(context.say("monitor.left_out", rows=left_out))
    return said


def leading(section: Callable[[Context], list[Item]], context: Context) -> list[Item]:
    analysis, monitor = context.analysis, context.analysis.monitor
    if monitor is None:
        return section(context)
    # An alarm that fails the run stands above, in the notice of unmet expectations.
    told = {code for one in analysis.expectations if isinstance(one.found, tuple) for code in one.found}
    said = finding(context)
    said += [findings.summary(context, one) for one in analysis.findings if one.code in set(ALARMS) - told]
    if monitor.rows and not analysis.finding("drift"):
        said.append(context.say("monitor.no_drift"))
    items: list[Item] = [sentences(said)]
    if monitor.series:
        items += [_figure(context, monitor, monitor.series), _worst(context, monitor)]
    return [*items, *section(of_the_fit(context))]


def _figure(context: Context, monitor: Monitoring, series: Records) -> Figure:
    day, actual, predicted = (series.columns[name] for name in ("day", "actual", "predicted"))
    layers: list[Layer] = [Rule(x=to_days(monitor.last) - monitor.days + 0.5)]
    low, high = (series.columns.get(name, day * np.nan) for name in ("pred_low", "pred_high"))
    if (known := np.isfinite(low + high)).any():
        label = f"{context.level} prediction interval"
        layers.append(Segments(day[known], low[known], "muted", label, x_end=day[known], y_end=high[known]))
    layers += [Line(day, predicted, "fit", "Predicted"), Points(day, actual, "data", "Actual", prominent=True)]
    y = Axis("Share", "percent") if context.analysis.plan.binary else Axis(scores.outcome_label(context))
    plot = Plot((Panel(Axis("", "date"), y, tuple(layers)),), row_height=1.9)
    means = "pred_low" not in series.columns
    return context.figure("monitor", plot, "monitor.figure", means=means, **scores.facts(context))


def _worst(context: Context, monitor: Monitoring) -> Tabular:
    numbers, binary = context.numbers, context.analysis.plan.binary
    values = np.array([(one.actual, one.predicted, one.actual - one.predicted) for one in monitor.worst])
    places = numbers.digits - 1 - floor(log10(abs(values[0, 2]) or 1))  # those that suit the largest error
    cell = numbers.percent if binary else partial(numbers.fixed, decimals=places)
    labels = {"Date": [context.prose.date(one.day) for one in monitor.worst]}
    if any(one.name != str(one.day) for one in monitor.worst):
        id = context.job.spec.data.id
        labels[context.heading(id) if id else "Row"] = [one.name or str(one.row) for one in monitor.worst]
    rows = zip(*labels.values(), *(list(map(cell, column)) for column in values.T), strict=True)
    caption = context.say("monitor.worst", unit=None if binary else scores.outcome(context).unit)
    return tabular("worst_rows", caption, (*labels, "Actual", "Predicted", "Error"), rows, text_columns=len(labels))
