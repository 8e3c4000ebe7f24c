"""Predicted against actual, and the curves that show how well predictions order the rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reportgen.document.blocks import Figure
from reportgen.document.plots import Axis, Line, Panel, Plot, Points, Segments
from reportgen.document.text import plain
from reportgen.report import scores
from reportgen.report.context import Context, Item, OnRequest, Teaching, sentences
from reportgen.report.sections.data.panels import jittered
from reportgen.report.sections.performance.verdict import gain_matters, gain_of, passage_facts
from reportgen.results.evaluation import Classification, Gain, Pairs

_LONGEST_AXIS_NAME = 20
_DIAGONAL = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), "reference", dashed=True)


def figures(context: Context) -> list[Item]:
    """One figure of the panels that matter, and each panel alone for an author to place."""
    performance, facts = context.analysis.performance, passage_facts(context)
    pairs, panels = performance.pairs, {}
    actual = jittered(pairs.actual)
    if performance.classification:
        panels["roc_curve"] = _roc(performance.classification)
        panels["calibration"] = _calibration(performance.classification)
    elif len(pairs.actual):
        panels["predicted_actual"] = _predicted_actual(context, replace(pairs, actual=actual))
    else:
        return []
    shown = list(panels)
    if gain := gain_of(context):
        panels["gain_curve"] = _gain(context, gain, facts["ranked"])
    if gain_matters(context):
        shown.append("gain_curve")
    facts |= {"sampled": len(pairs.actual) < performance.scores.n, "jittered": actual is not pairs.actual}

    def figure(id: str, names: list[str]) -> Figure:
        row = tuple(panels[name] if len(names) > 1 else replace(panels[name], title="") for name in names)
        caption, alt = (
            sentences(context.say(f"performance.{name}{part}", **facts) for name in names).text for part in ("", "_alt")
        )
        lead = context.say("performance.figure", **facts)
        return Figure(id, (*lead, " ", *caption), plain(alt), Plot(row, columns=len(names), row_height=2.1))

    main = figure("performance_plots", shown)
    # With one predictor, the figure of the fit shows the same errors.
    repeats = shown == ["predicted_actual"] and len(context.analysis.exploration.shown.ranked) == 1
    return [Teaching(main) if repeats else main, *(OnRequest(figure(name, [name])) for name in panels)]


def _predicted_actual(context: Context, pairs: Pairs) -> Panel:
    values = np.concatenate([pairs.predicted, pairs.actual])
    ends = np.array([values[np.isfinite(values)].min(), values[np.isfinite(values)].max()])
    logged = context.analysis.winner.response_transform == "log" and ends[0] > 0
    outcome = scores.outcome(context)
    unit = f" ({outcome.unit})" if outcome.unit else ""
    what = " rate" if context.analysis.performance.rates else f" {outcome.label}{unit}"
    # The axes of a small panel have no room for a long name, which the caption gives.
    if len(what) > _LONGEST_AXIS_NAME:
        what = unit
    x, y = (Axis(name + what, "log" if logged else "linear") for name in ("Predicted", "Actual"))
    layers = (Line(ends, ends, "reference", dashed=True), Points(pairs.predicted, pairs.actual))
    return Panel(x, y, layers, "Actual against predicted", square=True)


def _gain(context: Context, gain: Gain, ranked: str) -> Panel:
    share = "Share of events" if context.analysis.plan.binary else "Share of total"
    layers = (_DIAGONAL, Line(gain.ideal.x, gain.ideal.y, "muted"), Line(gain.model.x, gain.model.y, "fit"))
    return Panel(Axis(f"Share of {ranked}", "percent"), Axis(share, "percent"), layers, "Gain", square=True)


def _roc(classification: Classification) -> Panel:
    layers = (_DIAGONAL, Line(classification.roc.x, classification.roc.y, "fit"))
    x, y = Axis("False positive rate", "percent"), Axis("True positive rate", "percent")
    return Panel(x, y, layers, "ROC", square=True)


def _calibration(classification: Classification) -> Panel:
    x, y, low, high = np.array([(b.predicted, b.observed, b.low, b.high) for b in classification.calibration]).T
    ends = np.array([min(x.min(), low.min()), max(x.max(), high.max())])
    layers = (
        Line(ends, ends, "reference", dashed=True),
        Segments(x, low, "muted", x_end=x, y_end=high),
        Points(x, y, "fit", prominent=True),
    )
    predicted, observed = Axis("Predicted probability", "percent"), Axis("Observed share", "percent")
    return Panel(predicted, observed, layers, "Calibration", square=True)
